// lang_unused_rest
// expect: port
#include <cstdio>
#include <cstdint>
static int bad;
#define CHECK(c) do { if (!(c)) { ++bad; printf("failed: %s\n", #c); } } while (0)
#define DONE() do { CHECK(cudaDeviceSynchronize() == cudaSuccess); printf("matches cpu: %s\n", bad ? "no" : "yes"); } while (0)
template <class T> T* mem(int n) { T* p; cudaMallocManaged(&p, n * sizeof(T)); cudaMemset(p, 0, n * sizeof(T)); cudaDeviceSynchronize(); return p; }
#include <cuda.h>
#include <cooperative_groups.h>
struct Helper { __device__ int id() const { return 1; } __device__ void rank() const { cooperative_groups::this_cluster().sync(); } __device__ void operator()() const { asm volatile("barrier.cluster.wait;"); } };
template <class T> __device__ void tma(T*) { __cluster_barrier_arrive(); }
__global__ void k(int* o) { *o = Helper().id(); }
int main() { int* o = mem<int>(1); k<<<1,1>>>(o); cudaDeviceSynchronize(); CHECK(*o == 1); DONE(); }
