// The interleaved lane map: threads lie in their wavefront as MFMA wants their fragments, so a product moves nothing
// between lanes. `threadIdx` and the warp functions keep CUDA's meaning in all that the kernel calls.
//
//     W2W_INTERLEAVED __global__ void product(const half* a, const half* b, float* c) { W2W_INTERLEAVED_WARPS(); ...
//
// A block that is not whole wavefronts stays packed, and each product tests whether both warps have come to it.
// `W2W_WARPS_IN_STEP` in place of the opener vouches for both, so that nothing is tested.
#pragma once

#include "lane_maps.h"
#include "mma/mfma_target.h"

#ifdef W2W_HAS_MFMA

extern "C++" {
namespace w2w {
namespace detail {

// With no branch. A load under one is made again at each product, and a large kernel takes minutes to compile.
W2W_WARP_INLINE bool is_whole_wavefronts() {
    const bool has_whole_count = launched_count() % 64 == 0;
    return told_or(fact::whole_wavefronts, has_rows_of_wavefronts() | has_whole_count);
}

W2W_WARP_INLINE bool is_in_force(interleaved_kernel) { return runs_interleaved_kernel(); }
W2W_WARP_INLINE bool is_in_force(interleaved_map) {
    const bool is_whole = is_whole_wavefronts();
    return runs_interleaved_kernel() & is_whole;
}

// A function that is not inlined into its kernel is never told, and keeps its tests.
W2W_WARP_INLINE bool is_in_force(warps_in_step) { return told_or(fact::in_step, false); }

W2W_WARP_INLINE void tell_in_step(unsigned row_multiple) {
    // For another shape, open the kernel with W2W_INTERLEAVED_WARPS().
    if ((row_multiple == 64 ? launched_size(0) : launched_count()) % 64 || launched_size(0) % row_multiple)
        __builtin_trap();
    tell_map(false, true);
    tell(fact::whole_wavefronts, true);
    tell(fact::rows_of_warps, row_multiple >= 32);
    tell(fact::rows_of_wavefronts, row_multiple == 64);
    tell(fact::in_step, true);
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

#define W2W_INTERLEAVED __attribute__((section("w2w_interleaved")))
#define W2W_INTERLEAVED_AFTER_HEAD                                                        \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"") \
        W2W_INTERLEAVED _Pragma("clang diagnostic pop")
#define W2W_INTERLEAVED_WARPS() ::w2w::detail::tell_map(false, true)

// Every block is a multiple of 64 threads, and its width a multiple of the argument.
#define W2W_WARPS_IN_STEP(row_multiple) ::w2w::detail::tell_in_step(row_multiple)

#else
#define W2W_INTERLEAVED
#define W2W_INTERLEAVED_AFTER_HEAD
#define W2W_INTERLEAVED_WARPS() W2W_PACKED_WARPS()
#define W2W_WARPS_IN_STEP(row_multiple) W2W_PACKED_WARPS()
#endif
