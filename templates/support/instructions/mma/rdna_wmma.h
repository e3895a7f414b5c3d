// A 16 x 16 block of one warp's product, on the WMMA of RDNA 3 and 4. A wavefront there is one warp, and CUDA requires
// all of its lanes at a product, so nothing tests which are active.
//
// Each side of the instruction has 16 lines, and a fragment has its lines in sets of eight. The left side is two sets
// of B's columns and the right side two of A's rows, which brings the results nearest to the lanes that want them.
// Lanes i and i + 16 hold line i: each the whole of it on gfx11, and half on gfx12. Both sides have k in the same
// order, which is all that matters of it.
#pragma once

// These builtins are for 32 lanes only.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(W2W_NO_MFMA)
#if defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32)
#define W2W_WMMA_GFX 11
#elif (defined(__gfx1200__) || defined(__gfx1201__) || defined(__gfx12_generic__)) && \
    __has_builtin(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12)
#define W2W_WMMA_GFX 12
#endif
#endif

#ifdef W2W_WMMA_GFX
extern "C++" {

#include "../warp/lanes.h"
#include "native.h"

namespace w2w {
namespace mma {
namespace rdna {

constexpr bool is_gfx11 = W2W_WMMA_GFX == 11;

// gfx11 negates a term of a sum by inverting its bits, so even small whole numbers add up inexactly. It also flushes
// subnormal bfloat16s and sums.
#ifdef W2W_INEXACT_WMMA
constexpr bool takes_floats = true;
#else
constexpr bool takes_floats = !is_gfx11;
#endif

template <typename Element>
constexpr bool takes =
    Element::width > 1 && Element::width <= 16 && (takes_floats || std::is_integral_v<sum_of<Element>>);

// An element as the instruction reads it. Only gfx12 has FP8, and its formats are NVIDIA's.
template <typename Element>
constexpr bool is_widened = is_gfx11 && (std::is_same_v<Element, e4m3> || std::is_same_v<Element, e5m2>);

template <typename Element>
using kind_of = detail::choose<is_widened<Element>, f16, Element>;

template <typename Kind>
constexpr int side_words = is_gfx11 ? Kind::width / 2 : (Kind::width == 16 ? 4 : 2);

template <typename Kind>
using side = vector_of<int, side_words<Kind>>;

template <typename Kind>
constexpr bool has_sign = std::is_same_v<Kind, s8> || std::is_same_v<Kind, s4>;

template <typename Left, typename Right, typename Sums>
W2W_DEVICE_INLINE Sums instruction(side<Left> left, side<Right> right, Sums sums) {
    using detail::bit_cast;
    using Halves = vector_of<_Float16, 2 * side_words<Left>>;
    using Bits = vector_of<short, 2 * side_words<Left>>;
#if W2W_WMMA_GFX == 11
    if constexpr (std::is_same_v<Left, f16>)
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bit_cast<Halves>(left), bit_cast<Halves>(right), sums);
    else if constexpr (std::is_same_v<Left, bf16>)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bit_cast<Bits>(left), bit_cast<Bits>(right), sums);
    else if constexpr (Left::width == 8)
        return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(has_sign<Left>, left, has_sign<Right>, right, sums, false);
    else
        return __builtin_amdgcn_wmma_i32_16x16x16_iu4_w32(has_sign<Left>, left, has_sign<Right>, right, sums, false);
#else
    if constexpr (std::is_same_v<Left, f16>)
        return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(bit_cast<Halves>(left), bit_cast<Halves>(right), sums);
    else if constexpr (std::is_same_v<Left, bf16>)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(bit_cast<Bits>(left), bit_cast<Bits>(right), sums);
    else if constexpr (std::is_same_v<Left, e4m3> && std::is_same_v<Right, e4m3>)
        return __builtin_amdgcn_wmma_f32_16x16x16_fp8_fp8_w32_gfx12(left, right, sums);
    else if constexpr (std::is_same_v<Left, e4m3>)
        return __builtin_amdgcn_wmma_f32_16x16x16_fp8_bf8_w32_gfx12(left, right, sums);
    else if constexpr (std::is_same_v<Right, e4m3>)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf8_fp8_w32_gfx12(left, right, sums);
    else if constexpr (std::is_same_v<Left, e5m2>)
        return __builtin_amdgcn_wmma_f32_16x16x16_bf8_bf8_w32_gfx12(left, right, sums);
    else if constexpr (Left::width == 8)
        return __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(has_sign<Left>, left, has_sign<Right>, right, sums,
                                                                false);
    else
        return __builtin_amdgcn_wmma_i32_16x16x32_iu4_w32_gfx12(has_sign<Left>, left, has_sign<Right>, right, sums,
                                                                false);
#endif
}

// Two lanes have a pair of values each, and two lanes want one value from each of them: one the firsts, the other the
// seconds. If the second of each two handles them in the opposite order, that takes two moves and not four.
struct crossing {
    bool is_second_sender, is_second_reader;
    unsigned senders[2];

    template <typename Value>
    W2W_DEVICE_INLINE vector_of<Value, 2> operator()(Value first, Value second) const {
        const unsigned one = senders[0], other = senders[1];
        const Value early = detail::read_lane(is_second_sender ? second : first, is_second_reader ? other : one);
        const Value late = detail::read_lane(is_second_sender ? first : second, is_second_reader ? one : other);
        return {is_second_reader ? late : early, is_second_reader ? early : late};
    }
};

// This lane's share of one line.
template <typename Element, int runs>
struct line {
    using Kind = kind_of<Element>;
    static constexpr int holders = is_gfx11 ? 4 : 2, parts = 1 + is_widened<Element>;
    static constexpr int steps = (runs * holders * parts + side_words<Kind> - 1) / side_words<Kind>;
    side<Kind> sides[steps] = {};

    // Line `number` of set `set`. A fragment's words lie `run_stride` apart, and its second set `set_stride` further.
    template <int sets, int run_stride, int set_stride>
    W2W_DEVICE_INLINE void fetch(const uint32_t* words, unsigned set, unsigned number) {
#pragma unroll
        for (int at = 0; at < runs * holders; at += 2) {
            const uint32_t* own = words + at / holders * run_stride;
            const unsigned holder = 4 * number + (is_gfx11 ? at % holders : lane_id() / 16 * 2);
            vector_of<uint32_t, 2> two;
            if constexpr (sets == 2)
                two = crossing{lane_id() % 2 == 1, set == 1, {holder, holder + 1}}(own[0], own[set_stride]);
            else
                two = {detail::read_lane(own[0], holder), detail::read_lane(own[0], holder + 1)};
#pragma unroll
            for (int each = 0; each < 2 * parts; ++each) {
                const int place = at * parts + each;
                const uint32_t word = two[each / parts];
                sides[place / side_words<Kind>][place % side_words<Kind>] =
                    is_widened<Element> ? native<Element>::part(word, each % parts) : word;
            }
        }
    }
};

// Adds the products of one A, of `halves` sets of rows, with one or two Bs. See multiply.h for their layouts.
template <int halves, int b_tiles, int runs, typename A, typename B>
W2W_DEVICE_INLINE void add_block(sum_of<A>* sums, const uint32_t* a, const uint32_t* b) {
    const unsigned lane = lane_id(), own_line = lane % 16;
    // The left side's line i gives one element of the result, in one half of the lanes. Half h gets columns 4h to
    // 4h + 3 of each B.
    const unsigned element = is_gfx11 ? own_line / 2 : own_line % 8, half = is_gfx11 ? own_line % 2 : own_line / 8;
    line<B, runs> left;
    line<A, runs> right;
    left.template fetch<b_tiles, 1, runs>(b, element / 4, 4 * half + element % 4);
    right.template fetch<halves, halves, 1>(a, own_line / 8, own_line % 8);

    // Left alone, the scheduler starts so many products at once that their results spill.
    constexpr int scalars_and_memory = 0x74;  // may still cross
    __builtin_amdgcn_sched_barrier(scalars_and_memory);

    // From zero, since the sums would have to move there as well as back.
    vector_of<sum_of<A>, 8> products = {};
#pragma unroll
    for (int step = 0; step < left.steps; ++step)
        products = instruction<kind_of<B>, kind_of<A>>(left.sides[step], right.sides[step], products);

    const unsigned sender = lane % 4 / 2 * 16 + lane / 4;
    const crossing back{own_line >= 8, lane % 2 == 1, {sender, sender + 8}};
#pragma unroll
    for (int at = 0; at < 2 * b_tiles; ++at) {
        const int tile = at / 2, column = at % 2;
        const sum_of<A> first = products[4 * tile + column], second = products[4 * tile + column + 2];
        sum_of<A>* const own = sums + 2 * halves * tile + column;
        if constexpr (halves == 2) {
            const auto rows = back(first, second);
            own[0] = wrapping_sum(own[0], rows[0]), own[2] = wrapping_sum(own[2], rows[1]);
        } else {  // both senders have the one set of rows
            own[0] = wrapping_sum(own[0], detail::read_lane(own_line >= 8 ? second : first, sender + lane % 2 * 8));
        }
    }
}

template <int halves, int a_tiles, int b_tiles, int runs, typename A, typename B>
W2W_DEVICE_INLINE void add_products(sum_of<A>* sums, const uint32_t* a, const uint32_t* b) {
    constexpr int together = b_tiles % 2 ? 1 : 2;
#pragma unroll
    for (int at = 0; at < a_tiles * b_tiles; at += together)
        add_block<halves, together, runs, A, B>(sums + at * 2 * halves, a + at / b_tiles * halves * runs,
                                                b + at % b_tiles * runs);
}

}  // namespace rdna
}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
