// Eight rows of the products of two interleaved warps, on MFMA.
//
// The instruction's left side is both warps' B, transposed, and its right side is those rows of both As. A lane of warp
// w then finds its two sums in elements 2w and 2w + 1 of the result. The other two pair one warp's A with the other's
// B.
#pragma once

#include "mfma_target.h"

#ifdef W2W_HAS_MFMA
extern "C++" {

#include "../warp/wavefront.h"
#include "native.h"

namespace w2w {
namespace mma {

// MFMA ignores which lanes are active, so it serves only when all that hold anything are here. It also needs a kernel
// that asks for the interleaved map to have it.
W2W_DEVICE_INLINE bool can_use_mfma() {
    using namespace detail;
    constexpr uint64_t first_warp = 0x3333333333333333;
    const uint64_t all = runs_with<spread_map>() && is_interleaved() ? first_warp : ~0ull;
    const bool has_its_map = runs_with<interleaved_kernel>() == is_interleaved();
    return runs_with<warps_in_step>() || __builtin_amdgcn_ballot_w64(has_its_map) == all;
}

// A value for an element that nobody reads. The optimiser cannot see through it until it has inlined and unrolled all,
// and may then put any value in its place. In between, it cancels `narrowed` against the next product's `widened`.
template <typename Sum>
W2W_DEVICE_INLINE Sum unread() {
    const size_t unknown_size = __builtin_object_size((const void*)__builtin_amdgcn_dispatch_ptr(), 0);
    return vector_of<Sum, 2>{3, 1}[unknown_size];
}

// One of a lane's sums, in the places that it has for either warp.
template <typename Sum>
struct wide_sum {
    Sum of_first, of_second;

    static W2W_DEVICE_INLINE bool is_second_warp() { return detail::lane_on(detail::hardware_lane()) >= 32; }

    static W2W_DEVICE_INLINE wide_sum widened(Sum sum) {
#ifdef __OPTIMIZE__
        const Sum other = unread<Sum>();
        return {is_second_warp() ? other : sum, is_second_warp() ? sum : other};
#else
        return {sum, sum};
#endif
    }

    W2W_DEVICE_INLINE Sum narrowed() const {
        const Sum first = of_first, second = of_second;
        return is_second_warp() ? second : first;
    }
};

// Each takes two words of both operands. A word that is not `present` is zero.
template <typename Kind, typename Word, typename Sums>
W2W_DEVICE_INLINE Sums mfma(vector_of<Word, 2> left, vector_of<Word, 2> right, int present, Sums sums) {
    using detail::bit_cast;
    if constexpr (std::is_same_v<Kind, f16>) {
        using Halves = vector_of<_Float16, 4>;
        return __builtin_amdgcn_mfma_f32_16x16x16f16(bit_cast<Halves>(left), bit_cast<Halves>(right), sums, 0, 0, 0);
    } else if constexpr (std::is_same_v<Kind, bf16>) {
        using Bits = vector_of<short, 4>;
        return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(bit_cast<Bits>(left), bit_cast<Bits>(right), sums, 0, 0, 0);
    } else if constexpr (std::is_same_v<Kind, tf32>) {
        const auto columns = bit_cast<vector_of<float, 2>>(left), rows = bit_cast<vector_of<float, 2>>(right);
#ifdef __gfx942__
        return __builtin_amdgcn_mfma_f32_16x16x8_xf32(columns, rows, sums, 0, 0, 0);
#else
        for (int at = 0; at < present; ++at)
            sums = __builtin_amdgcn_mfma_f32_16x16x4f32(columns[at], rows[at], sums, 0, 0, 0);
        return sums;
#endif
    } else if constexpr (std::is_same_v<Kind, f64>) {
        // This form deals the rows of its result to the lanes in turn, so the left side's are dealt likewise.
        const unsigned lane = detail::hardware_lane(), source = 4 * ((lane & 48) | lane % 4 * 4 | lane % 16 / 4);
        for (int at = 0; at < present; ++at) {
            const vector_of<int, 2> column = {__builtin_amdgcn_ds_bpermute(source, left[at]),
                                              __builtin_amdgcn_ds_bpermute(source, left[at] >> 32)};
            const Word row = right[at];
            sums = __builtin_amdgcn_mfma_f64_16x16x4f64(bit_cast<double>(column), f64::value(row), sums, 0, 0, 0);
        }
        return sums;
    } else {
        return __builtin_amdgcn_mfma_i32_16x16x32_i8(bit_cast<long>(left), bit_cast<long>(right), sums, 0, 0, 0);
    }
}

// The form for 32 x 32 sums.
template <typename Kind, typename Sums>
W2W_DEVICE_INLINE Sums square_mfma(vector_of<uint32_t, 2> left, vector_of<uint32_t, 2> right, Sums sums) {
    using detail::bit_cast;
    if constexpr (std::is_same_v<Kind, f16>) {
        using Halves = vector_of<_Float16, 4>;
        return __builtin_amdgcn_mfma_f32_32x32x8f16(bit_cast<Halves>(left), bit_cast<Halves>(right), sums, 0, 0, 0);
    } else if constexpr (std::is_same_v<Kind, bf16>) {
        using Bits = vector_of<short, 4>;
        return __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(bit_cast<Bits>(left), bit_cast<Bits>(right), sums, 0, 0, 0);
    } else {
        return __builtin_amdgcn_mfma_i32_32x32x16_i8(bit_cast<long>(left), bit_cast<long>(right), sums, 0, 0, 0);
    }
}

// MFMA's bytes are signed, so an unsigned one is minus the sum of two terms, which are its halves negated.
template <typename Element>
struct signed_terms {
    static constexpr int count = 1 + std::is_same_v<Element, u8>;

    static W2W_DEVICE_INLINE word_of<Element> term(word_of<Element> word, int which) {
        if (count == 1) return word;
        const uint32_t lesser = word >> 1 & 0x7f7f7f7f;
        return (0x80808080 - (which ? word - lesser : lesser)) ^ 0x80808080;
    }
};

// Adds the products of `runs` words of each operand. A's lie `a_stride` apart.
template <int runs, typename A, typename B, typename Sums, typename Word>
W2W_DEVICE_INLINE void add_on_mfma(Sums& wide, const Word* a, int a_stride, const Word* b) {
    constexpr int parts = native<A>::parts, a_terms = signed_terms<A>::count, b_terms = signed_terms<B>::count;
    constexpr int words = runs * parts * a_terms * b_terms;
    const auto negate_if_mixed = [&] {
        if constexpr (a_terms != b_terms) wide = Sums(-vector_of<unsigned, 4>(wide));
    };
    negate_if_mixed();
#pragma unroll
    for (int start = 0; start < words; start += 2) {
        const int present = start + 1 < words ? 2 : 1;
        vector_of<Word, 2> left = {}, right = {};
#pragma unroll
        for (int at = 0; at < present; ++at) {
            const int part = (start + at) % parts, run = (start + at) / parts % runs,
                      term = (start + at) / parts / runs;
            left[at] = signed_terms<B>::term(native<B>::part(b[run], part), term % b_terms);
            right[at] = signed_terms<A>::term(native<A>::part(a[run * a_stride], part), term / b_terms);
        }
        wide = mfma<typename native<A>::Kind, Word>(left, right, present, wide);
    }
    negate_if_mixed();
}

// Adds to a lane's `count` sums in an interleaved kernel. `on_mfma` takes them in vectors that hold `per_vector` each.
// They are wide where the two ways meet, so that they stay so from one product to the next.
template <int count, int per_vector, typename Sum, typename OnMfma, typename ByShuffles>
W2W_DEVICE_INLINE void add_interleaved(Sum* sums, OnMfma on_mfma, ByShuffles by_shuffles) {
    vector_of<Sum, 2 * per_vector> wide[count / per_vector];
    const auto place = [](int at) { return at % per_vector / 2 * 4 + at % 2; };
    const auto widen = [&]() W2W_INLINED {
#pragma unroll
        for (int at = 0; at < count; ++at) {
            const auto sum = wide_sum<Sum>::widened(sums[at]);
            wide[at / per_vector][place(at)] = sum.of_first, wide[at / per_vector][place(at) + 2] = sum.of_second;
        }
    };
    const auto narrow = [&]() W2W_INLINED {
#pragma unroll
        for (int at = 0; at < count; ++at)
            sums[at] = wide_sum<Sum>{wide[at / per_vector][place(at)], wide[at / per_vector][place(at) + 2]}.narrowed();
    };
    widen();
    // Two branches with no `else` take fewer instructions than one with.
    if (__builtin_expect(!can_use_mfma(), false)) narrow(), by_shuffles(), widen();
    if (__builtin_expect(can_use_mfma(), true)) on_mfma(wide);
    narrow();
}

}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
