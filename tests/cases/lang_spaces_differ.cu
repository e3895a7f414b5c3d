// Calls functions whose qualifiers differ between their declarations, their specialisations and the two passes.
// expect: port
#include <cstdio>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ > 0
#define ON_DEVICE __device__
#define TABLE __device__
#else
#define ON_DEVICE
#define TABLE
#endif
#define HELPER ON_DEVICE inline

namespace lib {
struct Counter {
    __device__ Counter() = default;
    __host__ __device__ explicit Counter(unsigned int start);
    __device__ int lane() const;
    int next(const int* steps = nullptr);
    int value = 1;
};
}  // namespace lib

lib::Counter::Counter(unsigned from) : value(from) {}
int lib::Counter::lane() const { return threadIdx.x; }
__device__ int lib::Counter::next(const int steps[]) { return value += steps ? *steps : 1; }

template <class T> __host__ __device__ T widest(T) { return 1; }
template <> inline short widest<short>(short) { return 2; }
template <class T> __global__ void fill(T* out) { *out = 1; }
template <> void fill<long>(long* out) { *out = 7; }

struct Less {
    HELPER bool operator()(int a, int b) const { return a < b; }
};
TABLE const int primes[3] = {2, 3, 5};
TABLE inline int prime(int n) { return primes[n]; }
TABLE int weights[2] = {10, 20};
#ifdef __CUDA_ARCH__
__constant__
#endif
int bias = 100;
__device__ int weight(int n) { return weights[n]; }

#ifdef __CUDA_ARCH__
__host__ __device__
#endif
static int cube(int n) { return n * n * n; }

#ifdef __CUDA_ARCH__
__device__ inline int ones(unsigned bits) { return __popc(bits); }
#else
inline int ones(unsigned bits) { return __builtin_popcount(bits); }
#endif

namespace cpu { int twice(int n); }
namespace gpu { __device__ int twice(int n) { return 2 * n + threadIdx.x; } }
int cpu::twice(int n) { return 2 * n; }

__global__ void run(int* out) {
    lib::Counter counter(4);
    *out = counter.next() + counter.lane() + widest(short(0)) + Less()(1, 2) + prime(*out) + cube(2) + ones(7) + gpu::twice(1);
    *out += weight(1) + bias;  // the device's copies
}

int main() {
    int* out;
    long* wide;
    cudaMallocManaged(&out, sizeof *out);
    cudaMallocManaged(&wide, sizeof *wide);
    *out = 2;
    run<<<1, 1>>>(out);
    fill<<<1, 1>>>(wide);
    cudaDeviceSynchronize();
    const int want = lib::Counter(5).value + widest(short(0)) + Less()(1, 2) + prime(2) + cube(2) + ones(7) + cpu::twice(1);
    printf("matches cpu: %s\n", *out == want + weights[1] + bias && *wide == 7 && lib::Counter().value == 1 ? "yes" : "no");
}
