// CUDA's fast intrinsics, by the formulas that nvcc gives them. HIP's are the precise functions, which cost more, and
// which differ at the edges: in CUDA, `__powf` of a negative number is a NaN.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "bits.h"

// The hardware's reciprocal takes a subnormal for zero, and gives zero above 2^126, as CUDA's does.
W2W_DEVICE_INLINE float __fdividef(float a, float b) W2W_PREFERRED {
    W2W_UNFUSED
    // The optimiser's reciprocal of a constant would not flush.
    if (__builtin_constant_p(b) && __builtin_fabsf(b) > 8.50705917e37f) return a * __builtin_copysignf(0, b);
    const float scale = w2w::detail::keeps_subnormals() && __builtin_fabsf(b) < 1.17549435e-38f ? 16777216.0f : 1.0f;
    return a * scale * __builtin_amdgcn_rcpf(b * scale);
}

W2W_DEVICE_INLINE float __logf(float value) W2W_PREFERRED { return __builtin_log2f(value) * 0.693147182f; }

W2W_DEVICE_INLINE float __log10f(float value) W2W_PREFERRED { return __builtin_log2f(value) * 0.301030010f; }

W2W_DEVICE_INLINE float __powf(float base, float exponent) W2W_PREFERRED {
    return __builtin_exp2f(exponent * __builtin_log2f(base));
}

// CUDA's has 11 good bits. Near zero the difference would cancel, so the series takes over.
W2W_DEVICE_INLINE float __tanhf(float value) W2W_PREFERRED {
    const float far = 1 - 2 * __builtin_amdgcn_rcpf(__builtin_amdgcn_exp2f(value * 2.88539008f) + 1);
    const float square = value * value;
    const float near = value * (1 + square * (-1.0f / 3 + square * (2.0f / 15 - square * (17.0f / 315))));
    return square < 0.0625f ? near : far;
}

}  // extern "C++"
#endif
