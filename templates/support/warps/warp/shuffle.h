// Shuffles, with the edge rules of PTX's `shfl.sync`.
#pragma once

#include "lanes.h"
#include "operand.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {
namespace detail {

// The lane that each kind of shuffle reads. `width` cuts the warp into segments, and only the low five bits of the
// other argument count. A lane whose source is out of range reads itself.

W2W_WARP_INLINE unsigned segment_bits(int width) { return static_cast<unsigned>(32 - width) % 32; }
W2W_WARP_INLINE unsigned segment_first(int width) { return lane_id() & segment_bits(width); }
W2W_WARP_INLINE unsigned segment_last(int width) { return segment_first(width) | (31 & ~segment_bits(width)); }

W2W_WARP_INLINE unsigned source_by_index(int index, int width) {
    return segment_first(width) | (static_cast<unsigned>(index) % 32 & ~segment_bits(width));
}

W2W_WARP_INLINE unsigned source_up(unsigned delta, int width) {
    return lane_id() >= segment_first(width) + delta % 32 ? lane_id() - delta % 32 : lane_id();
}

W2W_WARP_INLINE unsigned source_down(unsigned delta, int width) {
    const unsigned source = lane_id() + delta % 32;
    return source <= segment_last(width) ? source : lane_id();
}

// A step of half a segment sets or clears one bit of the lane's number, which leaves a lane at the edge its own value.
W2W_WARP_INLINE bool is_half_a_segment(unsigned delta, int width) {
    return is_fixed(delta) && is_fixed(width) && count_lanes(delta % 32) == 1 && 2 * (delta % 32) == unsigned(width);
}

template <typename Value>
W2W_WARP_INLINE Value shuffle_index(const Value& value, int index, int width) {
    const unsigned inner = 31 & ~segment_bits(width), place = static_cast<unsigned>(index) & inner;
    if (is_fixed(place) && is_fixed(width) && (width == 2 || width == 4 || width == 8 || width == 16)) {
        if (place == 0) return detail::read_by<Move::clearing, Value>(value, inner);
        if (place == inner) return detail::read_by<Move::setting, Value>(value, inner);
    }
    return detail::read_by<Move::from_lane, Value>(value, source_by_index(index, width));
}

template <typename Value>
W2W_WARP_INLINE Value shuffle_up(const Value& value, unsigned delta, int width) {
    if (is_half_a_segment(delta, width)) return detail::read_by<Move::clearing, Value>(value, delta % 32);
    return detail::read_by<Move::downwards, Value>(value, delta, lane_id() >= segment_first(width) + delta % 32);
}

template <typename Value>
W2W_WARP_INLINE Value shuffle_down(const Value& value, unsigned delta, int width) {
    if (is_half_a_segment(delta, width)) return detail::read_by<Move::setting, Value>(value, delta % 32);
    return detail::read_by<Move::upwards, Value>(value, delta, lane_id() + delta % 32 <= segment_last(width));
}

// Only the upper bound is checked, so an earlier segment can be read and a later one cannot.
template <typename Value>
W2W_WARP_INLINE Value shuffle_xor(const Value& value, unsigned lane_mask, int width) {
    const bool is_inside =
        (lane_mask & segment_bits(width)) == 0 || (lane_id() ^ lane_mask % 32) <= segment_last(width);
    return detail::read_by<Move::by_xor, Value>(value, lane_mask, is_inside);
}

// A class may convert itself only where it is not constant.
template <typename Result, typename Value>
W2W_WARP_INLINE Result operand_as(const Value& value) {
    return const_cast<Value&>(value);
}

}  // namespace detail

// The forms without a mask.

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl(const Value& value, int source_lane, int width = warp_size) {
    return detail::shuffle_index(detail::operand_as<Result>(value), source_lane, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_up(const Value& value, unsigned delta, int width = warp_size) {
    return detail::shuffle_up(detail::operand_as<Result>(value), delta, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_down(const Value& value, unsigned delta, int width = warp_size) {
    return detail::shuffle_down(detail::operand_as<Result>(value), delta, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_xor(const Value& value, int lane_mask, int width = warp_size) {
    return detail::shuffle_xor(detail::operand_as<Result>(value), static_cast<unsigned>(lane_mask), width);
}

// The forms with a mask. It only tells CUDA which lanes to wait for, and a wavefront's lanes arrive together.

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_sync(unsigned /*mask*/, const Value& value, int source_lane, int width = warp_size) {
    return w2w::shfl<Value, Result>(value, source_lane, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_up_sync(unsigned /*mask*/, const Value& value, unsigned delta, int width = warp_size) {
    return w2w::shfl_up<Value, Result>(value, delta, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_down_sync(unsigned /*mask*/, const Value& value, unsigned delta, int width = warp_size) {
    return w2w::shfl_down<Value, Result>(value, delta, width);
}

template <typename Value, typename Result = detail::warp_operand<Value>>
W2W_WARP_INLINE Result shfl_xor_sync(unsigned /*mask*/, const Value& value, int lane_mask, int width = warp_size) {
    return w2w::shfl_xor<Value, Result>(value, lane_mask, width);
}

}  // namespace w2w

}  // extern "C++"
#endif
