// A group of any lanes of one warp, ranked in lane order.
#pragma once

#include "../warp/match.h"
#include "../warp/shuffle.h"
#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace cooperative_groups {

class coalesced_group : public thread_group {
public:
    __device__ unsigned num_threads() const { return detail::count_lanes(lanes_); }
    __device__ unsigned size() const { return num_threads(); }
    __device__ unsigned thread_rank() const { return detail::rank_among(lanes_); }
    __device__ unsigned meta_group_rank() const { return meta_rank_; }
    __device__ unsigned meta_group_size() const { return meta_size_; }

    __device__ void sync() const { w2w::syncwarp(lanes_); }

    template <typename Value>
    __device__ Value shfl(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF int source_rank) const {
        const unsigned rank = static_cast<unsigned>(source_rank);
        return detail::read_lane(value, is_whole_warp() ? rank : detail::lane_of_rank(lanes_, rank));
    }

    template <typename Value>
    __device__ Value shfl_up(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF int delta) const {
        const unsigned ranks = static_cast<unsigned>(delta);
        return detail::read_lane(value,
                                 is_whole_warp() ? detail::source_up(ranks, 32) : lane_or_own(thread_rank() - ranks));
    }

    template <typename Value>
    __device__ Value shfl_down(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF unsigned delta) const {
        return detail::read_lane(value,
                                 is_whole_warp() ? detail::source_down(delta, 32) : lane_or_own(thread_rank() + delta));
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

private:
    friend detail::group_access;

    __device__ coalesced_group(unsigned lanes, unsigned meta_rank, unsigned meta_size)
        : thread_group(detail::group_kind::lanes, lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

    __device__ bool is_whole_warp() const { return lanes_ == 0xffffffffu; }

    __device__ unsigned lane_or_own(unsigned rank) const {
        return rank < size() ? detail::lane_of_rank(lanes_, rank) : w2w::lane_id();
    }

    // Turns a mask with a bit for each lane into one with a bit for each member.
    __device__ unsigned by_rank(unsigned by_lane) const {
        if (is_whole_warp()) return by_lane;
        unsigned packed = 0;
        for (; by_lane != 0; by_lane &= by_lane - 1) {
            packed |= 1u << detail::count_lanes(lanes_ & detail::lanes_below(detail::lowest_lane(by_lane)));
        }
        return packed;
    }

    unsigned meta_rank_;
    unsigned meta_size_;
};

// The lanes of the caller's warp that reach this call together.
__device__ inline coalesced_group coalesced_threads() {
    return detail::group_access::make<coalesced_group>(w2w::activemask(), 0u, 1u);
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
