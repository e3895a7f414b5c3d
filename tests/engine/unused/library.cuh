#pragma once
#include <cuda.h>
#include <cuda_awbarrier_primitives.h>
#define LIB_DEVICE __device__ __forceinline__
#define LIB_BEGIN namespace lib {
#define LIB_END }
#define MMA(shape) asm volatile("wgmma.mma_async.sync.aligned." shape ";")
LIB_BEGIN
template <int N> LIB_DEVICE void wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(N)); MMA("m64n8k16"); }
LIB_DEVICE void arrive(__mbarrier_t* b) { __mbarrier_arrive(b); }
LIB_DEVICE unsigned rank() { unsigned r; asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(r)); return r; }
LIB_DEVICE void two(unsigned a) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0;" :: "r"(a));
    asm volatile("@p add.u32 %0, %0, 1; }" : "+r"(a));
}
template <class T> struct Box {
    T value;
    LIB_DEVICE T get_value() const { return value; }
    template <int N> LIB_DEVICE void store(const CUtensorMap& map, int x = CU_TENSOR_MAP_SWIZZLE_32B);
    static constexpr CUtensorMapDataType type() { return sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16 : CU_TENSOR_MAP_DATA_TYPE_FLOAT32; }
};
template <class T> template <int N> LIB_DEVICE void Box<T>::store(const CUtensorMap& map, int x) { wait<N>(); }
constexpr int bytes(CUtensorMapSwizzle s) { switch (s) { case CU_TENSOR_MAP_SWIZZLE_32B: return 32; case CU_TENSOR_MAP_SWIZZLE_64B: return 64; default: return 0; } }
inline CUtensorMapDataType to_type(int n) noexcept {
    switch (n) { case 1: return CU_TENSOR_MAP_DATA_TYPE_UINT8; }
    return CUtensorMapDataType(-1);
}
template <class T, bool = true> struct Fence;
template <class T> struct Fence<T, (sizeof(T) > 2)> { LIB_DEVICE static void copy() { wait<0>(); } };
template <class T> void refused(Box<T> const& box, CUtensorMap const& map) = delete;
using Encode = decltype(&cuTensorMapEncodeTiled);
template <class T> constexpr auto type_v = CU_TENSOR_MAP_DATA_TYPE_UINT8;
LIB_END
