// Functions of CUDA's math library that HIP computes badly on the device, or lacks on the host.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>

#include "../preferred.h"

extern "C++" {
namespace w2w {
namespace detail {

// Dividing by a power of two near the largest coordinate keeps the squares in range.
template <typename Real>
__device__ inline double scaled_squares(int count, const Real* coordinates, int& exponent) {
    double largest = 0, sum = 0;
    exponent = 0;
    for (int at = 0; at < count; ++at) largest = __builtin_fmax(largest, __builtin_fabs(coordinates[at]));
    if (__builtin_isinf(largest)) return largest;
    if (sizeof(Real) == sizeof(double)) __builtin_frexp(largest, &exponent);
    for (int at = 0; at < count; ++at) {
        const double coordinate = __builtin_ldexp(coordinates[at], -exponent);
        sum += coordinate * coordinate;
    }
    return sum;
}

// Recurrence towards higher orders, which HIP always uses, is stable only up to the argument. Beyond it, the ratios of
// neighbouring orders are found downwards from one where the function is negligible.
__device__ inline double bessel_j(int order, double argument) {
    if (order < 0 || argument != argument) return __builtin_nan("");
    const double x = __builtin_fabs(argument), sign = order % 2 ? __builtin_copysign(1.0, argument) : 1.0;
    if (order == 0) return ::j0(x);
    const int stable = x < order ? static_cast<int>(x) : order;
    double below = ::j0(x), value = stable ? ::j1(x) : below;
    for (int each = 1; each < stable; ++each) {
        const double above = 2.0 * each / x * value - below;
        below = value;
        value = above;
    }
    if (stable == order) return sign * value;
    double ratio = 0;
    for (long long each = order + 24ll + static_cast<int>(__builtin_sqrt(40.0 * order)); each > stable; --each) {
        ratio = x / (2.0 * each - x * ratio);
        if (each <= order) value *= ratio;
    }
    return sign * value;
}

// Once it has overflowed, going on would subtract infinities.
__device__ inline double bessel_y(int order, double argument) {
    if (order < 0) return __builtin_nan("");
    if (order == 0) return ::y0(argument);
    double below = ::y0(argument), value = ::y1(argument);
    for (int each = 1; each < order && __builtin_isfinite(value); ++each) {
        const double above = 2.0 * each / argument * value - below;
        below = value;
        value = above;
    }
    return value;
}

// A zero sine has the angle's sign, and a zero cosine is positive.
template <typename Real>
__device__ inline Real with_sign_of_zero(Real value, Real sign) {
    return value == 0 ? sign * 0 : value;
}

// It saturates, where HIP's cast is undefined.
template <typename Real>
__device__ inline long long saturated_long(Real whole) {
    constexpr Real limit = 9223372036854775808.0;
    return whole >= limit ? __LONG_LONG_MAX__ : whole > -limit ? static_cast<long long>(whole) : -__LONG_LONG_MAX__ - 1;
}

// Whole half turns are taken out first, which is exact.
__host__ inline double sine_of_half_turns(double half_turns, bool is_cosine) {
    const double turn = __builtin_fmod(half_turns, 2), quarters = __builtin_round(2 * turn);
    if (turn != turn) return turn;
    const long double angle = (turn - quarters / 2) * 3.14159265358979323846264338327950288L;
    const int quadrant = (static_cast<int>(quarters) + is_cosine) & 3;
    const double size = static_cast<double>(quadrant % 2 ? __builtin_cosl(angle) : __builtin_sinl(angle));
    if (size == 0) return is_cosine ? 0.0 : __builtin_copysign(0.0, half_turns);
    return quadrant < 2 ? size : -size;
}

constexpr long double root_of_pi = 1.77245385090551602729816748334114518L;
constexpr long double root_of_two = 1.41421356237309504880168872420969808L;

// The x >= 0 whose erf is `inside` and whose erfc is `outside`. Newton's method follows the smaller, which is exact.
__host__ inline long double inverse_error(long double inside, long double outside) {
    if (!(outside > 0)) return outside == 0 ? __builtin_infl() : __builtin_nanl("");
    const bool is_central = inside < outside;
    long double x = is_central ? inside * root_of_pi / 2 : __builtin_sqrtl(-__builtin_logl(outside));
    for (int step = 0; step < 7; ++step) {
        const long double slope = 2 / root_of_pi * __builtin_expl(-x * x), tail = __builtin_erfcl(x);
        x += (is_central ? inside - __builtin_erfl(x) : __builtin_logl(tail / outside) * tail) / slope;
    }
    return x;
}

__host__ inline long double inverse_complement(long double value) {
    return value > 1 ? -inverse_error(value - 1, 2 - value) : inverse_error(1 - value, value);
}

// Beyond 50, five terms of the asymptotic series are exact in double.
__host__ inline long double scaled_complement(double value) {
    const long double x = value, square = x * x;
    if (x < -50) return __builtin_infl();
    if (!(x > 50)) return __builtin_expl(square) * (1 + __builtin_fmal(x, x, -square)) * __builtin_erfcl(x);
    long double sum = 1;
    for (int odd = 11; odd > 0; odd -= 2) sum = 1 - odd / (2 * square) * sum;
    return sum / (x * root_of_pi);
}

}  // namespace detail
}  // namespace w2w

#define W2W_NORMS(Real, suffix)                                                              \
    __device__ inline Real norm##suffix(int count, const Real* coordinates) W2W_PREFERRED {  \
        int exponent;                                                                        \
        const double squares = w2w::detail::scaled_squares(count, coordinates, exponent);    \
        return static_cast<Real>(__builtin_ldexp(__builtin_sqrt(squares), exponent));        \
    }                                                                                        \
    __device__ inline Real rnorm##suffix(int count, const Real* coordinates) W2W_PREFERRED { \
        int exponent;                                                                        \
        const double squares = w2w::detail::scaled_squares(count, coordinates, exponent);    \
        return static_cast<Real>(__builtin_ldexp(1 / __builtin_sqrt(squares), -exponent));   \
    }

