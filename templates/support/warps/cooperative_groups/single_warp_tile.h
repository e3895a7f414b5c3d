// What a `thread_block_tile` of up to 32 threads can do.
#pragma once

#include "../warp/match.h"
#include "../warp/shuffle.h"
#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

template <unsigned TileSize>
class single_warp_tile : public cooperative_groups::thread_group {
public:
    __device__ static constexpr unsigned num_threads() { return TileSize; }
    __device__ static constexpr unsigned size() { return TileSize; }
    __device__ static unsigned thread_rank() { return lane_id() % TileSize; }

    __device__ static void sync() { w2w::syncwarp(); }

    template <typename Value>
    __device__ Value shfl(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF int source_rank) const {
        return detail::shuffle_index(value, source_rank, TileSize);
    }

    template <typename Value>
    __device__ Value shfl_up(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF unsigned delta) const {
        return detail::shuffle_up(value, delta, TileSize);
    }

    template <typename Value>
    __device__ Value shfl_down(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF unsigned delta) const {
        return detail::shuffle_down(value, delta, TileSize);
    }

    template <typename Value>
    __device__ Value shfl_xor(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF unsigned lane_mask) const {
        return detail::shuffle_xor(value, lane_mask, TileSize);
    }

    __device__ int any(int predicate) const { return w2w::ballot_sync(lanes_, predicate) != 0; }
    __device__ int all(int predicate) const { return w2w::ballot_sync(lanes_, predicate) == lanes_; }
    __device__ unsigned ballot(int predicate) const { return by_rank(w2w::ballot_sync(lanes_, predicate)); }

    template <typename Value>
    __device__ unsigned match_any(Value value) const {
        return by_rank(w2w::match_any_sync(lanes_, value));
    }

    template <typename Value>
    __device__ unsigned match_all(Value value, int& all_equal) const {
        return by_rank(w2w::match_all_sync(lanes_, value, &all_equal));
    }

protected:
    __device__ single_warp_tile() : thread_group(group_kind::lanes, segment_lanes(TileSize)) {}

    template <typename Parent>
    __device__ static void prepare(const Parent&) {}

private:
    __device__ static unsigned by_rank(unsigned by_lane) { return by_lane >> segment_first(TileSize); }
};

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
