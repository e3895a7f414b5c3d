// Votes. As in CUDA, a lane that has exited takes no part, even if the mask names it.
#pragma once

#include "lanes.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {

// The forms without a mask, which ask all active lanes of the warp.

W2W_WARP_INLINE unsigned ballot(int predicate) {
    return static_cast<unsigned>(detail::wavefront_ballot(predicate != 0) >> detail::warp_start());
}

W2W_WARP_INLINE int any(int predicate) { return w2w::ballot(predicate) != 0; }

W2W_WARP_INLINE int all(int predicate) { return w2w::ballot(!predicate) == 0; }

W2W_WARP_INLINE unsigned activemask() { return w2w::ballot(1); }

// The forms with a mask. Groups with disjoint masks may share one call, and each hears only itself.

W2W_WARP_INLINE unsigned ballot_sync(unsigned mask, int predicate) { return w2w::ballot(predicate) & mask; }

W2W_WARP_INLINE int any_sync(unsigned mask, int predicate) { return w2w::ballot_sync(mask, predicate) != 0; }

W2W_WARP_INLINE int all_sync(unsigned mask, int predicate) { return w2w::ballot_sync(mask, !predicate) == 0; }

W2W_WARP_INLINE int uni_sync(unsigned mask, int predicate) {
    const unsigned ayes = w2w::ballot_sync(mask, predicate);
    const unsigned noes = w2w::ballot_sync(mask, !predicate);
    return ayes == 0 || noes == 0;
}

}  // namespace w2w

}  // extern "C++"
#endif
