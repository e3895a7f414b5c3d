// `mma.sync`.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../mma/multiply.h"
#include "floats.h"

namespace w2w {
namespace ptx {

// A lane's accumulators. Halves come two to a register.
template <typename Type, int count>
struct accumulators {
    static constexpr bool are_paired = std::is_same_v<Type, f16>;
    using Register = detail::choose<are_paired, f16x2, Type>;
    using Operand = in_braces<Register, count / (1 + are_paired)>;

    static W2W_DEVICE_INLINE auto read(const Operand& operand, int at) {
        if constexpr (are_paired)
            return value_of<0>(at % 2 ? operand.at[at / 2].high : operand.at[at / 2].low);
        else
            return operand.at[at];
    }

    template <typename Sum>
    static W2W_DEVICE_INLINE auto written(const Sum* sums) {
        several<Type, count> values;
        for (int at = 0; at < count; ++at) values.at[at] = result_of<Type, 0>(sums[at]);
        return detail::bit_cast<several<Register, count / (1 + are_paired)>>(values);
    }
};

template <int m, int k, typename D, typename A, typename B, typename C, unsigned flags = 0,
          typename Tile = mma::tile<m, k, A, B>>
W2W_DEVICE_INLINE auto mma_sync(in_braces<typename Tile::Word, Tile::a_words> a,
                                in_braces<typename Tile::Word, Tile::b_words> b,
                                typename accumulators<C, Tile::results>::Operand c) {
    several<typename Tile::Sum, Tile::results> sums;
    for (int at = 0; at < Tile::results; ++at) sums.at[at] = accumulators<C, Tile::results>::read(c, at);
    Tile::add_products(sums.at, a.at, b.at, flags & satfinite);
    if constexpr (std::is_integral_v<D>)
        return sums;
    else
        return accumulators<D, Tile::results>::written(sums.at);
}

enum layout { row, col };

// Volta's form: four 8x8x4 products, each in lanes 4p to 4p + 3 for its first four rows, and 16 lanes on for the rest.
template <layout a_layout, layout b_layout, typename D, typename C>
W2W_DEVICE_INLINE auto mma_quads(in_braces<uint32_t, 2> a, in_braces<uint32_t, 2> b,
                                 typename accumulators<C, 8>::Operand c) {
    static_assert(std::is_same_v<D, C>, "their layouts differ");
    const unsigned lane = lane_id();
    // Of row or column `line`. Where a lane's elements run along k, a lane has one line; otherwise it has one k.
    const auto element = [&](const several<uint32_t, 2>& words, bool runs_along_k, unsigned line, unsigned k) {
        const unsigned source = (lane & 12) + line / 4 * 16 + (runs_along_k ? line % 4 : k);
        const uint64_t all = detail::read_lane(detail::bit_cast<uint64_t>(words), source);
        return mma::f16::value(all >> 16 * (runs_along_k ? k : line % 4));
    };
    float sums[8];
#pragma unroll
    for (unsigned at = 0; at < 8; ++at) {
        constexpr bool is_half = std::is_same_v<D, f16>;
        const unsigned own_row = lane / 16 * 4 + (is_half ? lane % 4 : (lane & 1) + (at & 2));
        const unsigned column = is_half ? at : (at & 5) + (lane & 2);
        sums[at] = accumulators<C, 8>::read(c, at);
#pragma unroll
        for (unsigned k = 0; k < 4; ++k)
            sums[at] += element(a, a_layout == row, own_row, k) * element(b, b_layout == col, column, k);
    }
    return accumulators<D, 8>::written(sums);
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
