// Shifts by the width or more in each form that a program can write, beside operators that only look like shifts.
// expect: port
#include <cstdint>
#include <cstdio>
#include <iostream>

#define LOW(n) ((1u << (n)) - 1)
#define DROP(x, n) x >>= n
#define TWICE(x) ((x) + (x))
#define RIGHT >>
#define ON_GPU __host__ __device__
#define DEFINE(name, value) __device__ unsigned name(unsigned x, int n) { return value; }
#define SHOW(out, x) out << x << std::endl

DEFINE(from_argument, x << n)

template <int N>
struct Int {
    ON_GPU constexpr operator int() const { return N; }
};
template <int A, int B>
ON_GPU constexpr Int<(A << B)> operator<<(Int<A>, Int<B>) { return {}; }
template <class T>
struct Box { T value; };

struct Big {
    unsigned places;
    template <class Count>
    ON_GPU Big operator<<(Count n) const { return {places + unsigned(n) + unsigned(sizeof n)}; }
    ON_GPU Big& operator>>=(int n) { return places -= n, *this; }
};

struct Bits {
    int n;
    ON_GPU operator int() const { return n; }
};
struct Own {
    __device__ operator int() const { return 32; }
};
__device__ int operator<<(unsigned, Own) { return 7; }

struct Reader {
    uint64_t buffer;
    unsigned flags : 20;
    __device__ uint64_t take(unsigned n);
};
__device__ uint64_t Reader::take(unsigned n) {
    buffer >>= n;
    flags <<= n;
    return buffer + flags;
}

template <class A, class B>
ON_GPU auto shifted(A a, B b) { return a << b; }
template <class A>
__device__ A dropped(A a, int n) { a >>= n; return a; }
template <int Bits>
__device__ unsigned mask() { return (1u << Bits) - 1; }
ON_GPU constexpr unsigned below(int n) { return ~(~0u << n); }
__device__ unsigned rotated(unsigned x, int n) { return (x << n) | (x >> (32 - n)); }
__device__ void widen(int& n) { n = 32; }

#define CHECK(test) if (!(test)) printf("line %d fails\n", __LINE__), ++*failures

__global__ void check(int* failures, int n, unsigned x) {
    CHECK(LOW(n) == ~0u);
    CHECK(TWICE(x << n) == 0);
    CHECK(from_argument(x, n) == 0);
    CHECK(mask<32>() == ~0u && below(n) == ~0u);
    CHECK(-5 >> n == -1 && x >> -n == 0 && short(x) << n == 0 && uint64_t(x) << n != 0 && uint64_t(x) << 2 * n == 0);
    CHECK(x << static_cast<Box<int>*>(nullptr) - static_cast<Box<int>*>(nullptr) + n == 0);
    CHECK(x << threadIdx.x + 32 == 0 && x >> blockDim.x == 2 && (x << 31 << blockDim.x) == 0);
    CHECK(x >> (int)(n * 1.f) == 0);
    CHECK(rotated(x, 0) == x && rotated(x, n - 32) == x && rotated(x, n + 4) == x * 16);

    Bits bits{n};
    CHECK((x RIGHT n) == 0 && x >> Bits{n} == 0 && x << bits == 0 && shifted(x, bits) == 0 && x << Int<32>{} == 0);
    CHECK(x << Own{} == 7 && shifted(Big{1}, bits).places == 37);

    unsigned y = x;
    volatile unsigned z = x;
    DROP(y, n);
    z <<= n;
    CHECK(y == 0 && z == 0 && dropped(x, n) == 0);
    CHECK((Reader{~0ull, 1}.take(2 * n) == 0));

    static_assert(below(3) == 7, "");
    Int<8> eight = shifted(Int<1>{}, Int<3>{});
    Box<Box<Big>> boxed{{shifted(Big{1}, char(n + 8))}};
    CHECK(eight == 8 && shifted(x, n) == 0 && boxed.value.value.places == 42 && dropped(Big{50}, n).places == 18);

    int changed = 1, looped = 0, late = n & 31;
    widen(changed);
    for (int i = 0; i <= 32; ++i) looped += (1u << i) != 0;
    for (int round = 0; round < 2; ++round, late = n) y = x << late;
    CHECK(x << changed == 0 && looped == 32 && y == 0);
    CHECK([=](int by) { return x >> by; }(n) == 0);
}

int main() {
    int* failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    check<<<1, 1>>>(failures, 32, 5);
    cudaDeviceSynchronize();
    SHOW(std::cout, (*failures == 0 && shifted(1, 4) == 16 ? "matches cpu: yes" : "matches cpu: no"));
}
