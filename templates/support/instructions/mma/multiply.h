// The product of an m x k and a k x 8 matrix that a warp holds in NVIDIA's layout.
//
// Call lane 4g + t's words of A and B its fragments. Word j of B holds the (4j + t)th run of elements of column g. Word
// j of A holds that run of row g; where m is 16, word 2j holds it, and word 2j + 1 the same run of row g + 8. Result i
// is in row g + 8 * (i / 2) and column 2t + i % 2.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../warp/lanes.h"
#include "mfma.h"
#include "native.h"
#include "rdna_wmma.h"

namespace w2w {
namespace mma {

template <typename Sum>
W2W_DEVICE_INLINE Sum limited_sum(Sum sum, Sum more) {
    if constexpr (std::is_integral_v<Sum>)
        return detail::clamp_to<Sum>(int64_t{sum} + more);
    else
        return sum + more;
}

template <int count, typename Element>
W2W_DEVICE_INLINE vector_of<Element, count> gathered(const Element* elements) {
    vector_of<Element, count> all;
    for (int at = 0; at < count; ++at) all[at] = elements[at];
    return all;
}

template <int m, int k, typename A, typename B>
struct tile {
    static constexpr int halves = m / 8, runs = k / (4 * per_word<A>);
    static constexpr int a_words = halves * runs, b_words = runs, results = 2 * halves;
    using Word = word_of<A>;
    using Sum = sum_of<A>;

    // Each lane fetches its rows and columns. It needs no lane of the other warp, which may be anywhere.
    static W2W_DEVICE_INLINE void by_shuffles(Sum* sums, const Word* a, const Word* b) {
        const unsigned row_lanes = lane_id() & ~3u, column_lanes = lane_id() % 4 * 8;
#pragma nounroll
        for (int holder = 0; holder < 4; ++holder) {
#pragma unroll
            for (int step = 0; step < runs * results; ++step) {
                const int run = step / results, at = step % results;
                const Word from_a = detail::read_lane(a[run * halves + at / 2], row_lanes + holder);
                const Word from_b = detail::read_lane(b[run], column_lanes + at % 2 * 4 + holder);
                sums[at] = dot<A, B>(from_a, from_b, sums[at]);
            }
        }
    }

    // Calls `add` with the numbers of each tile's first sum, and with its operands.
    template <int a_tiles, int b_tiles, typename Add>
    static W2W_DEVICE_INLINE void for_each_tile(const Word* a, const Word* b, Add add) {
#pragma unroll
        for (int at = 0; at < a_tiles * b_tiles; ++at)
            add(at * results, a + at / b_tiles * a_words, b + at % b_tiles * b_words);
    }

#ifdef W2W_HAS_MFMA
    static constexpr bool fits_mfma = A::width > 1;
    using Wide = vector_of<Sum, 4>;

    static W2W_DEVICE_INLINE bool can_use_mfma() { return fits_mfma && mma::can_use_mfma(); }

    static W2W_DEVICE_INLINE void by_mfma(Wide* wide, const Word* a, const Word* b) {
        for (int half = 0; half < halves; ++half) add_on_mfma<runs, A, B>(wide[half], a + half, halves, b);
    }

    // A packed kernel moves each operand to where an interleaved one has it, and the sums back.
    static W2W_DEVICE_INLINE void by_moves(Sum* sums, const Word* a, const Word* b) {
        const auto moved = [](auto value, unsigned source) {
            return detail::move_words(value, detail::AnyOfWavefront{source});
        };
        const unsigned lane = detail::hardware_lane();
        Word rows[a_words], columns[b_words];
        for (int at = 0; at < a_words; ++at) rows[at] = moved(a[at], detail::lane_on(lane));
        for (int at = 0; at < b_words; ++at) columns[at] = moved(b[at], detail::lane_on(lane));
        Wide wide[halves] = {};
        by_mfma(wide, rows, columns);
        for (int at = 0; at < results; ++at) {
            const Sum product = wide_sum<Sum>{wide[at / 2][at % 2], wide[at / 2][at % 2 + 2]}.narrowed();
            sums[at] = wrapping_sum(sums[at], moved(product, detail::hardware_lane_of(lane)));
        }
    }

