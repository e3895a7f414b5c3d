// Reductions and scans within a warp, for any type and operator.
//
// Each pairs its operands as CUDA's cooperative groups do, so floating-point results round alike.
#pragma once

#include "vote.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {
namespace detail {

// Reduces each aligned run of `Width` lanes. All of them must be active, and all get the result.
template <unsigned Width, typename Value, typename Operator>
W2W_WARP_INLINE Value reduce_segment(Value value, Operator&& combine) {
    for (unsigned distance = Width / 2; distance > 0; distance /= 2) {
        Value other = detail::read_by<Move::by_xor>(value, distance);
        value = combine(value, other);
    }
    return value;
}

// An inclusive scan of each aligned run of `Width` lanes.
template <unsigned Width, typename Value, typename Operator>
W2W_WARP_INLINE Value scan_segment(Value value, Operator&& combine) {
    for (unsigned distance = 1; distance < Width; distance *= 2) {
        Value earlier = detail::read_by<Move::downwards>(value, distance);
        if (lane_id() % Width >= distance) value = combine(value, earlier);
    }
    return value;
}

// An inclusive scan of any set of active lanes that holds the caller.
template <typename Value, typename Operator>
W2W_WARP_INLINE Value scan_members(unsigned members, Value value, Operator&& combine) {
    const unsigned lower = members & lanes_below(lane_id());
    // The member `distance` ranks down. That member's own source is twice as far, which gives the next round's.
    unsigned source = lower != 0 ? highest_lane(lower) : lane_id();
    for (unsigned distance = 1; distance < count_lanes(members); distance *= 2) {
        Value earlier = detail::read_lane(value, source);
        source = detail::read_lane(source, source);
        if (count_lanes(lower) >= distance) value = combine(value, earlier);
    }
    return value;
}

// Reduces the lanes of `mask` that have not exited. It is fastest when they fill a run of `Width` lanes.
template <unsigned Width = 32, typename Value, typename Operator>
W2W_WARP_INLINE Value reduce_members(unsigned mask, Value value, Operator&& combine) {
    const unsigned members = mask & w2w::activemask();
    if (members == segment_lanes(Width)) return detail::reduce_segment<Width>(value, combine);
    return detail::read_lane(detail::scan_members(members, value, combine), highest_lane(members));
}

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
