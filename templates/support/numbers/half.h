// Stands for <cuda_fp16.h>: HIP's half, with CUDA's conversions and comparisons. It must come before HIP's header.
#pragma once

#ifndef __cplusplus
#include <hip/hip_fp16.h>
#elif !defined(__HIPCC__)
#include "math/host_half.h"
#else
extern "C++" {

#include <assert.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <utility>

#include "math/half_members.h"
#include "math/host_routines.h"

// HIP's are templates. These must be too, or they would make more expressions ambiguous.
#ifdef __HIP_NO_HALF_CONVERSIONS__
#define W2W_HALF_CASTS
#else
#define W2W_HALF_CASTS                                                                            \
    template <typename Real, w2w::detail::if_same<Real, float> = 0>                               \
    W2W_INLINE __half(Real value) W2W_PREFERRED : __x(w2w::detail::half_format::encode(value)) {} \
    template <typename Real, w2w::detail::if_same<Real, float> = 0>                               \
    W2W_INLINE __half& operator=(Real value) W2W_PREFERRED {                                      \
        return *this = __half(value);                                                             \
    }                                                                                             \
    template <typename Integer, w2w::detail::if_integer<Integer> = 0>                             \
    W2W_TO_WHOLE(half_format, Integer)                                                            \
    template <typename Integer, w2w::detail::only_if<std::is_integral<Integer>::value> = 0>       \
    W2W_INLINE __half& operator=(Integer value) W2W_PREFERRED {                                   \
        return *this = __half(value);                                                             \
    }                                                                                             \
    W2W_FROM_OTHER_HALF(__half, half_format, bfloat16_format)
#endif

// HIP's are true for a NaN.
#ifdef __HIP_NO_HALF_OPERATORS__
#define W2W_HALF_ORDER(sign)
#else
#define W2W_HALF_ORDER(sign) \
    friend W2W_INLINE bool operator sign(const __half& a, const __half& b) W2W_PREFERRED { return a.data sign b.data; }
#endif

#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_FP16_H
#define W2W_HALF_HAS_MEMBERS
#endif

#pragma push_macro("protected")
#pragma push_macro("public")
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wkeyword-macro"
#undef protected
#undef public
// clang-format off
#define public public: W2W_FROM_BRACES(__half, half_format) public
#define protected                                                                          \
    W2W_INLINE explicit constexpr __half(w2w::detail::half_bits code) : __x(code.bits) {}  \
    W2W_VOLATILE_ASSIGNMENTS(__half, half_format)                                          \
    W2W_HALF_CASTS W2W_HALF_ORDER(<=) W2W_HALF_ORDER(>=) protected
// clang-format on
#pragma clang diagnostic pop
#include <hip/hip_fp16.h>
#pragma pop_macro("public")
#pragma pop_macro("protected")
#undef W2W_HALF_CASTS
#undef W2W_HALF_ORDER

#ifndef __HIP_NO_HALF_OPERATORS__
W2W_PAIR_COMPARISONS(__half2, half_format)
#endif

W2W_INLINE __half __float2half(float value) W2W_PREFERRED {
    return w2w::detail::from_bits<__half>(w2w::detail::half_format::encode(value));
}

W2W_INLINE __half __float2half_rn(float value) W2W_PREFERRED { return __float2half(value); }

W2W_INLINE __half2 __floats2half2_rn(float low, float high) W2W_PREFERRED {
    return w2w::detail::from_bits<__half2>(w2w::detail::half_format::encode_two(low, high));
}

W2W_INLINE __half2 __float2half2_rn(float both) W2W_PREFERRED { return __floats2half2_rn(both, both); }

W2W_INLINE __half2 __float22half2_rn(HIP_vector_type<float, 2> pair) W2W_PREFERRED {
    return __floats2half2_rn(pair.x, pair.y);
}

}  // extern "C++"
#endif
