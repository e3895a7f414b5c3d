// lang_unused_specialisation
// expect: port
#include <cstdio>
#include <cstdint>
static int bad;
#define CHECK(c) do { if (!(c)) { ++bad; printf("failed: %s\n", #c); } } while (0)
#define DONE() do { CHECK(cudaDeviceSynchronize() == cudaSuccess); printf("matches cpu: %s\n", bad ? "no" : "yes"); } while (0)
template <class T> T* mem(int n) { T* p; cudaMallocManaged(&p, n * sizeof(T)); cudaMemset(p, 0, n * sizeof(T)); cudaDeviceSynchronize(); return p; }
template <int A> struct Op { static __device__ int go() { return 3; } };
template <> struct Op<90> { static __device__ int go() { asm volatile("barrier.cluster.arrive;"); return 0; } };
__device__ inline void load(int) {}
__device__ inline void load(float*, int) { asm volatile("barrier.cluster.wait;"); }
namespace sm90 { __device__ inline void fence() { asm volatile("barrier.cluster.wait;"); } } namespace sm80 { __device__ inline void fence() {} }
__global__ void k(int* o) { load(1); sm80::fence(); *o = Op<80>::go(); }
int main() { int* o = mem<int>(1); k<<<1,1>>>(o); cudaDeviceSynchronize(); CHECK(*o == 3); DONE(); }
