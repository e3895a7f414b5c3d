// The spread lane map: each warp of a kernel gets a wavefront to itself, so that warps can wait for each other.
//
//     W2W_SPREAD __global__ void relay(int* data) { W2W_SPREAD_WARPS(relay); ...
//
// The block is launched twice as deep, and the upper 32 lanes of each wavefront leave at once. `threadIdx` and
// `blockDim` keep CUDA's meaning in all that the kernel calls. Targets with 32 lanes need none of this.
#pragma once

#include "adapted_kernels.h"
#include "lane_maps.h"
#include "launch_bounds.h"

#ifdef __HIP__
extern "C++" {

#include <hip/hip_runtime.h>

namespace w2w {

struct spread_warps : adaptation {
    static void reshape(const void*, dim3* block, size_t*) { block->z *= lanes_per_thread(); }
    static void restore(const void*, dim3* block, size_t*) { block->z /= lanes_per_thread(); }

    static unsigned lanes_per_thread() {
        int device = 0, lanes = 64;
        if (hipGetDevice(&device) == hipSuccess)
            (void)hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device);
        return static_cast<unsigned>(lanes) / 32;
    }
};

}  // namespace w2w
}  // extern "C++"

#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__)

extern "C++" {
namespace w2w {
namespace detail {

W2W_WARP_INLINE bool is_doubled() { return launched_size(2) % 2 == 0; }
W2W_WARP_INLINE bool is_in_force(spread_map) { return is_doubled() && runs_spread_kernel(); }

W2W_WARP_INLINE bool is_idle_lane() {
    if (!is_doubled()) __builtin_trap();  // it was launched from a module, where nothing adapts the block
    return mapped_rank() % 64 >= 32 || spread_rank() >= launched_count() / 2;
}

constexpr unsigned spread_threads(unsigned block_threads = 0, unsigned = 0, unsigned = 0) {
    return bound_threads(2 * block_threads);
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

#define W2W_SPREAD __attribute__((section("w2w_spread")))

// It takes the arguments of the kernel's launch bounds, and must precede them: of two such attributes clang keeps the
// first.
#define W2W_SPREAD_BOUNDS(...) \
    __attribute__((amdgpu_flat_work_group_size(1, ::w2w::detail::spread_threads(__VA_ARGS__))))

#define W2W_SPREAD_WARPS(...)                               \
    ::w2w::detail::tell(::w2w::detail::fact::spread, true); \
    if (::w2w::detail::is_idle_lane()) return

#else
#define W2W_SPREAD
#define W2W_SPREAD_BOUNDS(...)
#define W2W_SPREAD_WARPS(...) W2W_ADAPT(::w2w::spread_warps, __VA_ARGS__)
#endif
#endif
