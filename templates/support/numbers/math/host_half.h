// Half for host compilers. HIP gives them only the conversions to and from float.
#pragma once

#include "host_halves.h"

// With its guards defined, HIP's header is passed over from here on.
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H
#define HIP_INCLUDE_HIP_HIP_FP16_H
#define W2W_HALF_HAS_MEMBERS

extern "C++" {

struct __half_raw {
    unsigned short x;
};

w2w::detail::half_format w2w_held_format(const __half_raw*);

struct __half2_raw {
    unsigned short x, y;
};

struct alignas(2) __half {
    explicit constexpr __half(w2w::detail::half_bits code) : __x(code.bits) {}
    W2W_HOST_HALF_MEMBERS(__half, __half_raw, half_format)
#ifndef __HIP_NO_HALF_CONVERSIONS__
    W2W_HOST_HALF_CASTS(__half, half_format)
    W2W_FROM_OTHER_HALF(__half, half_format, bfloat16_format)
#endif

protected:
    unsigned short __x;
};

struct alignas(4) __half2 {
    W2W_HOST_PAIR_MEMBERS(__half, __half2, __half_raw, __half2_raw)
};

#ifndef HIP_NO_HALF
using half = __half;
using half2 = __half2;
#endif

W2W_HOST_HALF_FUNCTIONS(__half, __half2, __half_raw, half, half_format)
inline __half2 make_half2(__half low, __half high) { return {low, high}; }
inline __half2 __floats2half2_rn(float low, float high) { return {__float2half(low), __float2half(high)}; }
inline __half2 __float2half2_rn(float both) { return __floats2half2_rn(both, both); }

#ifndef __HIP_NO_HALF_OPERATORS__
W2W_HOST_HALF_AND_PAIR_OPERATORS(__half, __half2, half, half_format)
#endif

#define HIPRT_ZERO_FP16 __ushort_as_half(0x0000)
#define HIPRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define HIPRT_ONE_FP16 __ushort_as_half(0x3c00)
#define HIPRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define HIPRT_INF_FP16 __ushort_as_half(0x7c00)
#define HIPRT_NAN_FP16 __ushort_as_half(0x7fff)
#define HIPRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)

}  // extern "C++"
#endif
