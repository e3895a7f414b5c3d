// Floating-point formats narrower than float, with NVIDIA's encodings.
#pragma once

#include "rounding.h"

extern "C++" {
namespace w2w {
namespace detail {

// Without infinities, only the code with all bits set is a NaN.
template <int exponent_bits, int fraction_bits, bool has_infinity = true>
struct float_format {
    static constexpr unsigned sign = 1u << (exponent_bits + fraction_bits), nan = sign - 1;
    static constexpr unsigned overflow = has_infinity ? sign - (1u << fraction_bits) : nan, largest = overflow - 1;
    // The weight of a subnormal's last bit.
    static constexpr int least_step = 2 - (1 << (exponent_bits - 1)) - fraction_bits;

    template <typename Real>
    static W2W_INLINE unsigned encode(Real value, rounding mode = rounding::nearest, bool stays_finite = false) {
        if (value != value) return nan;
        const unsigned signed_zero = is_negative(value) ? sign : 0;
        if (!is_finite(value)) return signed_zero | (stays_finite ? largest : overflow);
        int exponent;
        fraction_of(value, exponent);
        const int step = value == 0 ? least_step : larger(exponent - 1 - fraction_bits, +least_step);
        // So far below the last bit that scaling might lose it, a value counts only as not being zero.
        const Real steps = scaled(value, larger(-step, -exponent - 8));
        const unsigned code = (unsigned(step - least_step) << fraction_bits) + unsigned(magnitude(whole(steps, mode)));
        const bool rounds_inwards = mode == rounding::zero || mode == (signed_zero ? rounding::up : rounding::down);
        return signed_zero | smaller(code, stays_finite || rounds_inwards ? +largest : +overflow);
    }

    static W2W_INLINE float decode(unsigned bits) {
        const unsigned code = bits & nan, exponent = larger(code >> fraction_bits, 1u) - 1;
        if (code > overflow || code == nan) return from_bits<float>(0x7fffffff);
        const float value = code == overflow
                                ? __builtin_inff()
                                : scaled(float(code - (exponent << fraction_bits)), least_step + int(exponent));
        return bits & sign ? -value : value;
    }
};

using e4m3_format = float_format<4, 3, false>;
using e5m2_format = float_format<5, 2>;
using tf32_format = float_format<8, 10>;

#ifdef __HIP_DEVICE_COMPILE__
// Hides where a value comes from, and costs no instruction.
__host__ __device__ __attribute__((const)) float fenced(float) noexcept __asm("llvm.arithmetic.fence.f32");

// The same for bits, though only until instructions are chosen.
W2W_DEVICE_INLINE uint32_t hidden(uint32_t bits) { return casts::annotated(int(bits), nullptr, nullptr, 0); }
#endif

struct half_format : float_format<5, 10> {
#ifdef __HIP_DEVICE_COMPILE__
    using pair = _Float16 __attribute__((ext_vector_type(2)));

    // The bits of a result, with each NaN as NVIDIA's.
    static W2W_INLINE unsigned bits_of_result(_Float16 value) { return value != value ? +nan : to_bits(value); }

    static W2W_INLINE unsigned bits_of_result(pair values) {
        using shorts = short __attribute__((ext_vector_type(2)));
        const uint32_t bits = to_bits(values), nans = nan << 16 | nan;
        if (__builtin_constant_p(bits)) return bits_of_result(values.x) | bits_of_result(values.y) << 16;
        // Unless they are hidden, the optimiser turns these packed instructions into a comparison for each half.
        const uint32_t margins = hidden(to_bits(short{overflow} - bit_cast<shorts>(bits & nans)));
        const uint32_t is_nan = hidden(to_bits(bit_cast<shorts>(margins) >> 15));
        return (is_nan & nans) | (~is_nan & bits);
    }

    // Clang would merge a product and its conversion into an FMA that adds zero, and so lose the sign of a zero.
    static W2W_INLINE _Float16 nearest(float value) {
        if (__builtin_constant_p(value)) return value != value ? from_bits<_Float16>(nan) : _Float16(value);
#ifdef __GFX9__
        // By CDNA's manual, this median is the number if there is one, and else its last operand: NVIDIA's NaN.
        return __builtin_amdgcn_fmed3f(value, value, from_bits<float>(hidden(0x7fffffff)));
#else
        return from_bits<_Float16>(bits_of_result(_Float16(fenced(value))));
#endif
    }

    static W2W_INLINE float decode(unsigned bits) { return from_bits<_Float16>(bits); }

    template <typename Real>
    static W2W_INLINE unsigned encode(Real value, rounding mode = rounding::nearest, bool stays_finite = false) {
        const bool is_native = sizeof(Real) == 4 && mode == rounding::nearest && !stays_finite;
        if (!is_native) return float_format::encode(value, mode, stays_finite);
        return to_bits(nearest(static_cast<float>(value)));
    }

    static W2W_INLINE uint32_t encode_two(float low, float high) { return to_bits(pair{nearest(low), nearest(high)}); }
#else
    static W2W_INLINE uint32_t encode_two(float low, float high) { return encode(low) | encode(high) << 16; }
#endif
};

struct bfloat16_format : float_format<8, 7> {
    static W2W_INLINE float decode(unsigned bits) { return from_bits<float>(bits << 16); }

    template <typename Real>
    static W2W_INLINE unsigned encode(Real value, rounding mode = rounding::nearest, bool stays_finite = false) {
        const bool is_plain = sizeof(Real) == 4 && mode == rounding::nearest && !stays_finite;
        if (!is_plain) return float_format::encode(value, mode, stays_finite);
        const uint32_t bits = to_bits(static_cast<float>(value));
        return value != value ? +nan : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

// A float that rounds to a narrow format as the integer itself would: the last bit that it keeps is set if it is
// inexact.
template <typename Integer>
W2W_INLINE float integer_to_float_for_rounding(Integer value) {
    const float nearest = static_cast<float>(value);
    if (sizeof(Integer) <= 2) return nearest;
    if (sizeof(Integer) == 4) {
        const uint32_t bits = static_cast<uint32_t>(value), odd = (bits | ((bits & 0xff) + 0xff)) & ~0xffu;
        return static_cast<float>(magnitude(nearest) < 16777216.0f ? value : static_cast<Integer>(odd));
    }
    const double error = integer_to_double(value, rounding::nearest, true) - nearest;
    return to_bits(nearest) & 1 ? nearest : nudged(nearest, error, error > 0 ? rounding::up : rounding::down);
}

// To the nearest, and ties away from zero.
W2W_INLINE uint32_t round_to_tf32(float value) {
    return value != value ? 0x7fffe000 : (to_bits(value) + 0x1000) & 0xffffe000;
}

// a * b + c for operands that are narrow floats, ready to be rounded once.
W2W_INLINE double sticky_fma(double a, double b, double c) {
    W2W_UNFUSED
    return sticky(a * b + c, error_of_sum(a * b, c, a * b + c));
}

// The same for bfloat16 alone. A float rounds on as the exact value does, unless it lies halfway between two results.
W2W_INLINE float fma_for_bfloat16(float a, float b, float c) {
    const float nearest = fused(a, b, c);
    if (__builtin_expect((to_bits(nearest) & 0xffff) != 0x8000, 1)) return nearest;
    const double error = sticky_fma(a, b, c) - nearest;
    return nudged(nearest, error, error > 0 ? rounding::up : rounding::down);
}

// The lesser or greater, where minus zero is less than zero. A number beats a NaN, unless NaNs are to spread.
template <typename Real>
W2W_INLINE Real extreme(Real a, Real b, bool wants_greater, bool spreads_nan) {
    const Real nan = from_bits<Real>(~0ull >> (65 - width_of<Real>()));
#ifdef __HIP_DEVICE_COMPILE__
    // The hardware's instructions order zeros so too.
    if (sizeof(Real) == 8 || keeps_subnormals()) {
        const Real result = wants_greater ? greatest(a, b) : least(a, b);
        return (spreads_nan ? __builtin_isunordered(a, b) : result != result) ? nan : result;
    }
#endif
    if (a != a || b != b) return spreads_nan || (a != a && b != b) ? nan : a != a ? b : a;
    return (a == b ? is_negative(a) : a < b) == wants_greater ? b : a;
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"
