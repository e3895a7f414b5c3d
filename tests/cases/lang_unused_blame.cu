// lang_unused_blame
// expect: port
#include <cstdio>
#include <cstdint>
static int bad;
#define CHECK(c) do { if (!(c)) { ++bad; printf("failed line %d: %s\n", __LINE__, #c); } } while (0)
#define DONE() do { CHECK(cudaDeviceSynchronize() == cudaSuccess); printf("matches cpu: %s\n", bad ? "no" : "yes"); } while (0)
template <class T> T* mem(int n) { T* p; cudaMallocManaged(&p, n * sizeof(T)); cudaMemset(p, 0, n * sizeof(T)); cudaDeviceSynchronize(); return p; }
#include <cuda.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <cooperative_groups.h>
#include <cuda/barrier>
namespace cg = cooperative_groups;
#define FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
struct Tma { const CUtensorMap* m; __device__ void prefetch() const { asm volatile("prefetch.tensormap [%0];" :: "l"(m)); } __device__ int id() const { return 1; } };
static __device__ void inner() { FENCE(); } static __device__ void outer() { inner(); }
template <bool Hopper> __device__ int step() { if constexpr (Hopper) { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); return 0; } else return 2; }
template <int A> struct Op { static __device__ int go() { return 3; } }; template <> struct Op<90> { static __device__ int go() { auto c = cg::this_cluster(); c.sync(); return c.block_rank(); } };
template <class T> __global__ void neverLaunched(const __grid_constant__ CUtensorMap m, T*) { asm volatile("barrier.cluster.arrive;"); }
inline CUresult encode(CUtensorMap* m, void* p) { cuuint64_t d[1] = {1}; cuuint32_t b[1] = {1}; return cuTensorMapEncodeTiled(m, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 1, p, d, d, b, b, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE); }
__device__ inline void bits() { using namespace nvcuda::wmma; fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> f; fill_fragment(f, 0); }
__device__ void plainUnused(unsigned a) { asm volatile("fence.proxy.async; stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%0}; wgmma.commit_group.sync.aligned;" :: "r"(a)); }
__global__ void k(int* o) { *o = Tma{}.id() + step<false>() + Op<80>::go(); }
int main() { int* o = mem<int>(1); k<<<1,1>>>(o); cudaDeviceSynchronize(); CHECK(*o == 6); DONE(); }
