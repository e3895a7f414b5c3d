// lang_unused_member
// expect: port
#include <cstdio>
#include <cstdint>
static int bad;
#define CHECK(c) do { if (!(c)) { ++bad; printf("failed: %s\n", #c); } } while (0)
#define DONE() do { CHECK(cudaDeviceSynchronize() == cudaSuccess); printf("matches cpu: %s\n", bad ? "no" : "yes"); } while (0)
template <class T> T* mem(int n) { T* p; cudaMallocManaged(&p, n * sizeof(T)); cudaMemset(p, 0, n * sizeof(T)); cudaDeviceSynchronize(); return p; }
#include <cuda.h>
struct Tma { const CUtensorMap* m; __device__ int id() const { return 1; } };
__global__ void k(int* o) { *o = Tma{}.id(); }
int main() { int* o = mem<int>(1); k<<<1,1>>>(o); cudaDeviceSynchronize(); CHECK(*o == 1); DONE(); }
