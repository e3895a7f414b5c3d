// Barriers that count. HIP's own rely on the block's first wavefront, and on none having left.
#pragma once

#include "preferred.h"
#include "warp/wavefront.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

// No wavefront knows which others are left, so each clears the total.
W2W_WARP_INLINE int count_in_block(bool is_counted) {
    __shared__ int total;
    const unsigned long long counted = wavefront_ballot(is_counted);
    __atomic_store_n(&total, 0, __ATOMIC_RELAXED);
    __syncthreads();
    if (is_counted && counted >> wavefront_lane() == 1) {
        __hip_atomic_fetch_add(&total, __builtin_popcountll(counted), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    }
    __syncthreads();
    const int count = __atomic_load_n(&total, __ATOMIC_RELAXED);
    __syncthreads();
    return __builtin_amdgcn_readfirstlane(count);
}

}  // namespace detail
}  // namespace w2w

W2W_WARP_INLINE int __syncthreads_count(int predicate) W2W_PREFERRED { return w2w::detail::count_in_block(predicate); }

W2W_WARP_INLINE int __syncthreads_or(int predicate) W2W_PREFERRED { return __syncthreads_count(predicate) != 0; }

W2W_WARP_INLINE int __syncthreads_and(int predicate) W2W_PREFERRED { return __syncthreads_count(!predicate) == 0; }

}  // extern "C++"
#endif
