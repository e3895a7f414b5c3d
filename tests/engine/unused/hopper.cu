// Prints 63, beside much that cannot be ported and that nothing uses.
#include <cooperative_groups.h>
#include <cuda.h>
#include <cudaTypedefs.h>  // for the entry point
#include <cuda_fp4.h>
#include <cudnn.h>
#include <cstdio>
#include <cuda/barrier>
#include <cuda/ptx>
namespace cg = cooperative_groups;
namespace cde = cuda::device::experimental;

#define FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define ENCODE(m) cuTensorMapReplaceAddress(m, nullptr)
#define MAP CUtensorMap
#define SAMPLE(t) tex2D<float>(t, 0, 0)

using Map = CUtensorMap;
typedef CUtensorMapSwizzle Swizzle;
typedef CUresult (*Encoder)(CUtensorMap*, CUtensorMapDataType);
constexpr CUtensorMapSwizzle wide = CU_TENSOR_MAP_SWIZZLE_128B;
constexpr unsigned flags = CU_TENSOR_MAP_SWIZZLE_32B | CU_TENSOR_MAP_SWIZZLE_64B;
static CUtensorMap cache;
__constant__ CUtensorMap maps[2];
enum class Mode { narrow = CU_TENSOR_MAP_SWIZZLE_32B, broad = CU_TENSOR_MAP_SWIZZLE_64B };
template <class T>
struct TypeOf;
template <>
struct TypeOf<float> {
    static constexpr CUtensorMapDataType value = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
};
template <CUtensorMapSwizzle S = CU_TENSOR_MAP_SWIZZLE_NONE>
struct Layout {
    static constexpr int bytes = 16;
};
template <>
struct Layout<CU_TENSOR_MAP_SWIZZLE_64B> {
    static constexpr int bytes = 64;
};
using Wide = Layout<CU_TENSOR_MAP_SWIZZLE_128B>;
constexpr CUtensorMapSwizzle pick(int n) { return n < 128 ? CU_TENSOR_MAP_SWIZZLE_NONE : CU_TENSOR_MAP_SWIZZLE_128B; }
struct Config {
    static constexpr auto swizzle = pick(128);
};
typedef struct {
    MAP map;
    int rank;
} Plain;

struct Source {
    Source() : map{}, kind(CU_TENSOR_MAP_DATA_TYPE_UINT8) {}
    ~Source();
    unsigned long long first() const { return map.opaque[0]; }
    alignas(64) Map map;
    CUtensorMapDataType kind = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
};
Source::~Source() { ENCODE(&map); }
struct Derived : Source {
    int extra() { return map.opaque[1]; }
};

struct Hopper {
    __device__ static void fma(float& d) {
        asm volatile("wgmma.commit_group.sync.aligned;");
        FENCE();
    }
    __device__ void operator()() const { asm volatile("barrier.cluster.arrive;"); }
};
struct Ampere {
    __device__ static void fma(float& d) { d = d * 2 + 1; }
    __device__ void operator()() const {}
    __device__ void prefetch(const CUtensorMap* map) const;
    __device__ void elect() { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); }
};
__device__ void Ampere::prefetch(const CUtensorMap* map) const { asm volatile("prefetch.tensormap [%0];" ::"l"(map)); }
template <class Op>
struct Traits {
    __device__ static void copy() {}
};
template <>
struct Traits<Hopper> {
    CUtensorMap map;
    __device__ static void copy() { FENCE(); }
};

__device__ float sampled(cudaTextureObject_t t) { return SAMPLE(t) + tex1Dfetch<float>(t, 1); }
__device__ unsigned rank_in(cg::cluster_group& cluster) { return cluster.block_rank(); }
static __device__ auto own_rank() { return cg::this_cluster().block_rank(); }
static __device__ auto own_cluster() { return cg::this_cluster(); }
inline __device__ unsigned next_rank() { return own_rank() + own_cluster().num_blocks(); }
__device__ void publish() { cde::fence_proxy_async_shared_cta(); }
__device__ void publish_too() { cuda::ptx::fence_proxy_async(); }
__device__ float widened(__nv_fp4_e2m1 x) { return float(x); }
__device__ auto in_arms(unsigned x) {
    asm volatile(
#ifdef RELAXED
        "barrier.cluster.arrive.relaxed;"
#else
        "barrier.cluster.arrive;"
#endif
    );
}
template <int N>
__global__ void __cluster_dims__(2, 1, 1) clustered(const __grid_constant__ CUtensorMap map) {
    FENCE();
}

static PFN_cuTensorMapEncodeTiled_v12000 entry_point() { return nullptr; }
CUtensorMap make_map(void* data, CUtensorMapSwizzle swizzle = wide);
CUtensorMap make_map(void* data, CUtensorMapSwizzle swizzle) {
    CUtensorMap map{};  // filled below
    entry_point();
    ENCODE(&map);
    return map;
}
void describe() {
    CUDA_LAUNCH_PARAMS p;
    p.gridDimX = 1;
    cuTensorMapReplaceAddress(&cache, nullptr);
}
void describe_twice() {
    describe();
    describe();
}
void launch_clustered() { clustered<1><<<2, 32>>>(make_map(nullptr)); }
inline int convolve(cudnnHandle_t handle) { return cudnnDestroy(handle) == CUDNN_STATUS_SUCCESS; }

__device__ void wrapped() { Hopper()(); }

template <class Op>
__global__ void step(float* v) {
    Op::fma(v[threadIdx.x]);
    Op()();
    Traits<Op>::copy();
}

int main() {
    float* v;
    (void)cudaMallocManaged(&v, 32 * sizeof(float));
    for (int i = 0; i < 32; ++i) v[i] = i;
    step<Ampere><<<1, 32>>>(v);
    (void)cudaDeviceSynchronize();
    printf("%g\n", v[31]);
}
