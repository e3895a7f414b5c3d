// Shuffles, votes, matches and reductions, on 32-lane warps.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../warp.h"
#include "floats.h"

namespace w2w {
namespace ptx {

// `bounds` holds the mask of the lane bits that name a segment, above the last lane that may be read. The second result
// tells whether the source was in range; if not, the lane reads itself.
#define W2W_SHUFFLE(name, source_lane, is_in_range)                                                                 \
    W2W_DEVICE_INLINE several<uint32_t, 2> shfl_##name(W2W_MAYBE_UNDEF in<uint32_t> a, in<int> b, in<int> bounds) { \
        const int lane = lane_id(), operand = b.value & 31, segment = bounds.value >> 8 & 31;                       \
        const int limit = (lane & segment) | (bounds.value & 31 & ~segment), source = source_lane;                  \
        return {{detail::read_lane(a.value, is_in_range ? source : lane), is_in_range}};                            \
    }

W2W_SHUFFLE(up, lane - operand, source >= limit)
W2W_SHUFFLE(down, lane + operand, source <= limit)
W2W_SHUFFLE(bfly, lane ^ operand, source <= limit)
W2W_SHUFFLE(idx, (lane & segment) | (operand & ~segment), source <= limit)
#undef W2W_SHUFFLE

template <typename Type>
W2W_DEVICE_INLINE uint32_t match_any(in<Type> a, in<uint32_t> mask) {
    return match_any_sync(mask.value, a.value);
}

template <typename Type>
W2W_DEVICE_INLINE several<uint32_t, 2> match_all(in<Type> a, in<uint32_t> mask) {
    int agreed;
    const uint32_t lanes = match_all_sync(mask.value, a.value, &agreed);
    return {{lanes, uint32_t(agreed)}};
}

template <bool wants_greater, unsigned flags = 0>
W2W_DEVICE_INLINE float redux_extreme(in<float> a, in<uint32_t> mask) {
    const auto pick = [](float x, float y) { return extreme<wants_greater, flags>(x, y); };
    return detail::reduce_members(mask.value, pick(a.value, a.value), pick);
}

// The leader's lane, and whether that is the caller.
W2W_DEVICE_INLINE several<uint32_t, 2> elect(in<uint32_t> mask) {
    const uint32_t leader = detail::lowest_lane(mask.value & activemask());
    return {{leader, leader == lane_id()}};
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
