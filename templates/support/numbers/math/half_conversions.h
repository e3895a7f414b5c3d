// Conversions to and from half and bfloat16. Most of HIP's ignore the rounding that their names state.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include "half_types.h"

#define W2W_HALF_INTEGER(suffix, mode, Half, half, name, Integer)                           \
    W2W_INLINE Integer __##half##2##name##_##suffix(Half value) W2W_PREFERRED {             \
        return w2w::detail::rounded_to_integer<Integer>(w2w::detail::widened(value), mode); \
    }                                                                                       \
    W2W_INLINE Half __##name##2##half##_##suffix(Integer value) W2W_PREFERRED {             \
        return w2w::detail::from_integer<Half>(value, mode);                                \
    }

#define W2W_HALF_FROM_FLOAT(suffix, mode, Half, half)                      \
    W2W_INLINE Half __float2##half##_##suffix(float value) W2W_PREFERRED { \
        return w2w::detail::narrowed<Half>(value, mode);                   \
    }

#define W2W_HALF_CONVERSIONS(Half, Pair, half)                                   \
    W2W_HALF_FROM_FLOAT(rz, w2w::rounding::zero, Half, half)                     \
    W2W_HALF_FROM_FLOAT(rd, w2w::rounding::down, Half, half)                     \
    W2W_HALF_FROM_FLOAT(ru, w2w::rounding::up, Half, half)                       \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, short, short)            \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, ushort, unsigned short)  \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, int, int)                \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, uint, unsigned)          \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, ll, long long)           \
    W2W_FOR_EACH_ROUNDING(W2W_HALF_INTEGER, Half, half, ull, unsigned long long) \
    W2W_HALF_INTEGER(rz, w2w::rounding::zero, Half, half, char, signed char)     \
    W2W_HALF_INTEGER(rz, w2w::rounding::zero, Half, half, uchar, unsigned char)  \
    W2W_INLINE Half __double2##half(double value) W2W_PREFERRED { return w2w::detail::narrowed<Half>(value); }

W2W_FOR_EACH_HALF(W2W_HALF_CONVERSIONS)
#undef W2W_HALF_CONVERSIONS
#undef W2W_HALF_FROM_FLOAT
#undef W2W_HALF_INTEGER

}  // extern "C++"
#endif
