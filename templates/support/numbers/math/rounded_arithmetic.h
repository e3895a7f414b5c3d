// Arithmetic with a stated rounding. HIP has only the forms that round to nearest, and lets the compiler fuse those.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "approximations.h"
#include "rounding.h"

#define W2W_ROUNDED(suffix, mode, Real, letter, fma)                                \
    W2W_DEVICE_INLINE Real __##letter##add_##suffix(Real a, Real b) W2W_PREFERRED { \
        return w2w::detail::rounded_sum(a, b, mode);                                \
    }                                                                               \
    W2W_DEVICE_INLINE Real __##letter##sub_##suffix(Real a, Real b) W2W_PREFERRED { \
        return w2w::detail::rounded_sum(a, -b, mode);                               \
    }                                                                               \
    W2W_DEVICE_INLINE Real __##letter##mul_##suffix(Real a, Real b) W2W_PREFERRED { \
        return w2w::detail::rounded_product(a, b, mode);                            \
    }                                                                               \
    W2W_DEVICE_INLINE Real __##letter##div_##suffix(Real a, Real b) W2W_PREFERRED { \
        return w2w::detail::rounded_quotient(a, b, mode);                           \
    }                                                                               \
    W2W_DEVICE_INLINE Real __##letter##rcp_##suffix(Real a) W2W_PREFERRED {         \
        return w2w::detail::rounded_quotient(Real(1), a, mode);                     \
    }                                                                               \
    W2W_DEVICE_INLINE Real __##letter##sqrt_##suffix(Real a) W2W_PREFERRED {        \
        return w2w::detail::rounded_root(a, mode);                                  \
    }                                                                               \
    W2W_DEVICE_INLINE Real fma##_##suffix(Real a, Real b, Real c) W2W_PREFERRED {   \
        return w2w::detail::rounded_fma(a, b, c, mode);                             \
    }

#define W2W_ROUNDED_VARIANTS(suffix, ...)                                                   \
    W2W_DEVICE_INLINE float __fmaf_ieee_##suffix(float a, float b, float c) W2W_PREFERRED { \
        return __fmaf_##suffix(a, b, c);                                                    \
    }                                                                                       \
    W2W_DEVICE_INLINE float2 __fadd2_##suffix(float2 a, float2 b) W2W_PREFERRED {           \
        return {__fadd_##suffix(a.x, b.x), __fadd_##suffix(a.y, b.y)};                      \
    }                                                                                       \
    W2W_DEVICE_INLINE float2 __fmul2_##suffix(float2 a, float2 b) W2W_PREFERRED {           \
        return {__fmul_##suffix(a.x, b.x), __fmul_##suffix(a.y, b.y)};                      \
    }                                                                                       \
    W2W_DEVICE_INLINE float2 __ffma2_##suffix(float2 a, float2 b, float2 c) W2W_PREFERRED { \
        return {__fmaf_##suffix(a.x, b.x, c.x), __fmaf_##suffix(a.y, b.y, c.y)};            \
    }

W2W_FOR_EACH_ROUNDING(W2W_ROUNDED, float, f, __fmaf)
W2W_FOR_EACH_ROUNDING(W2W_ROUNDED, double, d, __fma)
W2W_FOR_EACH_ROUNDING(W2W_ROUNDED_VARIANTS, )
#undef W2W_ROUNDED
#undef W2W_ROUNDED_VARIANTS

W2W_DEVICE_INLINE float __frsqrt_rn(float value) W2W_PREFERRED {
    return static_cast<float>(1 / __builtin_sqrt(static_cast<double>(value)));
}

W2W_DEVICE_INLINE float __saturatef(float value) W2W_PREFERRED { return w2w::detail::saturated(value); }

W2W_DEVICE_INLINE double fdivide(double a, double b) W2W_PREFERRED { return a / b; }

}  // extern "C++"
#endif
