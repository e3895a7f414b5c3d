// Splitting a group at run time: by size, by a condition or by a label.
#pragma once

#include "coalesced_group.h"
#include "thread_block.h"

#ifdef __HIP__
extern "C++" {

#include <type_traits>

namespace w2w {
namespace detail {

// The caller's tile, when `members` are dealt out in order, `tile_size` to a tile.
__device__ inline unsigned tile_among(unsigned members, unsigned tile_size) {
    if (tile_size == 0 || tile_size > 32 || (tile_size & (tile_size - 1)) != 0) __builtin_trap();  // So does CUDA.
    const unsigned first_rank = rank_among(members) & ~(tile_size - 1);
    const unsigned earlier = lanes_below(lane_of_rank(members, first_rank));
    return members & ~earlier & lanes_below(lane_of_rank(members, first_rank + tile_size));
}

// The lanes of the caller's warp that exist. A block's last warp may be short.
__device__ inline unsigned lanes_in_block() { return lanes_below(threads_in_block() - thread_in_block() / 32 * 32); }

template <typename Label>
__device__ Label label_key(Label label) {
    return label;
}

template <typename Pointee>
__device__ unsigned long long label_key(Pointee* label) {
    return reinterpret_cast<unsigned long long>(label);
}

template <typename Group>
__device__ unsigned lanes_to_split(const Group& parent) {
    static_assert(std::is_base_of<cooperative_groups::thread_group, Group>::value && sizeof(parent.ballot(0)) != 0,
                  "only a coalesced group or a tile of up to 32 threads can be split by a condition or label");
    return group_access::lanes<cooperative_groups::thread_group>(parent);
}

}  // namespace detail

namespace cooperative_groups {

__device__ inline thread_group tiled_partition(const thread_group& parent, unsigned tile_size) {
    const bool within_warp = parent.get_type() == static_cast<unsigned>(detail::group_kind::lanes);
    const unsigned members = within_warp ? detail::group_access::lanes(parent) : detail::lanes_in_block();
    return detail::group_access::make<thread_group>(detail::group_kind::lanes, detail::tile_among(members, tile_size));
}

__device__ inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned tile_size) {
    const unsigned tile = detail::tile_among(detail::group_access::lanes(parent), tile_size);
    if (parent.size() <= tile_size) return parent;
    return detail::group_access::make<coalesced_group>(tile, parent.thread_rank() / tile_size,
                                                       (parent.size() + tile_size - 1) / tile_size);
}

// If both sides have members, the false side has meta rank 0 and the true side 1.
template <typename Group>
__device__ coalesced_group binary_partition(const Group& parent, bool predicate) {
    const unsigned members = detail::lanes_to_split(parent);
    const unsigned ayes = w2w::ballot_sync(members, predicate);
    const bool is_split = ayes != 0 && ayes != members;
    return detail::group_access::make<coalesced_group>(predicate ? ayes : members & ~ayes,
                                                       is_split && predicate ? 1u : 0u, is_split ? 2u : 1u);
}

// The groups are ranked by their lowest lanes.
template <typename Group, typename Label>
__device__ coalesced_group labeled_partition(const Group& parent, Label label) {
    const unsigned members = detail::lanes_to_split(parent);
    const unsigned peers = w2w::match_any_sync(members, detail::label_key(label));
    const unsigned leader = detail::lowest_lane(peers);
    const unsigned leaders = w2w::ballot_sync(members, w2w::lane_id() == leader);
    return detail::group_access::make<coalesced_group>(
        peers, detail::count_lanes(leaders & detail::lanes_below(leader)), detail::count_lanes(leaders));
}

template <typename Group>
__device__ coalesced_group labeled_partition(const Group& parent, bool label) {
    return cooperative_groups::binary_partition(parent, label);
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
