// The video instructions: arithmetic on selected bytes and halves of words.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "comparisons.h"
#include "integers.h"

namespace w2w {
namespace ptx {
namespace video {

enum operation { none, add, sub, avrg, absdiff, least, greatest, shl, shr, set };

// Fields of a word. For a scalar instruction, `picks` is the field's number. For a SIMD source, each hexadecimal digit
// is one. For a SIMD destination, each digit is a field to write.
struct fields {
    int width = 32;
    unsigned picks = 0, count = 1;
};

template <typename Type>
W2W_DEVICE_INLINE int64_t field(uint64_t words, int width, unsigned index) {
    const uint64_t at_top = words << (64 - width * (index + 1));
    return std::is_signed_v<Type> ? int64_t(at_top) >> (64 - width) : int64_t(at_top >> (64 - width));
}

template <operation which, unsigned flags = 0>
W2W_DEVICE_INLINE int64_t apply(int64_t a, int64_t b) {
    const unsigned count = flags & clamp ? detail::smaller<uint64_t>(b, 32) : b & 31;
    switch (which) {
        case none:
            return a;
        case add:
            return a + b;
        case sub:
            return a - b;
        case avrg:
            return detail::average(a, b);
        case absdiff:
            return a < b ? b - a : a - b;
        case least:
            return detail::smaller(a, b);
        case greatest:
            return detail::larger(a, b);
        case shl:
            return int64_t(uint64_t(a) << count << 30) >> 30;  // the intermediate has 34 bits
        case shr:
            return a >> count;
        case set:
            return holds<flags>(a, b);
    }
}

template <typename Type, unsigned flags>
W2W_DEVICE_INLINE int64_t saturated(int64_t value, int width) {
    const int64_t span = (int64_t{1} << width) - 1, highest = span >> std::is_signed_v<Type>;
    return flags & sat ? detail::larger(highest - span, detail::smaller(value, highest)) : value;
}

W2W_DEVICE_INLINE uint32_t merged(uint32_t word, int64_t value, int width, unsigned index) {
    const uint32_t mask = ((uint64_t{1} << width) - 1) << width * index;
    return (word & ~mask) | (uint32_t(value) << width * index & mask);
}

template <operation which, operation then, typename D, typename A, typename B, unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t scalar(fields to, in<uint32_t> a, fields of_a, in<uint32_t> b, fields of_b, in<D> c = 0) {
    const int64_t result =
        apply<which, flags>(field<A>(a.value, of_a.width, of_a.picks), field<B>(b.value, of_b.width, of_b.picks));
    return merged(c.value, apply<then>(saturated<D, flags>(result, to.width), c.value), to.width, to.picks);
}

// The fields of `b` are numbered on from those of `a`.
template <operation which, operation then, int count, typename D, typename A, typename B, unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t simd(fields to, in<uint32_t> a, fields of_a, in<uint32_t> b, fields of_b, in<uint32_t> c) {
    constexpr int width = 32 / count;
    constexpr unsigned in_order = count == 2 ? 0x10 : 0x3210;
    if (to.width == 32) to = {width, in_order, count};
    if (of_a.width == 32) of_a.picks = in_order;
    if (of_b.width == 32) of_b.picks = in_order + 0x1111 * count;
    const uint64_t words = pack<uint64_t>(a.value, b.value);
    for (unsigned each = 0; each < to.count; ++each) {
        const unsigned at = to.picks >> 4 * each & 15;
        const int64_t left = field<A>(words, width, of_a.picks >> 4 * at & 15),
                      right = field<B>(words, width, of_b.picks >> 4 * at & 15);
        const int64_t result = saturated<D, flags>(apply<which, flags>(left, right), width);
        c.value = then == add ? c.value + result : merged(c.value, result, width, at);
    }
    return c.value;
}

// The result is signed if a factor is, or if anything is negated.
template <typename A, typename B, int shift, bool plus_one, unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t mad(int product_sign, in<uint32_t> a, fields of_a, in<uint32_t> b, fields of_b, int c_sign,
                               in<uint32_t> c) {
    const bool is_signed = std::is_signed_v<A> || std::is_signed_v<B> || product_sign < 0 || c_sign < 0;
    const __int128 product =
        __int128{field<A>(a.value, of_a.width, of_a.picks)} * field<B>(b.value, of_b.width, of_b.picks);
    const int64_t addend = is_signed ? int64_t{int32_t(c.value)} : c.value;
    const __int128 result = (product_sign * product + c_sign * addend + plus_one) >> shift;
    return is_signed ? fitted<int32_t, flags>(result) : fitted<uint32_t, flags>(result);
}

}  // namespace video
}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
