// CUDA's own headers for a host compiler, and exact arithmetic for the functions that they give only to the device.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "exact_math.h"

// For cuRAND's quantiles.
inline double erfcinv(double value) { return static_cast<double>(exact::erfcinv(value)); }
inline float erfcinvf(float value) { return static_cast<float>(exact::erfcinv(value)); }

#define HOST_HAVE_ERFCINVF
#define QUALIFIERS static inline
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>
// cuRAND needs those.
#include <curand_kernel.h>

// The host's forms of these for bfloat16 take zeros for equal. The documents, and the device's instruction, do not.
#define SPREADING(name)                                                  \
    template <class Half>                                                \
    Half name##_spreading(Half a, Half b) {                              \
        return __hisnan(a) || __hisnan(b) ? Half(NAN) : name(a, b);      \
    }                                                                    \
    template <class Pair>                                                \
    Pair name##2_spreading(Pair a, Pair b) {                             \
        return {name##_spreading(a.x, b.x), name##_spreading(a.y, b.y)}; \
    }
SPREADING(__hmin)
SPREADING(__hmax)
#define __hmin_nan __hmin_spreading
#define __hmax_nan __hmax_spreading
#define __hmin2_nan __hmin2_spreading
#define __hmax2_nan __hmax2_spreading

enum Rounding { rn, rz, rd, ru };

inline long double whole(long double value, Rounding mode) {
    return mode == rn ? rintl(value) : mode == rz ? truncl(value) : mode == rd ? floorl(value) : ceill(value);
}

// Saturates. A NaN gives 0, or the top bit of 64.
template <class Integer>
Integer to_integer(long double value, Rounding mode) {
    using limits = std::numeric_limits<Integer>;
    if (std::isnan(value)) return sizeof(Integer) == 8 ? static_cast<Integer>(1ull << 63) : 0;
    return static_cast<Integer>(fminl(fmaxl(whole(value, mode), limits::min()), limits::max()));
}

inline __nv_bfloat16 integer_to_bfloat16(long double value, Rounding mode) {
    const int step = value ? ilogbl(value) - 7 : 0;
    return static_cast<float>(ldexpl(whole(ldexpl(value, -step), mode), step));
}

// An inexact sum is made odd, so that rounding it again is harmless.
inline double exact_fma(double a, double b, double c) {
    const double product = a * b, sum = product + c, part = sum - product, error = product - (sum - part) + (c - part);
    int exponent;
    const bool is_odd = std::fmod(std::ldexp(std::frexp(sum, &exponent), 53), 2) != 0;
    return !std::isfinite(sum) || error == 0 || is_odd ? sum : std::nextafter(sum, error * INFINITY);
}

#define TO_INTEGER(Half, half, name, Integer, mode) \
    inline Integer __##half##2##name##_##mode(Half value) { return to_integer<Integer>(float(value), mode); }
#define FROM_INTEGER(name, Integer, mode) \
    inline __nv_bfloat16 __##name##2bfloat16_##mode(Integer value) { return integer_to_bfloat16(value, mode); }
#define ROUNDINGS(name, Integer, to, from)                 \
    TO_INTEGER(__half, half, name, Integer, to)            \
    TO_INTEGER(__nv_bfloat16, bfloat16, name, Integer, to) \
    FROM_INTEGER(name, Integer, from)
#define INTEGER(name, Integer) \
    ROUNDINGS(name, Integer, rn, rz) ROUNDINGS(name, Integer, rd, rd) ROUNDINGS(name, Integer, ru, ru)

INTEGER(short, short)
INTEGER(ushort, unsigned short)
INTEGER(int, int)
INTEGER(uint, unsigned)
INTEGER(ll, long long)
INTEGER(ull, unsigned long long)

#define UNARY(name, formula)                       \
    template <class Half>                          \
    Half h##name(Half value) {                     \
        const double x = float(value);             \
        return Half(formula);                      \
    }                                              \
    template <class Pair>                          \
    Pair h2##name(Pair pair) {                     \
        return {h##name(pair.x), h##name(pair.y)}; \
    }

UNARY(ceil, ceil(x))
UNARY(cos, cos(x))
UNARY(exp, exp(x))
UNARY(exp10, exp10(x))
UNARY(exp2, exp2(x))
UNARY(floor, floor(x))
UNARY(log, log(x))
UNARY(log10, log10(x))
UNARY(log2, log2(x))
UNARY(rcp, 1 / x)
UNARY(rint, rint(x))
UNARY(rsqrt, 1 / sqrt(x))
UNARY(sin, sin(x))
UNARY(sqrt, sqrt(x))
UNARY(tanh, tanh(x))
UNARY(tanh_approx, tanh(x))
UNARY(trunc, trunc(x))

#define FMA(suffix, formula)                                                   \
    template <class Half>                                                      \
    Half __hfma##suffix(Half a, Half b, Half c) {                              \
        const double sum = exact_fma(float(a), float(b), float(c));            \
        return Half(formula);                                                  \
    }                                                                          \
    template <class Pair>                                                      \
    Pair __hfma2##suffix(Pair a, Pair b, Pair c) {                             \
        return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)}; \
    }

FMA(, sum)
FMA(_sat, sum > 0 ? fmin(sum, 1) : 0.0)
FMA(_relu, sum <= 0 ? 0.0 : sum)

template <class Pair>
Pair __hcmadd(Pair a, Pair b, Pair c) {
    return {__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}
