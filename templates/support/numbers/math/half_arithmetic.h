// Arithmetic on half and bfloat16 that HIP lacks, or computes differently for a NaN, a zero or a tie.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include "half_types.h"

// Each defines a function and its counterpart for pairs. A formula has floats, and its result is rounded once.

#define W2W_HALF_UNARY(Half, Pair, name, pair_name, formula)                              \
    W2W_DEVICE_INLINE Half name(Half value) W2W_PREFERRED {                               \
        return w2w::detail::narrowed<Half>(formula(w2w::detail::widened(value)));         \
    }                                                                                     \
    W2W_DEVICE_INLINE Pair pair_name(Pair pair) W2W_PREFERRED {                           \
        return w2w::detail::pairwise<Half>([](Half value) { return name(value); }, pair); \
    }

#define W2W_HALF_BINARY(Half, Pair, name, suffix, formula)                                                  \
    W2W_INLINE Half name##suffix(Half left, Half right) W2W_PREFERRED {                                     \
        W2W_UNFUSED                                                                                         \
        using namespace w2w::detail;                                                                        \
        const float a = widened(left), b = widened(right);                                                  \
        return narrowed<Half>(formula);                                                                     \
    }                                                                                                       \
    W2W_INLINE Pair name##2##suffix(Pair left, Pair right) W2W_PREFERRED {                                  \
        return w2w::detail::pairwise<Half>([](Half a, Half b) { return name##suffix(a, b); }, left, right); \
    }

// The same on the hardware's instructions for half, which take a pair at once.
#define W2W_HALF_NATIVE(Half, Native, name, formula)                          \
    W2W_INLINE Half name(Half left, Half right) W2W_PREFERRED {               \
        W2W_UNFUSED                                                           \
        using namespace w2w::detail;                                          \
        const Native a = bit_cast<Native>(left), b = bit_cast<Native>(right); \
        return from_bits<Half>(half_format::bits_of_result(formula));         \
    }

#define W2W_HALF_NATIVES(Half, Native, count)                                     \
    W2W_HALF_NATIVE(Half, Native, __hadd##count##_rn, a + b)                      \
    W2W_HALF_NATIVE(Half, Native, __hsub##count##_rn, a - b)                      \
    W2W_HALF_NATIVE(Half, Native, __hmul##count##_rn, a* b)                       \
    W2W_HALF_NATIVE(Half, Native, __hmin##count, __builtin_elementwise_min(a, b)) \
    W2W_HALF_NATIVE(Half, Native, __hmax##count, __builtin_elementwise_max(a, b))

#define W2W_HALF_PLAIN(Half, Pair, half)                               \
    W2W_HALF_BINARY(Half, Pair, __hadd, _rn, a + b)                    \
    W2W_HALF_BINARY(Half, Pair, __hsub, _rn, a - b)                    \
    W2W_HALF_BINARY(Half, Pair, __hmul, _rn, a* b)                     \
    W2W_HALF_BINARY(Half, Pair, __hmin, , extreme(a, b, false, false)) \
    W2W_HALF_BINARY(Half, Pair, __hmax, , extreme(a, b, true, false))

#define W2W_HALF_MODIFIED(Half, Pair, half)                               \
    W2W_HALF_BINARY(Half, Pair, __hadd, _sat, saturated(a + b))           \
    W2W_HALF_BINARY(Half, Pair, __hsub, _sat, saturated(a - b))           \
    W2W_HALF_BINARY(Half, Pair, __hmul, _sat, saturated(a* b))            \
    W2W_HALF_BINARY(Half, Pair, __hmin, _nan, extreme(a, b, false, true)) \
    W2W_HALF_BINARY(Half, Pair, __hmax, _nan, extreme(a, b, true, true))

#define W2W_HALF_FMA(Half, Pair, suffix, formula)                                                                    \
    W2W_DEVICE_INLINE Half __hfma##suffix(Half a, Half b, Half c) W2W_PREFERRED {                                    \
        using namespace w2w::detail;                                                                                 \
        return narrowed<Half>(formula);                                                                              \
    }                                                                                                                \
    W2W_DEVICE_INLINE Pair __hfma2##suffix(Pair a, Pair b, Pair c) W2W_PREFERRED {                                   \
        return w2w::detail::pairwise<Half>([](Half x, Half y, Half z) { return __hfma##suffix(x, y, z); }, a, b, c); \
    }

#define W2W_HALF_ON_DEVICE(Half, Pair, half)                                                           \
    W2W_HALF_FMA(Half, Pair, _sat, saturated(widened(__hfma(a, b, c))))                                \
    W2W_HALF_FMA(Half, Pair, _relu, extreme(widened(__hfma(a, b, c)), 0.0f, true, true))               \
    W2W_HALF_UNARY(Half, Pair, htanh, h2tanh, tanhf)                                                   \
    W2W_HALF_UNARY(Half, Pair, htanh_approx, h2tanh_approx, tanhf)                                     \
    /* a * b + c, with each pair a complex number. */                                                  \
    W2W_DEVICE_INLINE Pair __hcmadd(Pair a, Pair b, Pair c) W2W_PREFERRED {                            \
        const Half real = __hfma(a.x, b.x, c.x), imaginary = __hfma(a.x, b.y, c.y);                    \
        return w2w::detail::paired<Pair>(__hfma(__hneg(a.y), b.y, real), __hfma(a.y, b.x, imaginary)); \
    }

#ifdef __HIP_DEVICE_COMPILE__
W2W_HALF_NATIVES(__half, _Float16, )
W2W_HALF_NATIVES(__half2, w2w::detail::half_format::pair, 2)
W2W_HALF_PLAIN(__hip_bfloat16, __hip_bfloat162, bfloat16)
#else
W2W_FOR_EACH_HALF(W2W_HALF_PLAIN)
#endif
W2W_FOR_EACH_HALF(W2W_HALF_MODIFIED)
#ifdef __HIPCC__
// HIP's rounds twice for bfloat16. For half it is one instruction, and right.
W2W_HALF_FMA(__hip_bfloat16, __hip_bfloat162, , fma_for_bfloat16(widened(a), widened(b), widened(c)))
W2W_FOR_EACH_HALF(W2W_HALF_ON_DEVICE)
#endif
#undef W2W_HALF_ON_DEVICE
#undef W2W_HALF_FMA
#undef W2W_HALF_MODIFIED
#undef W2W_HALF_PLAIN
#undef W2W_HALF_NATIVES
#undef W2W_HALF_NATIVE
#undef W2W_HALF_BINARY
#undef W2W_HALF_UNARY

}  // extern "C++"
#endif
