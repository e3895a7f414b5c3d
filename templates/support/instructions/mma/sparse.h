// The product of a 16 x k matrix that is half zeros and a dense k x 8 one, in NVIDIA's layout.
//
// A is stored as a dense 16 x k/2 tile would be, so each of its words has what is left of two words of its row. They
// are chosen in units, of 16 bits or, for narrower elements, of 8: a chunk of four units keeps two, and two bits of
// metadata give the place of each. A tf32 is two units, and two 4-bit elements are one.
//
// Each four lanes' metadata is one string of bits, in the order of A's words, then of lanes, then of units. It lies in
// as many of those lanes as it fills, and the selector says in which.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "multiply.h"

namespace w2w {
namespace mma {

template <int k, typename A, typename B>
struct sparse_tile {
    using Stored = tile<16, k / 2, A, B>;
    using Sum = typename Stored::Sum;
    static constexpr int a_words = Stored::a_words, b_words = 2 * Stored::b_words;
    static constexpr unsigned unit_bits = A::width >= 16 ? 16 : 8, units = 32 / unit_bits, place_bits = 2 * units;

    // The places of the units in one word of A, of one of this lane's four.
    static W2W_DEVICE_INLINE uint32_t places_of(int word, unsigned holder, uint32_t metadata, unsigned selector) {
        const unsigned first_lane = (lane_id() & ~3u) + selector * (a_words * 4 * place_bits / 32);
        const unsigned first_bit = word * 4 * place_bits;
        return detail::read_lane(metadata, first_lane + first_bit / 32) >> (first_bit % 32 + holder * place_bits);
    }

    // Where a unit of a stored word belongs, in the two dense words.
    static W2W_DEVICE_INLINE unsigned dense_bit(uint32_t places, unsigned unit) {
        return (unit / 2 * 4 + (places >> 2 * unit & 3)) * unit_bits;
    }

    static W2W_DEVICE_INLINE uint32_t unit_at(uint64_t words, unsigned bit) {
        return words >> bit & ((1u << unit_bits) - 1);
    }

    // As the hardware does it: B's elements are chosen to match A's.
    static W2W_DEVICE_INLINE void by_choosing(Sum* sums, const uint32_t* a, const uint32_t* b, uint32_t metadata,
                                              unsigned selector) {
#pragma unroll
        for (int word = 0; word < a_words; ++word) {
#pragma unroll
            for (int holder = 0; holder < 4; ++holder) {
                const uint32_t from_a = detail::read_lane(a[word], (lane_id() & ~3u) + holder);
                const uint32_t places = places_of(word, holder, metadata, selector), own = b[(word & ~1) + holder / 2];
#pragma unroll
                for (int column = 0; column < 2; ++column) {
                    const unsigned source = lane_id() % 4 * 8 + column * 4 + holder % 2 * 2;
                    const uint64_t dense = detail::read_lane(own, source) | uint64_t{detail::read_lane(own, source + 1)}
                                                                                << 32;
                    uint32_t chosen = 0;
                    for (unsigned unit = 0; unit < units; ++unit)
                        chosen |= unit_at(dense, dense_bit(places, unit)) << unit * unit_bits;
                    sums[word % 2 * 2 + column] = dot<A, B>(from_a, chosen, sums[word % 2 * 2 + column]);
                }
            }
        }
    }

    // A gets its zeros back, for two dense products.
    static W2W_DEVICE_INLINE void by_expanding(Sum* sums, const uint32_t* a, const uint32_t* b, uint32_t metadata,
                                               unsigned selector) {
        uint32_t dense[2 * a_words];
#pragma unroll
        for (int at = 0; at < 2 * a_words; ++at) {
            const int word = at / 4 * 2 + at % 2;
            const unsigned holder = (at & 2) + lane_id() % 4 / 2;
            const uint32_t stored = detail::read_lane(a[word], (lane_id() & ~3u) + holder);
            const uint32_t places = places_of(word, holder, metadata, selector);
            uint64_t both = 0;
            for (unsigned unit = 0; unit < units; ++unit)
                both |= uint64_t{unit_at(stored, unit * unit_bits)} << dense_bit(places, unit);
            dense[at] = both >> lane_id() % 2 * 32;
        }
        Stored::add_products(sums, dense, b);
        Stored::add_products(sums, dense + a_words, b + b_words / 2);
    }

    // A zero that is put back would make a NaN of an infinity in B, which the hardware never reads.
    static W2W_DEVICE_INLINE bool can_expand(const uint32_t* b) {
        if (!Stored::can_use_mfma()) return false;
        bool is_finite = true;
        if constexpr (!std::is_integral_v<Sum>)
            for (int at = 0; at < per_word<B> * b_words; ++at)
                is_finite &= __builtin_isfinite(B::value(b[at / per_word<B>] >> at % per_word<B> * B::width));
        return !__any(!is_finite);
    }

    static W2W_DEVICE_INLINE void add_products(Sum* sums, const uint32_t* a, const uint32_t* b, uint32_t metadata,
                                               unsigned selector, bool saturates) {
        const bool is_limited = std::is_integral_v<Sum> && saturates;
        Sum totals[4];
        for (int at = 0; at < 4; ++at) totals[at] = is_limited ? 0 : sums[at];
        if (__builtin_expect(can_expand(b), true))
            by_expanding(totals, a, b, metadata, selector);
        else
            by_choosing(totals, a, b, metadata, selector);
        for (int at = 0; at < 4; ++at) sums[at] = is_limited ? limited_sum(sums[at], totals[at]) : totals[at];
    }
};

}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
