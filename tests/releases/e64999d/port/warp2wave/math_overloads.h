// Overloads of CUDA's math library that HIP lacks. Without them calls still compile, and reach another overload:
// on the host, min(1.5f, 2.5f) would be min(int, int).
#pragma once

#include <hip/hip_runtime.h>

#include "preferred.h"

extern "C++" {

#define W2W_OVERLOAD __host__ __device__ inline __attribute__((always_inline))

// A signed argument beside an unsigned one is compared as unsigned.
#define W2W_INTEGER_MIN_MAX(min_name, max_name, Result, Left, Right)     \
    W2W_OVERLOAD Result min_name(Left left, Right right) W2W_PREFERRED { \
        const Result first = left, second = right;                       \
        return first < second ? first : second;                          \
    }                                                                    \
    W2W_OVERLOAD Result max_name(Left left, Right right) W2W_PREFERRED { \
        const Result first = left, second = right;                       \
        return first > second ? first : second;                          \
    }

#define W2W_MIN_MAX_OF_WIDTH(Signed)                                                 \
    W2W_INTEGER_MIN_MAX(min, max, Signed, Signed, Signed)                            \
    W2W_INTEGER_MIN_MAX(min, max, unsigned Signed, unsigned Signed, unsigned Signed) \
    W2W_INTEGER_MIN_MAX(min, max, unsigned Signed, Signed, unsigned Signed)          \
    W2W_INTEGER_MIN_MAX(min, max, unsigned Signed, unsigned Signed, Signed)

// A NaN loses to a number.
#define W2W_FLOATING_MIN_MAX(Result, Left, Right, suffix)                                                         \
    W2W_OVERLOAD Result min(Left left, Right right) W2W_PREFERRED { return __builtin_fmin##suffix(left, right); } \
    W2W_OVERLOAD Result max(Left left, Right right) W2W_PREFERRED { return __builtin_fmax##suffix(left, right); }

W2W_MIN_MAX_OF_WIDTH(int)
W2W_MIN_MAX_OF_WIDTH(long)
W2W_MIN_MAX_OF_WIDTH(long long)
W2W_INTEGER_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
W2W_INTEGER_MIN_MAX(llmin, llmax, long long, long long, long long)
W2W_INTEGER_MIN_MAX(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
W2W_FLOATING_MIN_MAX(float, float, float, f)
W2W_FLOATING_MIN_MAX(double, double, double, )
W2W_FLOATING_MIN_MAX(double, float, double, )
W2W_FLOATING_MIN_MAX(double, double, float, )

// On the device, HIP would compute these in double precision.
#define W2W_FLOAT_OVERLOAD(name) \
    __device__ inline float name(float value) W2W_PREFERRED { return name##f(value); }

W2W_FLOAT_OVERLOAD(rsqrt)
W2W_FLOAT_OVERLOAD(rcbrt)
W2W_FLOAT_OVERLOAD(exp10)
W2W_FLOAT_OVERLOAD(sinpi)
W2W_FLOAT_OVERLOAD(cospi)
W2W_FLOAT_OVERLOAD(erfinv)
W2W_FLOAT_OVERLOAD(erfcinv)
W2W_FLOAT_OVERLOAD(erfcx)
W2W_FLOAT_OVERLOAD(cyl_bessel_i0)
W2W_FLOAT_OVERLOAD(cyl_bessel_i1)
W2W_FLOAT_OVERLOAD(j0)
W2W_FLOAT_OVERLOAD(j1)
W2W_FLOAT_OVERLOAD(y0)
W2W_FLOAT_OVERLOAD(y1)
W2W_FLOAT_OVERLOAD(normcdf)
W2W_FLOAT_OVERLOAD(normcdfinv)

__device__ inline void sincos(float angle, float* sine, float* cosine) W2W_PREFERRED { sincosf(angle, sine, cosine); }

__device__ inline void sincospi(float angle, float* sine, float* cosine) W2W_PREFERRED {
    sincospif(angle, sine, cosine);
}

// HIP has these on the device only.
#define W2W_HOST_FUNCTION(name, formula)                                                         \
    __host__ inline double name(double value) W2W_PREFERRED { return formula; }                  \
    __host__ inline float name(float value) W2W_PREFERRED { return float(name(double(value))); } \
    __host__ inline float name##f(float value) W2W_PREFERRED { return name(value); }

W2W_HOST_FUNCTION(rsqrt, 1 / __builtin_sqrt(value))
W2W_HOST_FUNCTION(rcbrt, 1 / __builtin_cbrt(value))
W2W_HOST_FUNCTION(normcdf, __builtin_erfc(-value / __builtin_sqrt(2.0)) / 2)

#undef W2W_FLOAT_OVERLOAD
#undef W2W_HOST_FUNCTION
#undef W2W_FLOATING_MIN_MAX
#undef W2W_MIN_MAX_OF_WIDTH
#undef W2W_INTEGER_MIN_MAX
#undef W2W_OVERLOAD

}  // extern "C++"
