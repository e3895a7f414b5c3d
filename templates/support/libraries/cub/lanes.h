// CUB's warp functions at 32 lanes.
#pragma once

#include "../warp/shuffle.h"
#include "../warp/vote.h"

#ifdef __HIP__
extern "C++" {

namespace w2w::cub {

W2W_WARP_INLINE unsigned LaneId() { return lane_id(); }

W2W_WARP_INLINE unsigned WarpId() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32; }

W2W_WARP_INLINE unsigned LaneMaskLt() { return detail::lanes_below(lane_id()); }
W2W_WARP_INLINE unsigned LaneMaskLe() { return detail::lanes_below(lane_id() + 1); }
W2W_WARP_INLINE unsigned LaneMaskGt() { return ~LaneMaskLe(); }
W2W_WARP_INLINE unsigned LaneMaskGe() { return ~LaneMaskLt(); }

// Only a power of two tiles the warp. A logical warp of another size is the first lanes.
template <int Threads, int Arch = 0>
__host__ __device__ inline unsigned WarpMask(unsigned warp_id) {
    constexpr bool tiles = Threads < 32 && (Threads & (Threads - 1)) == 0;
    return 0xffffffffu >> (32 - Threads) << (tiles ? warp_id * Threads : 0);
}

// A lane whose source lies outside `first` or `last`, which count within the logical warp, keeps its own value.

template <int Threads, typename Value>
W2W_WARP_INLINE Value ShuffleUp(W2W_MAYBE_UNDEF Value value, int offset, int first, unsigned /*mask*/) {
    const unsigned delta = static_cast<unsigned>(offset) % 32;
    const bool is_inside = lane_id() >= detail::source_by_index(first, Threads) + delta;
    return detail::read_by<detail::Move::downwards>(value, delta, is_inside);
}

template <int Threads, typename Value>
W2W_WARP_INLINE Value ShuffleDown(W2W_MAYBE_UNDEF Value value, int offset, int last, unsigned /*mask*/) {
    const unsigned source = lane_id() + static_cast<unsigned>(offset) % 32;
    return detail::read_by<detail::Move::upwards>(value, offset, source <= detail::source_by_index(last, Threads));
}

template <int Threads, typename Value>
W2W_WARP_INLINE Value ShuffleIndex(W2W_MAYBE_UNDEF Value value, int source, unsigned /*mask*/) {
    return detail::shuffle_index(value, source, Threads);
}

W2W_WARP_INLINE unsigned SHFL_IDX_SYNC(W2W_MAYBE_UNDEF unsigned word, int source, unsigned /*mask*/) {
    return w2w::shfl(word, source);
}

W2W_WARP_INLINE void WARP_SYNC(unsigned mask) { w2w::syncwarp(mask); }
W2W_WARP_INLINE int WARP_ANY(int predicate, unsigned mask) { return w2w::any_sync(mask, predicate); }
W2W_WARP_INLINE int WARP_ALL(int predicate, unsigned mask) { return w2w::all_sync(mask, predicate); }
W2W_WARP_INLINE int WARP_BALLOT(int predicate, unsigned mask) {
    return static_cast<int>(w2w::ballot_sync(mask, predicate));
}

// The lanes whose labels agree with the caller's in the lowest `Bits` bits.
template <int Bits, int ActiveThreads = 32>
W2W_WARP_INLINE unsigned MatchAny(unsigned label) {
    unsigned peers = detail::lanes_below(ActiveThreads);
    for (int bit = 0; bit < Bits; ++bit) {
        const bool is_set = (label >> bit & 1) != 0;
        const unsigned set_lanes = w2w::ballot(is_set);
        peers &= is_set ? set_lanes : ~set_lanes;
    }
    return peers;
}

}  // namespace w2w::cub

}  // extern "C++"
#endif