    // Few products ever come here, and inlined it would be most of each one's code.
    static __device__ __attribute__((noinline, cold)) vector_of<Sum, results> by_shuffles_apart(
        vector_of<Sum, results> given, vector_of<Word, a_words> a, vector_of<Word, b_words> b) {
        Sum sums[results];
        __builtin_memcpy(sums, &given, sizeof sums);
        Word rows[a_words], columns[b_words];
        __builtin_memcpy(rows, &a, sizeof rows);
        __builtin_memcpy(columns, &b, sizeof columns);
        by_shuffles(sums, rows, columns);
        return detail::bit_cast<decltype(given)>(sums);
    }

    template <int a_tiles, int b_tiles>
    static W2W_DEVICE_INLINE void multiply_on_mfma(Sum* sums, const Word* a, const Word* b) {
        const auto each = [&](auto add) W2W_INLINED { for_each_tile<a_tiles, b_tiles>(a, b, add); };
        const auto apart = [&]() W2W_INLINED {
            each([&](int first, const Word* rows, const Word* columns) W2W_INLINED {
                const auto found = by_shuffles_apart(gathered<results>(sums + first), gathered<a_words>(rows),
                                                     gathered<b_words>(columns));
                for (int at = 0; at < results; ++at) sums[first + at] = found[at];
            });
        };
        const auto together = [&](Wide* wide) W2W_INLINED {
            each([&](int first, auto... operands) W2W_INLINED { by_mfma(wide + first / 2, operands...); });
        };
        if (std::is_same_v<A, f64> && detail::runs_with<detail::spread_map>())
            apart();  // that form takes a warp's columns from the other warp's lanes too
        else if (detail::runs_with<detail::interleaved_kernel>())
            add_interleaved<a_tiles * b_tiles * results, 2>(sums, together, apart);
        else if (__builtin_expect(can_use_mfma(), true))
            each([&](int first, auto... operands) W2W_INLINED { by_moves(sums + first, operands...); });
        else
            apart();
    }
#elif defined(W2W_WMMA_GFX)
    static W2W_DEVICE_INLINE bool can_use_mfma() { return rdna::takes<A>; }  // WMMA stands for it
#else
    static W2W_DEVICE_INLINE bool can_use_mfma() { return false; }
#endif

    template <int a_tiles, int b_tiles>
    static W2W_DEVICE_INLINE void multiply(Sum* sums, const Word* a, const Word* b) {
#ifdef W2W_HAS_MFMA
        if constexpr (fits_mfma) return multiply_on_mfma<a_tiles, b_tiles>(sums, a, b);
#elif defined(W2W_WMMA_GFX)
        if constexpr (rdna::takes<A>) return rdna::add_products<halves, a_tiles, b_tiles, runs, A, B>(sums, a, b);
#endif
        for_each_tile<a_tiles, b_tiles>(
            a, b, [&](int first, auto... operands) W2W_INLINED { by_shuffles(sums + first, operands...); });
    }

    // Adds the products of each of `a_tiles` As with each of `b_tiles` Bs.
    template <int a_tiles = 1, int b_tiles = 1>
    static W2W_DEVICE_INLINE void add_products(Sum* sums, const Word* a, const Word* b, bool saturates = false) {
        constexpr int tiles = a_tiles * b_tiles;
        // A sum of integers is limited only at the end, so it then starts from zero.
        const bool is_limited = std::is_integral_v<Sum> && saturates;
        Sum totals[tiles * results];
        for (int at = 0; at < tiles * results; ++at) totals[at] = is_limited ? 0 : sums[at];
        multiply<a_tiles, b_tiles>(totals, a, b);
        for (int at = 0; at < tiles * results; ++at)
            sums[at] = is_limited ? limited_sum(sums[at], totals[at]) : totals[at];
    }
};

}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
