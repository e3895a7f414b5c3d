// Floating-point operations as gfx942 defines them, for half, float and double alike.
#pragma once

#include "isa/opcode.h"

namespace emulator {

template <class T>
struct Format {
    static constexpr int mantissa_bits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
    static constexpr int exponent_bits = sizeof(T) * 8 - 1 - mantissa_bits;
    static constexpr int bias = low_bits(exponent_bits - 1);
    static constexpr Unsigned<T> sign = u64{1} << (sizeof(T) * 8 - 1);
    static constexpr Unsigned<T> infinity = low_bits(exponent_bits) << mantissa_bits;
    static constexpr Unsigned<T> quiet = u64{1} << (mantissa_bits - 1);
};

// The type in which the C library computes for T.
template <class T>
using Computed = std::conditional_t<std::is_same_v<T, half>, float, T>;

template <class T>
Unsigned<T> magnitude_bits(T x) {
    return to_bits(x) & ~Format<T>::sign;
}

template <class T>
int biased_exponent(T x) {
    return magnitude_bits(x) >> Format<T>::mantissa_bits;
}

template <class T>
bool is_negative(T x) {
    return to_bits(x) & Format<T>::sign;
}

template <class T>
bool is_nan(T x) {
    return magnitude_bits(x) > Format<T>::infinity;
}

template <class T>
bool is_infinite(T x) {
    return magnitude_bits(x) == Format<T>::infinity;
}

template <class T>
bool is_finite(T x) {
    return magnitude_bits(x) < Format<T>::infinity;
}

template <class T>
bool is_signalling(T x) {
    return is_nan(x) && !(to_bits(x) & Format<T>::quiet);
}

template <class T>
T quieted(T x) {
    return from_bits<T>(to_bits(x) | Format<T>::quiet);
}

template <class T>
T with_sign(T x, bool negative) {
    return from_bits<T>(magnitude_bits(x) | (negative ? Format<T>::sign : 0));
}

template <class T>
T flushed(T x) {
    return from_bits<T>(to_bits(x) & (biased_exponent(x) ? ~u64{0} : Format<T>::sign));
}

// A quiet NaN loses to a number, and the first of two loses to the second. -0 is below +0.
template <class T>
[[gnu::always_inline]] inline T minimum(T a, T b) {
    if (is_signalling(a) || is_signalling(b)) return quieted(is_signalling(a) ? a : b);
    return (is_nan(b) && !is_nan(a)) || a < b || (a == b && is_negative(a)) ? a : b;
}

template <class T>
[[gnu::always_inline]] inline T maximum(T a, T b) {
    if (is_signalling(a) || is_signalling(b)) return quieted(is_signalling(a) ? a : b);
    return (is_nan(b) && !is_nan(a)) || a > b || (a == b && is_negative(b)) ? a : b;
}

// Rounds once, in the current mode. The float in between is rounded to odd, which a second rounding cannot disturb.
inline half to_half(double x) {
    float near = x;
    u32 bits = to_bits(near);
    if (near != x && is_finite(near)) bits = (bits - (std::abs(near) > std::abs(x))) | 1;
    return half(from_bits<float>(bits));
}

// Likewise, with no double: the product is exact in a float, and Knuth's two-sum finds what the sum lost.
[[gnu::always_inline]] inline half fused_multiply_add(half a, half b, half c) {
    float product = float(a) * float(b), sum = product + float(c), from_c = sum - product;
    float lost = (product - (sum - from_c)) + (float(c) - from_c);
    u32 bits = to_bits(sum);
    if (lost < 0 || lost > 0) bits = (bits - (is_negative(lost) != is_negative(sum))) | 1;
    return half(from_bits<float>(bits));
}

inline float fused_multiply_add(float a, float b, float c) { return std::fma(a, b, c); }
inline double fused_multiply_add(double a, double b, double c) { return std::fma(a, b, c); }

inline float from_bfloat(u16 bits) { return from_bits<float>(u32{bits} << 16); }

inline u16 to_bfloat(float x) {
    u32 bits = to_bits(x);
    return (is_nan(x) ? to_bits(quieted(x)) : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

template <class T>
u32 pack(T low, T high) {
    return to_bits(low) | u32{to_bits(high)} << 16;
}

}  // namespace emulator
