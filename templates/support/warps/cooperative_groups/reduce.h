// Reducing a tile or coalesced group. Operands pair up as they do in CUDA, so floating-point results round alike.
#pragma once

#include "../cooperative_groups.h"
#include "../warp/combine.h"
#include "operators.h"

#ifdef __HIP__
extern "C++" {

#include <type_traits>

namespace w2w {
namespace detail {

// CUDA hands these cases to the instruction behind `__reduce_add_sync`, which passes over lanes that have exited.
template <unsigned TileSize, typename Value, typename Operator>
constexpr bool skips_exited_lanes = TileSize >= 16 && std::is_integral<Value>::value && sizeof(Value) <= 4 &&
                                    (std::is_same<Operator, cooperative_groups::plus<Value>>::value ||
                                     std::is_same<Operator, cooperative_groups::less<Value>>::value ||
                                     std::is_same<Operator, cooperative_groups::greater<Value>>::value ||
                                     std::is_same<Operator, cooperative_groups::bit_and<Value>>::value ||
                                     std::is_same<Operator, cooperative_groups::bit_or<Value>>::value ||
                                     std::is_same<Operator, cooperative_groups::bit_xor<Value>>::value);

template <unsigned TileSize, typename Value, typename Operator>
__device__ Value reduce_tile(const single_warp_tile<TileSize>&, Value value, Operator& combine) {
    if (skips_exited_lanes<TileSize, Value, std::remove_const_t<Operator>>) {
        return detail::reduce_members<TileSize>(segment_lanes(TileSize), value, combine);
    }
    return detail::reduce_segment<TileSize>(value, combine);
}

template <unsigned TileSize, typename Value, typename Operator>
__device__ Value reduce_tile(const multi_warp_tile<TileSize>& tile, Value value, Operator& combine) {
    const Value warp_totals = tile.one_from_each_warp(detail::reduce_segment<32>(value, combine), 0);
    return detail::read_lane(detail::reduce_segment<TileSize / 32>(warp_totals, combine), tile.thread_rank() / 32);
}

}  // namespace detail

namespace cooperative_groups {

template <unsigned TileSize, typename Parent, typename Value, typename Operator>
__device__ Value reduce(const thread_block_tile<TileSize, Parent>& tile, Value value, Operator&& combine) {
    return detail::reduce_tile(tile, value, combine);
}

template <typename Value, typename Operator>
__device__ Value reduce(const coalesced_group& group, Value value, Operator&& combine) {
    return detail::reduce_members(detail::group_access::lanes(group), value, combine);
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
