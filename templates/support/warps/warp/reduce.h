// Integer reductions over the lanes of a mask, in at most five rounds.
#pragma once

#include "combine.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {

W2W_WARP_INLINE unsigned reduce_add_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value, [](unsigned left, unsigned right) { return left + right; });
}

// Added without a sign, so that overflow wraps around as it does in CUDA.
W2W_WARP_INLINE int reduce_add_sync(unsigned mask, int value) {
    return static_cast<int>(w2w::reduce_add_sync(mask, static_cast<unsigned>(value)));
}

W2W_WARP_INLINE unsigned reduce_min_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value,
                                  [](unsigned left, unsigned right) { return right < left ? right : left; });
}

W2W_WARP_INLINE int reduce_min_sync(unsigned mask, int value) {
    return detail::reduce_members(mask, value, [](int left, int right) { return right < left ? right : left; });
}

W2W_WARP_INLINE unsigned reduce_max_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value,
                                  [](unsigned left, unsigned right) { return left < right ? right : left; });
}

W2W_WARP_INLINE int reduce_max_sync(unsigned mask, int value) {
    return detail::reduce_members(mask, value, [](int left, int right) { return left < right ? right : left; });
}

W2W_WARP_INLINE unsigned reduce_and_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value, [](unsigned left, unsigned right) { return left & right; });
}

W2W_WARP_INLINE unsigned reduce_or_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value, [](unsigned left, unsigned right) { return left | right; });
}

W2W_WARP_INLINE unsigned reduce_xor_sync(unsigned mask, unsigned value) {
    return detail::reduce_members(mask, value, [](unsigned left, unsigned right) { return left ^ right; });
}

}  // namespace w2w

}  // extern "C++"
#endif
