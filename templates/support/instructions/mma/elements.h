// The element types of tensor cores, as they are packed into registers.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/fields.h"
#include "../math/formats.h"

namespace w2w {
namespace mma {

// Each has its width in bits, and the value of an element whose bits are at the bottom of a word.

template <typename Format, int bits>
struct narrow_float {
    static constexpr int width = bits;
    static W2W_DEVICE_INLINE float value(uint32_t word) { return Format::decode(word & ((1u << bits) - 1)); }
};

template <bool is_signed, int bits>
struct integer {
    static constexpr int width = bits;
    static W2W_DEVICE_INLINE int value(uint32_t word) {
        return is_signed ? int(word << (32 - bits)) >> (32 - bits) : int(word & ((1u << bits) - 1));
    }
};

struct tf32 {
    static constexpr int width = 32;
    static W2W_DEVICE_INLINE float value(uint32_t word) { return detail::from_bits<float>(word & 0xffffe000); }
};

struct f64 {
    static constexpr int width = 64;
    static W2W_DEVICE_INLINE double value(uint64_t word) { return detail::from_bits<double>(word); }
};

using f16 = narrow_float<detail::half_format, 16>;
using bf16 = narrow_float<detail::bfloat16_format, 16>;
using e4m3 = narrow_float<detail::e4m3_format, 8>;
using e5m2 = narrow_float<detail::e5m2_format, 8>;
using s8 = integer<true, 8>;
using u8 = integer<false, 8>;
using s4 = integer<true, 4>;
using u4 = integer<false, 4>;
// Single bits, and what stands for their product.
struct b1_and : integer<false, 1> {};
struct b1_xor : integer<false, 1> {};

template <typename Element>
using word_of = detail::choose<Element::width == 64, uint64_t, uint32_t>;

template <typename Element>
using sum_of = decltype(Element::value(0));

template <typename Element>
constexpr int per_word = detail::width_of<word_of<Element>>() / Element::width;

// Integers wrap around, as on the tensor cores.
template <typename Sum>
W2W_DEVICE_INLINE Sum wrapping_sum(Sum sum, Sum more) {
    if constexpr (std::is_integral_v<Sum>)
        return static_cast<Sum>(static_cast<unsigned>(sum) + more);
    else
        return sum + more;
}

// Adds the products of the elements of two words.
template <typename A, typename B>
W2W_DEVICE_INLINE sum_of<A> dot(word_of<A> a, word_of<B> b, sum_of<A> sum) {
    if constexpr (A::width == 1) {
        return wrapping_sum(sum, __builtin_popcount(std::is_same_v<A, b1_xor> ? a ^ b : a & b));
    } else if constexpr (A::width == 8 && std::is_integral_v<sum_of<A>>) {
        using detail::choose;
        return detail::dot_fields<choose<std::is_same_v<A, s8>, int8_t, uint8_t>,
                                  choose<std::is_same_v<B, s8>, int8_t, uint8_t>>(a, b, sum);
    } else {
        for (int at = 0; at < per_word<A>; ++at)
            sum = wrapping_sum(sum, A::value(a >> at * A::width) * B::value(b >> at * B::width));
        return sum;
    }
}

}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
