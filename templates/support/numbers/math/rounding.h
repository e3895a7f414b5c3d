// Arithmetic in IEEE's four rounding modes, for float and double.
//
// The compiler may move operations across a change of the hardware's mode. So each is computed to the nearest value,
// and then moved by one step if its exact error lies on the wrong side.
#pragma once

#include "../saturate.h"
#include "bits.h"

extern "C++" {
namespace w2w {

enum class rounding { nearest, zero, down, up };

namespace detail {

#define W2W_REAL_FUNCTIONS(Real, suffix)                                                                         \
    W2W_INLINE Real fused(Real a, Real b, Real c) { return __builtin_fma##suffix(a, b, c); }                     \
    W2W_INLINE Real scaled(Real value, int exponent) { return __builtin_ldexp##suffix(value, exponent); }        \
    W2W_INLINE Real fraction_of(Real value, int& exponent) { return __builtin_frexp##suffix(value, &exponent); } \
    W2W_INLINE Real magnitude(Real value) { return __builtin_fabs##suffix(value); }                              \
    W2W_INLINE Real least(Real a, Real b) { return __builtin_fmin##suffix(a, b); }                               \
    W2W_INLINE Real greatest(Real a, Real b) { return __builtin_fmax##suffix(a, b); }                            \
    W2W_INLINE Real whole(Real value, rounding mode) {                                                           \
        return mode == rounding::nearest ? __builtin_rint##suffix(value)                                         \
               : mode == rounding::zero  ? __builtin_trunc##suffix(value)                                        \
               : mode == rounding::down  ? __builtin_floor##suffix(value)                                        \
                                         : __builtin_ceil##suffix(value);                                        \
    }
W2W_REAL_FUNCTIONS(float, f)
W2W_REAL_FUNCTIONS(double, )
#undef W2W_REAL_FUNCTIONS

template <typename Real>
W2W_INLINE bool is_finite(Real value) {
    return __builtin_isfinite(value);
}

template <typename Real>
W2W_INLINE bool is_negative(Real value) {
    return to_bits(value) >> (width_of<Real>() - 1);
}

// `error` has the sign of the exact result minus `nearest`.
template <typename Real, typename Error>
W2W_INLINE Real nudged(Real nearest, Error error, rounding mode) {
    const bool wants_more = mode == rounding::up || (mode == rounding::zero && is_negative(nearest));
    if (mode == rounding::nearest || !(wants_more ? error > 0 : error < 0)) return nearest;
    return from_bits<Real>(wants_more == is_negative(nearest) ? to_bits(nearest) - 1 : to_bits(nearest) + 1);
}

// What rounding took from `sum = a + b`.
template <typename Real>
W2W_INLINE Real error_of_sum(Real a, Real b, Real sum) {
    W2W_UNFUSED
    return magnitude(a) >= magnitude(b) ? b - (sum - a) : a - (sum - b);
}

// The sign of a * b + c - rounded. Scaling brings the product near 1, where nothing underflows.
template <typename Real>
W2W_INLINE Real error_of_fma(Real a, Real b, Real c, Real rounded) {
    W2W_UNFUSED
    if (!is_finite(a) || !is_finite(b) || !is_finite(c) || a == 0 || b == 0) return 0;
    if (!is_finite(rounded)) return -rounded;
    int a_exponent, b_exponent, c_exponent;
    a = fraction_of(a, a_exponent);
    b = fraction_of(b, b_exponent);
    c = fraction_of(c, c_exponent);
    constexpr int far = 2 * std::numeric_limits<Real>::digits + 8;
    const int scale = a_exponent + b_exponent;
    if (c != 0 && c_exponent - scale > far) return a * b;
    // Each term is added to those before it without loss. The last part that is not zero then outweighs the others.
    Real parts[] = {fused(a, b, -(a * b)), a * b, scaled(c, larger(c_exponent - scale, -far)),
                    -scaled(rounded, -scale)};
    for (int last = 2; last < 4; ++last) {
        for (int each = 0; each < last; ++each) {
            const Real sum = parts[last] + parts[each];
            parts[each] = error_of_sum(parts[last], parts[each], sum);
            parts[last] = sum;
        }
    }
    return parts[3] != 0 ? parts[3] : parts[2] != 0 ? parts[2] : parts[1] != 0 ? parts[1] : parts[0];
}

template <typename Real>
W2W_INLINE Real rounded_sum(Real a, Real b, rounding mode) {
    W2W_UNFUSED
    // Rounding down gives an exact cancellation the sign of minus zero.
    const Real sum = mode == rounding::down ? -(-a - b) : a + b;
    if (!is_finite(a) || !is_finite(b)) return sum;
    return nudged(sum, is_finite(sum) ? error_of_sum(a, b, sum) : -sum, mode);
}

template <typename Real>
W2W_INLINE Real rounded_product(Real a, Real b, rounding mode) {
    W2W_UNFUSED
    return nudged(a * b, error_of_fma(a, b, Real(0), a * b), mode);
}

template <typename Real>
W2W_INLINE Real rounded_fma(Real a, Real b, Real c, rounding mode) {
    const Real nearest = mode == rounding::down ? -fused(-a, b, -c) : fused(a, b, c);
    return nudged(nearest, error_of_fma(a, b, c, nearest), mode);
}

// These two go through double, so that a build's option for fast single-precision division does not reach them.

template <typename Real>
W2W_INLINE Real rounded_quotient(Real a, Real b, rounding mode) {
    const Real nearest = static_cast<Real>(static_cast<double>(a) / static_cast<double>(b));
    if (!is_finite(a) || !is_finite(b) || b == 0) return nearest;
    int a_exponent, b_exponent;
    a = fraction_of(a, a_exponent);
    b = fraction_of(b, b_exponent);
    const Real remainder = fused(-scaled(nearest, b_exponent - a_exponent), b, a);
    return nudged(nearest, b < 0 ? -remainder : remainder, mode);
}

template <typename Real>
W2W_INLINE Real rounded_root(Real value, rounding mode) {
    const Real nearest = static_cast<Real>(__builtin_sqrt(static_cast<double>(value)));
    if (!is_finite(nearest)) return nearest;
    int exponent;
    const Real root = fraction_of(nearest, exponent);
    return nudged(nearest, fused(-root, root, scaled(value, -2 * exponent)), mode);
}

W2W_INLINE float rounded_to_float(double value, rounding mode) {
    const float nearest = static_cast<float>(value);
    return nudged(nearest, is_finite(value) ? value - nearest : 0.0, mode);
}

// `sum`, made odd if it is inexact. Rounding that again to fewer bits is as good as rounding the exact value.
W2W_INLINE double sticky(double sum, double error) {
    return to_bits(sum) & 1 || !is_finite(sum) ? sum : nudged(sum, error, error > 0 ? rounding::up : rounding::down);
}

template <typename Integer>
W2W_INLINE double integer_to_double(Integer value, rounding mode, bool is_sticky = false) {
    if (sizeof(Integer) <= 4) return static_cast<double>(value);
    const uint32_t low_bits = static_cast<uint32_t>(value);
    const double low = low_bits, high = static_cast<double>(static_cast<Integer>(value - low_bits)), sum = high + low;
    return is_sticky ? sticky(sum, error_of_sum(high, low, sum)) : nudged(sum, error_of_sum(high, low, sum), mode);
}

// It saturates. A NaN gives 0, or the top bit alone if either side has 64 bits.
template <typename Integer, typename Real>
W2W_INLINE Integer rounded_to_integer(Real value, rounding mode) {
    using limits = std::numeric_limits<Integer>;
#ifdef __HIP_DEVICE_COMPILE__
    if (sizeof(Integer) == 4 || (sizeof(Integer) < 4 && sizeof(Real) == 4)) {
        using Word = choose<sizeof(Integer) == 4, Integer, int>;
        return clamp_to<Integer>(
            casts::conversion<Word, Real>::of(mode == rounding::zero ? value : whole(value, mode)));
    }
#endif
    if (value != value)
        return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(1ull << (width_of<Integer>() - 1)) : 0;
    value = whole(value, mode);
    if (value <= static_cast<Real>((limits::min)())) return (limits::min)();
    return value >= static_cast<Real>((limits::max)()) ? (limits::max)() : static_cast<Integer>(value);
}

// Into [0, 1]. A NaN and minus zero give 0.
template <typename Real>
W2W_INLINE Real saturated(Real value) {
#ifdef __HIP_DEVICE_COMPILE__
    // One instruction, with the clamp as its modifier. The sum turns minus zero into zero.
    return least(greatest(value + 0, Real(0)), Real(1));
#else
    return value > 0 ? smaller(value, Real(1)) : 0;
#endif
}

}  // namespace detail
}  // namespace w2w

// Calls a macro with each mode's suffix and value, and then with any further arguments.
#define W2W_FOR_EACH_ROUNDING(macro, ...)                                                      \
    macro(rn, w2w::rounding::nearest, __VA_ARGS__) macro(rz, w2w::rounding::zero, __VA_ARGS__) \
        macro(rd, w2w::rounding::down, __VA_ARGS__) macro(ru, w2w::rounding::up, __VA_ARGS__)

}  // extern "C++"