W2W_NORMS(float, f)
W2W_NORMS(double, )
#undef W2W_NORMS

// HIP takes a negative order for 1.
#define W2W_BESSEL(Real, suffix)                                                \
    __device__ inline Real jn##suffix(int order, Real argument) W2W_PREFERRED { \
        return static_cast<Real>(w2w::detail::bessel_j(order, argument));       \
    }                                                                           \
    __device__ inline Real yn##suffix(int order, Real argument) W2W_PREFERRED { \
        return static_cast<Real>(w2w::detail::bessel_y(order, argument));       \
    }

W2W_BESSEL(double, )
W2W_BESSEL(float, f)
W2W_BESSEL(float, )
#undef W2W_BESSEL

// HIP's differ at zeros, NaNs or negative arguments, or out of range.
#define W2W_MENDED(Real, suffix, bits, named)                                                              \
    __device__ inline Real expm1##named(Real value) W2W_PREFERRED {                                        \
        return w2w::detail::with_sign_of_zero(__ocml_expm1_f##bits(value), value);                         \
    }                                                                                                      \
    __device__ inline Real sinpi##named(Real angle) W2W_PREFERRED {                                        \
        return w2w::detail::with_sign_of_zero(__ocml_sinpi_f##bits(angle), angle);                         \
    }                                                                                                      \
    __device__ inline Real cospi##named(Real angle) W2W_PREFERRED {                                        \
        return w2w::detail::with_sign_of_zero(__ocml_cospi_f##bits(angle), Real(1));                       \
    }                                                                                                      \
    __device__ inline Real cyl_bessel_i1##named(Real value) W2W_PREFERRED {                                \
        return __builtin_copysign##suffix(__ocml_i1_f##bits(__builtin_fabs##suffix(value)), value);        \
    }                                                                                                      \
    __device__ inline Real tgamma##named(Real value) W2W_PREFERRED {                                       \
        const bool is_negative = __builtin_floor##suffix(value / 2) * 2 != __builtin_floor##suffix(value); \
        return w2w::detail::with_sign_of_zero(__ocml_tgamma_f##bits(value), Real(is_negative ? -1 : 1));   \
    }                                                                                                      \
    __device__ inline int ilogb##named(Real value) W2W_PREFERRED {                                         \
        return value == 0 || value != value ? -__INT_MAX__ - 1 : __ocml_ilogb_f##bits(value);              \
    }                                                                                                      \
    W2W_TO_LONG(long, lrint##named, Real, __builtin_rint##suffix)                                          \
    W2W_TO_LONG(long long, llrint##named, Real, __builtin_rint##suffix)                                    \
    W2W_TO_LONG(long, lround##named, Real, __builtin_round##suffix)                                        \
    W2W_TO_LONG(long long, llround##named, Real, __builtin_round##suffix)

#define W2W_TO_LONG(Long, name, Real, rounded) \
    __device__ inline Long name(Real value) W2W_PREFERRED { return w2w::detail::saturated_long(rounded(value)); }

W2W_MENDED(double, , 64, )
W2W_MENDED(float, f, 32, f)
W2W_MENDED(float, f, 32, )
#undef W2W_MENDED
#undef W2W_TO_LONG

// HIP's is 3 units of the last place out.
__device__ inline float erfinvf(float value) W2W_PREFERRED { return static_cast<float>(__ocml_erfinv_f64(value)); }

// CUDA gives the host these, and glibc does not.
#define W2W_HOST_FUNCTION(name, formula)                                                         \
    __host__ inline double name(double value) W2W_PREFERRED {                                    \
        using namespace w2w::detail;                                                             \
        return static_cast<double>(formula);                                                     \
    }                                                                                            \
    __host__ inline float name(float value) W2W_PREFERRED { return float(name(double(value))); } \
    __host__ inline float name##f(float value) W2W_PREFERRED { return name(value); }

W2W_HOST_FUNCTION(rsqrt, 1 / __builtin_sqrt(value))
W2W_HOST_FUNCTION(rcbrt, 1 / __builtin_cbrtl(value))
W2W_HOST_FUNCTION(sinpi, sine_of_half_turns(value, false))
W2W_HOST_FUNCTION(cospi, sine_of_half_turns(value, true))
W2W_HOST_FUNCTION(erfinv, __builtin_copysignl(inverse_error(__builtin_fabs(value), 1 - __builtin_fabsl(value)), value))
W2W_HOST_FUNCTION(erfcinv, inverse_complement(value))
W2W_HOST_FUNCTION(erfcx, scaled_complement(value))
W2W_HOST_FUNCTION(normcdf, __builtin_erfcl(-value / root_of_two) / 2)
W2W_HOST_FUNCTION(normcdfinv, -root_of_two* inverse_complement(2.0L * value))
#undef W2W_HOST_FUNCTION

#define W2W_SINCOSPI(name, Real)                                                               \
    __host__ __device__ inline void name(Real angle, Real* sine, Real* cosine) W2W_PREFERRED { \
        *sine = sinpi(angle);                                                                  \
        *cosine = cospi(angle);                                                                \
    }

W2W_SINCOSPI(sincospi, double)
W2W_SINCOSPI(sincospi, float)
W2W_SINCOSPI(sincospif, float)
#undef W2W_SINCOSPI

namespace std {
using ::expm1;
using ::ilogb;
using ::llrint;
using ::llround;
using ::lrint;
using ::lround;
using ::tgamma;
}  // namespace std

}  // extern "C++"
