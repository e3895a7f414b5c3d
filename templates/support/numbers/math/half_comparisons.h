// Comparisons of half and bfloat16. HIP lacks the masks, and some of its other forms mistake a NaN or a pair's high
// half.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include "half_types.h"

#define W2W_HALF_COMPARISON(Half, Pair, name, condition)                                           \
    W2W_INLINE bool __h##name(Half left, Half right) W2W_PREFERRED {                               \
        const float a = w2w::detail::widened(left), b = w2w::detail::widened(right);               \
        return condition;                                                                          \
    }                                                                                              \
    W2W_INLINE unsigned __h##name##2_mask(Pair a, Pair b)W2W_PREFERRED {                           \
        return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);      \
    }                                                                                              \
    W2W_INLINE Pair __h##name##2(Pair a, Pair b)W2W_PREFERRED {                                    \
        using namespace w2w::detail;                                                               \
        return from_bits<Pair>(__h##name##2_mask(a, b) & format_of<Half>::encode(1.0f) * 0x10001); \
    }                                                                                              \
    W2W_INLINE bool __hb##name##2(Pair a, Pair b)W2W_PREFERRED { return __h##name##2_mask(a, b) == 0xffffffffu; }

// The forms that end in `u` are true for a NaN.
#define W2W_HALF_COMPARISONS(Half, Pair, half)                                         \
    W2W_HALF_COMPARISON(Half, Pair, eq, a == b)                                        \
    W2W_HALF_COMPARISON(Half, Pair, ne, (a < b) || (a > b))                            \
    W2W_HALF_COMPARISON(Half, Pair, lt, (a < b))                                       \
    W2W_HALF_COMPARISON(Half, Pair, le, a <= b)                                        \
    W2W_HALF_COMPARISON(Half, Pair, gt, (a > b))                                       \
    W2W_HALF_COMPARISON(Half, Pair, ge, a >= b)                                        \
    W2W_HALF_COMPARISON(Half, Pair, equ, !(a < b) && !(a > b))                         \
    W2W_HALF_COMPARISON(Half, Pair, neu, a != b)                                       \
    W2W_HALF_COMPARISON(Half, Pair, ltu, !(a >= b))                                    \
    W2W_HALF_COMPARISON(Half, Pair, leu, !(a > b))                                     \
    W2W_HALF_COMPARISON(Half, Pair, gtu, !(a <= b))                                    \
    W2W_HALF_COMPARISON(Half, Pair, geu, !(a < b))                                     \
    W2W_INLINE Pair __hisnan2(Pair pair) W2W_PREFERRED { return __hneu2(pair, pair); } \
    W2W_INLINE int __hisinf(Half value) W2W_PREFERRED { return __builtin_isinf_sign(w2w::detail::widened(value)); }

W2W_FOR_EACH_HALF(W2W_HALF_COMPARISONS)
#undef W2W_HALF_COMPARISONS
#undef W2W_HALF_COMPARISON

}  // extern "C++"
#endif
