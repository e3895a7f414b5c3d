// Converts floats that no integer holds, in each form that a program can write.
// expect: port
#include <cuda_fp16.h>
#include <thrust/pair.h>

#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>

#define FIXED(x) ((long long)((x) * 65536.f))
#define SET(to, from) to = from
#define SCALED(x) ((x) * 2.f)

typedef unsigned long long u64;

struct Sample {
    float weight;
    u64 count;
    __device__ Sample(float w) : weight(w), count(w) {}
    __device__ int64_t whole() const { return weight; }
};
struct Pair { long long first, second; };
template <class T>
struct Held {
    T value;
    __device__ Held(T from) : value(from) {}
};
struct Whole {
    long long value;
    __device__ Whole(long long from) : value(from) {}
};
struct Rounded : Whole {
    __device__ Rounded(float from) : Whole(from) {}
};
struct Real {
    float value;
    __device__ operator float() const { return value; }
};

template <class To, class From>
__host__ __device__ To cast(From from) { return (To)from; }
template <class T>
__device__ void store(T* out, float x) { out[0] = x * 2; }
template <class T>
__device__ T grown(T value, float by) { value *= by; return value; }
template <class T>
__device__ T built(float x) { T value(x); return value; }
__device__ u64 same(u64 value) { return value; }
__device__ constexpr int truncated(float x) { return x; }
__device__ int first(int (&values)[2], int (*pick)(float)) { int (*again)(float) = pick; return again(values[0]); }

#define CHECK(test) if (!(test)) printf("line %d fails\n", __LINE__), ++*failures

__global__ void check(int* failures, u64* sum, float big, float nan, double wide) {
    CHECK((u64)-big == 0 && static_cast<long long>(big) == LLONG_MAX && int64_t(-wide) == LLONG_MIN);
    CHECK((int)big == INT_MAX && (unsigned)-big == 0 && (unsigned)wide == UINT_MAX);
    CHECK((short)big == -1 && (unsigned char)(big / big * 300) == 44 && (unsigned short)-big == 0);
    CHECK((int)nan == 0 && (int)(double)nan == INT_MIN && (u64)nan == 1ull << 63 && (long long)nan == LLONG_MIN);
    CHECK((int)(big > 0 ? INFINITY : nan) == INT_MAX && (int)1e20f == INT_MAX && (unsigned)-3.f == 0);
    CHECK((long long)(big / big * -2.75f) == -2 && (u64)(wide / wide * 1e19) == 10000000000000000000ull);

    u64 initialised = -big, assigned, product = 5, floored = floorf(big);
    assigned = big;
    product *= -big;
    Pair pair{big, 0};
    pair.second -= wide;
    CHECK(initialised == 0 && assigned == ULLONG_MAX && product == 0 && floored == ULLONG_MAX);
    CHECK(pair.first == LLONG_MAX && pair.second == LLONG_MIN);
    CHECK(same(big) == ULLONG_MAX && Sample(big).count == ULLONG_MAX && Sample(-big).whole() == LLONG_MIN);
    CHECK(make_longlong2(big, -big).y == LLONG_MIN);
    atomicAdd(sum, -big);
    CHECK(*sum == 0);

    Held<long long> held(big);
    Whole direct(big), copied = -big;
    CHECK(held.value == LLONG_MAX && direct.value == LLONG_MAX && copied.value == LLONG_MIN);
    CHECK(Whole(wide).value == LLONG_MAX && Rounded(big).value == LLONG_MAX && cast<Whole>(big).value == LLONG_MAX);
    CHECK(Held<float>(wide / wide / 2).value == 0.5f);
    Real real{big};
    CHECK((long long)real == LLONG_MAX && same(real) == ULLONG_MAX);
    thrust::pair<long long, float> mixed(big, 0.5f);
    CHECK((mixed.first == LLONG_MAX && mixed.second == 0.5f && thrust::pair<int, u64>(0, big).second == ULLONG_MAX));
    CHECK(llmin(big, LLONG_MAX) == LLONG_MAX && ullmax(-big, 1) == 1 && umin(big, ~0u) == ~0u && llabs(big) == LLONG_MAX);
    CHECK(__popcll(big) == 64 && __clzll(big) == 1 && __ffsll(-big) == 64 && __brevll(big) == ULLONG_MAX);
    CHECK(labs(big) == LONG_MAX && __umul64hi(big, 2) == 1 && __mul64hi(-big, 2) == -1 && __umulhi(big, 2) == 1);
    CHECK(__mulhi(-big, 2) == -1 && __mul24(big, 1) == -1 && __umul24(big, 1) == 0xffffff);

    float kept;
    SET(assigned, -big);
    SET(kept, big);
    long long doubled = SCALED(big);
    CHECK(FIXED(big) == LLONG_MAX && assigned == 0 && kept == big && doubled == LLONG_MAX);

    __half half;
    store(&assigned, big), store(&kept, 0.25f), store(&half, 0.25f);
    CHECK(assigned == ULLONG_MAX && kept == 0.5f && __half2float(half) == 0.5f);
    CHECK(cast<u64>(-big) == 0 && cast<float>(big) == big && cast<u64>(-1) == ULLONG_MAX && cast<bool>(0.5f));
    CHECK(__half2float(cast<__half>(0.5f)) == 0.5f && built<u64>(big) == ULLONG_MAX && built<float>(0.5f) == 0.5f);
    CHECK(grown(2ll, big) == LLONG_MAX && grown(2.f, 0.25f) == 0.5f && grown(3, 0.5f) == 1);

    auto root = sqrt(wide);
    auto generic = [](auto x) -> long long { return x; };
    static_assert(truncated(2.5f) == 2, "");
    CHECK((long long)root == LLONG_MAX && generic(big) == LLONG_MAX && generic(7) == 7);
#ifdef OTHER_BUILD
    assigned = big * 2;
#endif
}

int main() {
    int* failures;
    u64* sum;
    cudaMallocManaged(&failures, sizeof *failures);
    cudaMallocManaged(&sum, sizeof *sum);
    *failures = *sum = 0;
    check<<<1, 1>>>(failures, sum, 1e30f, NAN, 1e300);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", *failures == 0 && cast<int>(2.5f) == 2 ? "yes" : "no");
}
