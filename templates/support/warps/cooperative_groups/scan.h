// Scans of a tile or coalesced group.
//
// As in CUDA, the operator gets the later operand first, and an exclusive scan gives rank 0 a value-initialized result
// whatever the operator is.
#pragma once

#include "../cooperative_groups.h"
#include "../warp/combine.h"
#include "operators.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

template <typename Value, typename Operator>
__device__ Value scan_inclusively(const cooperative_groups::coalesced_group& group, Value value, Operator& combine) {
    return detail::scan_members(group_access::lanes(group), value, combine);
}

template <unsigned TileSize, typename Value, typename Operator>
__device__ Value scan_inclusively(const single_warp_tile<TileSize>&, Value value, Operator& combine) {
    return detail::scan_segment<TileSize>(value, combine);
}

// All that the tile's earlier warps hold, given a scan within each warp. It means nothing in the first warp.
template <unsigned TileSize, typename Value, typename Operator>
__device__ Value total_of_earlier_warps(const multi_warp_tile<TileSize>& tile, Value in_warp, Operator& combine) {
    const Value running_totals = detail::scan_segment<TileSize / 32>(tile.one_from_each_warp(in_warp, 31), combine);
    return detail::read_lane(running_totals, tile.thread_rank() / 32 - 1);
}

template <unsigned TileSize, typename Value, typename Operator>
__device__ Value scan_inclusively(const multi_warp_tile<TileSize>& tile, Value value, Operator& combine) {
    Value in_warp = detail::scan_segment<32>(value, combine);
    Value earlier = detail::total_of_earlier_warps(tile, in_warp, combine);
    if (tile.thread_rank() < 32) return in_warp;
    return combine(in_warp, earlier);
}

template <typename Group, typename Value, typename Operator>
__device__ auto scan_exclusively(const Group& group, Value value, Operator& combine)
    -> decltype(group.shfl_up(value, 1)) {
    const Value earlier = group.shfl_up(detail::scan_inclusively(group, value, combine), 1);
    return group.thread_rank() == 0 ? Value() : earlier;
}

template <unsigned TileSize, typename Value, typename Operator>
__device__ Value scan_exclusively(const multi_warp_tile<TileSize>& tile, Value value, Operator& combine) {
    const Value inclusive = detail::scan_segment<32>(value, combine);
    Value earlier = detail::total_of_earlier_warps(tile, inclusive, combine);
    Value in_warp = detail::read_lane(inclusive, lane_id() - 1);
    if (tile.thread_rank() == 0) return Value();
    if (tile.thread_rank() < 32) return in_warp;
    if (lane_id() == 0) return earlier;
    return combine(in_warp, earlier);
}

}  // namespace detail

namespace cooperative_groups {

template <typename Group, typename Value, typename Operator = plus<Value>>
__device__ Value inclusive_scan(const Group& group, Value value, Operator&& combine = Operator()) {
    return detail::scan_inclusively(group, value, combine);
}

template <typename Group, typename Value, typename Operator = plus<Value>>
__device__ Value exclusive_scan(const Group& group, Value value, Operator&& combine = Operator()) {
    return detail::scan_exclusively(group, value, combine);
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
