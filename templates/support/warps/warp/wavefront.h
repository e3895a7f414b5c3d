// The four operations of the hardware on which all warp functions are built. They count lanes in the order of their
// threads, whatever the lane map.
#pragma once

#include "interleaving.h"

#ifdef __cplusplus
extern "C++" {

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define W2W_WARP_INLINE __device__ inline __attribute__((always_inline))
#else
#define W2W_WARP_INLINE inline
#endif

// Often only the lane that is read has set its value. Without this mark, clang may delete the other lanes' path.
// A reference does as well, and is better: the mark freezes the value, which can hang ROCm 7.2's code generator.
// clang counts `this` when it looks for the mark, so a member that is not static marks the next parameter as well.
#if defined(__HIP__) && __has_attribute(maybe_undef)
#define W2W_MAYBE_UNDEF __attribute__((maybe_undef))
#else
#define W2W_MAYBE_UNDEF
#endif

namespace w2w {
namespace detail {

#ifdef __HIP__

// A map's header has a better overload for its tag. It may come later, as templates are instantiated last of all.
template <typename Map>
W2W_WARP_INLINE bool is_in_force(Map) {
    return false;
}

template <typename Map>
W2W_WARP_INLINE bool runs_with() {
    return is_in_force(Map{});
}

W2W_WARP_INLINE bool is_interleaved() { return runs_with<interleaved_map>(); }

W2W_WARP_INLINE unsigned hardware_lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

// The caller's place in its wavefront: 0 to 63, or 0 to 31 on RDNA.
W2W_WARP_INLINE unsigned wavefront_lane() { return is_interleaved() ? lane_on(hardware_lane()) : hardware_lane(); }

// One bit for each active lane of the wavefront. The parentheses keep a project's `__ballot` macro out.
W2W_WARP_INLINE unsigned long long wavefront_ballot(bool predicate) {
    const unsigned long long lanes = (::__ballot)(predicate);
    return is_interleaved() ? in_thread_order(lanes) : lanes;
}

// The word that another lane of the wavefront passes, or 0 if that lane is inactive.
W2W_WARP_INLINE int wavefront_read(const int& word, unsigned source_lane) {
    const unsigned source = is_interleaved() ? hardware_lane_of(source_lane) : source_lane;
    return __builtin_amdgcn_ds_bpermute(static_cast<int>(source * 4), word);
}

// The lanes already run in step. This stops the compiler from moving memory accesses across the call.
W2W_WARP_INLINE void wavefront_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else

// A host compiler may meet device templates in a shared header. It needs the names, and never calls them.
constexpr bool is_interleaved() { return false; }
unsigned wavefront_lane();
unsigned long long wavefront_ballot(bool predicate);
int wavefront_read(const int& word, unsigned source_lane);
void wavefront_barrier();

#endif

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
