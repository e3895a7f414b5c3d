// Complex functions that HIP computes by squaring the parts, which overflows and underflows where CUDA's do not.
// For C and C++.
#pragma once

#ifdef __cplusplus
extern "C++" {
#endif

#include <hip/hip_complex.h>

#ifdef __HIPCC__
#define W2W_COMPLEX_FUNCTION __host__ __device__ static inline
#else
#define W2W_COMPLEX_FUNCTION static inline
#endif

// Each rounds at the same steps as CUDA's.
#define W2W_COMPLEX_FUNCTIONS(Complex, Real, suffix)                                                     \
    W2W_COMPLEX_FUNCTION Real w2wCabs##suffix(Complex number) {                                          \
        const Real across = __builtin_fabs##suffix(number.x), up = __builtin_fabs##suffix(number.y);     \
        const Real longer = across > up ? across : up, shorter = across > up ? up : across;              \
        const Real slope = shorter / longer;                                                             \
        if (longer == 0 || __builtin_isinf(longer) || __builtin_isinf(shorter)) return longer + shorter; \
        return longer * __builtin_sqrt##suffix(1 + slope * slope);                                       \
    }                                                                                                    \
    W2W_COMPLEX_FUNCTION Complex w2wCdiv##suffix(Complex dividend, Complex divisor) {                    \
        const Real shrink = 1 / (__builtin_fabs##suffix(divisor.x) + __builtin_fabs##suffix(divisor.y)); \
        const Complex top = make_##Complex(dividend.x * shrink, dividend.y * shrink);                    \
        const Complex bottom = make_##Complex(divisor.x * shrink, divisor.y * shrink);                   \
        const Real restore = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                            \
        return make_##Complex((top.x * bottom.x + top.y * bottom.y) * restore,                           \
                              (top.y * bottom.x - top.x * bottom.y) * restore);                          \
    }                                                                                                    \
    W2W_COMPLEX_FUNCTION Complex w2wCfma##suffix(Complex left, Complex right, Complex addend) {          \
        return make_##Complex(left.x * right.x + addend.x - left.y * right.y,                            \
                              left.x * right.y + addend.y + left.y * right.x);                           \
    }

W2W_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
W2W_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef W2W_COMPLEX_FUNCTIONS
#undef W2W_COMPLEX_FUNCTION

#ifdef __cplusplus
}
#endif
