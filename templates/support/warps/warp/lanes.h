// The logical warp: its size, its lanes, and masks of them.
#pragma once

#include "fixed_moves.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w {

constexpr int warp_size = 32;

// The caller's place in its warp, from 0 to 31.
W2W_WARP_INLINE unsigned lane_id() { return detail::wavefront_lane() % 32; }

W2W_WARP_INLINE void syncwarp(unsigned /*mask*/ = 0xffffffffu) { detail::wavefront_barrier(); }

namespace detail {

// The wavefront lane at which the caller's warp starts: 0 or 32.
W2W_WARP_INLINE unsigned warp_start() { return wavefront_lane() & 32; }

W2W_WARP_INLINE unsigned count_lanes(unsigned lanes) { return static_cast<unsigned>(__builtin_popcount(lanes)); }

// These two need a mask that is not empty.
W2W_WARP_INLINE unsigned lowest_lane(unsigned lanes) { return static_cast<unsigned>(__builtin_ctz(lanes)); }
W2W_WARP_INLINE unsigned highest_lane(unsigned lanes) { return static_cast<unsigned>(31 - __builtin_clz(lanes)); }

W2W_WARP_INLINE unsigned lanes_below(unsigned lane) { return lane < 32 ? (1u << lane) - 1 : 0xffffffffu; }

// The aligned run of `width` lanes that holds the caller.
W2W_WARP_INLINE unsigned segment_lanes(unsigned width) { return lanes_below(width) << (lane_id() & (32 - width)); }

// The lane that has `rank` of `lanes` below it, or 0xffffffff if there are too few.
W2W_WARP_INLINE unsigned lane_of_rank(unsigned lanes, unsigned rank) {
    unsigned lane = 0;
    for (unsigned step = 16; step > 0; step /= 2) {
        if (count_lanes(lanes & lanes_below(lane + step)) <= rank) lane += step;
    }
    return rank < count_lanes(lanes) ? lane : 0xffffffffu;
}

// Any type moves as its bytes.
template <typename Value, typename Mover>
W2W_WARP_INLINE Value move_words(const Value& value, Mover mover) {
    Value moved = value;
    void* const bytes = __builtin_addressof(moved);
    int words[(sizeof(Value) + 3) / 4] = {};
    __builtin_memcpy(words, bytes, sizeof(Value));
    for (int& word : words) word = mover.move(word);
    __builtin_memcpy(bytes, words, sizeof(Value));
    return moved;
}

struct AnyOfWavefront {
    unsigned source_lane;
    W2W_WARP_INLINE int move(const int& word) const { return wavefront_read(word, source_lane); }
};

struct AnyLane {
    unsigned source_lane;
    W2W_WARP_INLINE int move(const int& word) const { return wavefront_read(word, warp_start() | source_lane % 32); }
};

template <Move Kind>
struct Pattern {
    unsigned amount;
    bool is_taken;
    W2W_WARP_INLINE int move(const int& word) const {
        const unsigned source = Kind == Move::by_xor      ? lane_id() ^ amount
                                : Kind == Move::setting   ? lane_id() | amount
                                : Kind == Move::clearing  ? lane_id() & ~amount
                                : Kind == Move::upwards   ? lane_id() + amount
                                : Kind == Move::downwards ? lane_id() - amount
                                                          : amount;
        if (is_fixed(amount)) {
            if (!is_interleaved()) return own_or(word, fixed_move<Kind>(word, amount));
            const unsigned flipped = hardware_lane_of(amount % 32);
            if (Kind == Move::by_xor && flipped < 32) return own_or(word, fixed_move<Kind>(word, flipped));
        }
        return AnyLane{is_taken ? source : lane_id()}.move(word);
    }
    W2W_WARP_INLINE int own_or(const int& word, const int& moved) const { return is_taken ? moved : word; }
};

// The value that a lane of the caller's warp passes. The lane is taken modulo 32.
template <typename Value>
W2W_WARP_INLINE Value read_lane(const Value& value, unsigned source_lane) {
    return detail::move_words<Value>(value, AnyLane{source_lane});
}

// The same for a lane that follows a pattern, which costs less. Unless `is_taken`, the caller keeps its own value.
template <Move Kind, typename Value>
W2W_WARP_INLINE Value read_by(const Value& value, unsigned amount, bool is_taken = true) {
    return detail::move_words<Value>(value, Pattern<Kind>{amount, is_taken});
}

}  // namespace detail

// The position of the `offset`th set bit of `mask`, counting from bit `base` upwards, or downwards if `offset` is
// negative. An offset of 0 asks for bit `base` itself. HIP's `__fns` is signed, so its "not found" passes `< 32`.
W2W_WARP_INLINE unsigned fns(unsigned mask, unsigned base, int offset) {
    if (base >= 32) return 0xffffffffu;
    if (offset == 0) return (mask >> base & 1) != 0 ? base : 0xffffffffu;
    const unsigned below = detail::count_lanes(mask & detail::lanes_below(offset > 0 ? base : base + 1));
    // A rank below zero wraps around, and is not found either.
    return detail::lane_of_rank(mask, below + static_cast<unsigned>(offset > 0 ? offset - 1 : offset));
}

}  // namespace w2w

}  // extern "C++"
#endif
