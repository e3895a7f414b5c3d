// Floating-point arithmetic and conversions, on double, float, and narrow floats alone or in pairs.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/approximations.h"
#include "operands.h"

namespace w2w {
namespace ptx {

template <unsigned flags>
constexpr rounding mode_of = rounding(flags & 3);

template <typename Real>
W2W_DEVICE_INLINE Real flushed(Real value, Real least_normal) {
    return detail::magnitude(value) < least_normal ? value * 0 : value;
}

// An operand's value, as a float or a double.
template <unsigned flags, typename Type>
W2W_DEVICE_INLINE auto value_of(Type operand) {
    if constexpr (std::is_class_v<Type>) {
        const float value = Type::format::decode(operand.bits);
        return flags & ftz ? flushed(value, std::is_same_v<Type, f16> ? 0x1p-14f : 0x1p-126f) : value;
    } else if constexpr (flags & ftz && std::is_same_v<Type, float>) {
        return flushed(operand, 0x1p-126f);
    } else {
        return operand;
    }
}

// Rounds a value to the result's type, after the modifiers that limit it.
template <typename Type, unsigned flags, typename Real>
W2W_DEVICE_INLINE Type result_of(Real value) {
    if (flags & sat) value = detail::saturated(value);
    if (flags & relu) value = detail::extreme<Real>(value, 0, true, true);
    if constexpr (std::is_class_v<Type>) {
        Type result{static_cast<decltype(Type::bits)>(Type::format::encode(value, mode_of<flags>, flags & satfinite))};
        if (flags & ftz && value_of<ftz>(result) == 0) result.bits &= Type::format::sign;
        return result;
    } else if constexpr (sizeof(Type) < sizeof(Real)) {
        return value_of<flags>(detail::rounded_to_float(value, mode_of<flags>));
    } else {
        return value_of<flags, Type>(value);
    }
}

// Applies a formula to the values of operands, or to each half of packed ones.
template <unsigned flags, typename Formula, typename... Types>
W2W_DEVICE_INLINE auto compute(Formula formula, Types... operands) {
    const auto one = [&](auto first, auto... more) {
        return result_of<decltype(first), flags>(formula(value_of<flags>(first), value_of<flags>(more)...));
    };
    return lanewise(one, operands...);
}

// The same, on the hardware's instructions for half where no modifier is in the way.
template <unsigned flags, typename Native, typename Formula, typename Type, typename... More>
W2W_DEVICE_INLINE Type compute_natively(Native native, Formula formula, Type first, More... more) {
    using Half = detail::choose<sizeof(Type) == 2, _Float16, _Float16 __attribute__((ext_vector_type(2)))>;
    if constexpr (!flags && (std::is_same_v<Type, f16> || std::is_same_v<Type, f16x2>))
        return detail::bit_cast<Type>(native(detail::bit_cast<Half>(first), detail::bit_cast<Half>(more)...));
    else
        return compute<flags>(formula, first, more...);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fadd(in<Type> a, in<Type> b) {
    const auto native = [](auto x, auto y) { W2W_UNFUSED return x + y; };
    const auto formula = [](auto x, auto y) { return detail::rounded_sum(x, y, mode_of<flags>); };
    return compute_natively<flags>(native, formula, a.value, b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fsub(in<Type> a, in<Type> b) {
    const auto native = [](auto x, auto y) { W2W_UNFUSED return x - y; };
    const auto formula = [](auto x, auto y) { return detail::rounded_sum(x, -y, mode_of<flags>); };
    return compute_natively<flags>(native, formula, a.value, b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fmul(in<Type> a, in<Type> b) {
    const auto native = [](auto x, auto y) { W2W_UNFUSED return x * y; };
    const auto formula = [](auto x, auto y) { return detail::rounded_product(x, y, mode_of<flags>); };
    return compute_natively<flags>(native, formula, a.value, b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fma(in<Type> a, in<Type> b, in<Type> c) {
    const auto native = [](auto x, auto y, auto z) { return __builtin_elementwise_fma(x, y, z); };
    const auto formula = [](auto x, auto y, auto z) {
        if constexpr (std::is_floating_point_v<Type> || std::is_same_v<Type, f32x2>)
            return detail::rounded_fma(x, y, z, mode_of<flags>);
        else if constexpr (std::is_same_v<Type, bf16> || std::is_same_v<Type, bf16x2>)
            return detail::fma_for_bfloat16(x, y, z);
        else
            return detail::sticky_fma(x, y, z);
    };
    return compute_natively<flags>(native, formula, a.value, b.value, c.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fdiv(in<Type> a, in<Type> b) {
    return compute<flags>([](Type x, Type y) { return detail::rounded_quotient(x, y, mode_of<flags>); }, a.value,
                          b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fsqrt(in<Type> a) {
    return compute<flags>([](Type x) { return detail::rounded_root(x, mode_of<flags>); }, a.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fneg(in<Type> a) {
    return compute<flags>([](auto x) { return -x; }, a.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fabs(in<Type> a) {
    return compute<flags>([](auto x) { return detail::magnitude(x); }, a.value);
}

// The sign of `a` on the magnitude of `b`.
template <typename Type>
W2W_DEVICE_INLINE Type copysign(in<Type> a, in<Type> b) {
    return detail::is_negative(a.value) ? -detail::magnitude(b.value) : detail::magnitude(b.value);
}

template <bool wants_greater, unsigned flags, typename Type>
W2W_DEVICE_INLINE Type extreme(Type a, Type b) {
    const auto formula = [](auto x, auto y) {
        using namespace detail;
        if (!(flags & of_abs)) return detail::extreme(x, y, wants_greater, flags & keep_nan);
        const auto result = detail::extreme(magnitude(x), magnitude(y), wants_greater, flags & keep_nan);
        return flags & xorsign && result == result && is_negative(x) != is_negative(y) ? -result : result;
    };
    return compute<flags>(formula, a, b);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fmin(in<Type> a, in<Type> b) {
    return extreme<false, flags>(a.value, b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type fmax(in<Type> a, in<Type> b) {
    return extreme<true, flags>(a.value, b.value);
}

// PTX bounds the error of these, and not their bits. The hardware's own instructions flush subnormals.
#define W2W_APPROXIMATION(name, is_one_instruction, flushing, general)                                                \
    template <typename Type, unsigned flags = 0>                                                                      \
    W2W_DEVICE_INLINE Type name##_approx(in<Type> a) {                                                                \
        const auto formula = [](auto x) { return flags & ftz && sizeof x == 4 ? flushing : general; };                \
        return compute<(std::is_same_v<Type, float> && is_one_instruction ? flags & ~ftz : flags)>(formula, a.value); \
    }

W2W_APPROXIMATION(rcp, true, __builtin_amdgcn_rcpf(x), 1 / x)
W2W_APPROXIMATION(sqrt, true, __builtin_amdgcn_sqrtf(x), __builtin_sqrtf(x))
W2W_APPROXIMATION(rsqrt, true, __builtin_amdgcn_rsqf(x),
                  (sizeof x == 4 ? ::rsqrtf(x) : decltype(x)(::rsqrt(double(x)))))
W2W_APPROXIMATION(ex2, true, __builtin_amdgcn_exp2f(x), __builtin_exp2f(x))
W2W_APPROXIMATION(lg2, true, __builtin_amdgcn_logf(x), __builtin_log2f(x))
W2W_APPROXIMATION(sin, false, ::sinf(x), ::sinf(x))
W2W_APPROXIMATION(cos, false, ::cosf(x), ::cosf(x))
W2W_APPROXIMATION(tanh, false, ::__tanhf(x), ::__tanhf(x))
#undef W2W_APPROXIMATION

template <unsigned flags = 0>
W2W_DEVICE_INLINE float div_approx(in<float> a, in<float> b) {
    return fmul<float, flags>(a, __builtin_amdgcn_rcpf(b.value));
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
