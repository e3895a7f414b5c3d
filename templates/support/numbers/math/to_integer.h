// Conversions to integers, which saturate. HIP's are casts, and so are undefined out of range.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "rounding.h"

#define W2W_TO_INTEGER(suffix, mode, Real, name, Integer)                              \
    W2W_DEVICE_INLINE Integer __##Real##2##name##_##suffix(Real value) W2W_PREFERRED { \
        return w2w::detail::rounded_to_integer<Integer>(value, mode);                  \
    }

#define W2W_TO_INTEGERS(Real)                                   \
    W2W_FOR_EACH_ROUNDING(W2W_TO_INTEGER, Real, int, int)       \
    W2W_FOR_EACH_ROUNDING(W2W_TO_INTEGER, Real, uint, unsigned) \
    W2W_FOR_EACH_ROUNDING(W2W_TO_INTEGER, Real, ll, long long)  \
    W2W_FOR_EACH_ROUNDING(W2W_TO_INTEGER, Real, ull, unsigned long long)

W2W_TO_INTEGERS(float)
W2W_TO_INTEGERS(double)
#undef W2W_TO_INTEGERS
#undef W2W_TO_INTEGER

}  // extern "C++"
#endif
