// The SIMD video intrinsics. A name ends in the number of fields, after an `s` or a `u` where their sign matters.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "fields.h"

#define W2W_SIMD(name, Field, formula)                                                       \
    W2W_DEVICE_INLINE unsigned name(unsigned left, unsigned right) W2W_PREFERRED {           \
        using namespace w2w::detail;                                                         \
        return map_fields<Field>(left, right, 0, [](int a, int b, int) { return formula; }); \
    }

#define W2W_SIMD_UNARY(name, Field, formula)                                           \
    W2W_DEVICE_INLINE unsigned name(unsigned word) W2W_PREFERRED {                     \
        using namespace w2w::detail;                                                   \
        return map_fields<Field>(word, 0, 0, [](int a, int, int) { return formula; }); \
    }

#define W2W_SIMD_COMPARISON(suffix, Field, relation) \
    W2W_SIMD(__vset##suffix, Field, a relation b)    \
    W2W_SIMD(__vcmp##suffix, Field, -(a relation b))

#define W2W_SIMD_WITH_SIGN(sign, count, Field)                                                             \
    W2W_SIMD(__vadd##sign##s##count, Field, clamp_to<Field>(a + b))                                        \
    W2W_SIMD(__vsub##sign##s##count, Field, clamp_to<Field>(a - b))                                        \
    W2W_SIMD(__vabsdiff##sign##count, Field, distance(a, b))                                               \
    W2W_SIMD(__vavg##sign##count, Field, average(a, b))                                                    \
    W2W_SIMD(__vmin##sign##count, Field, smaller(a, b))                                                    \
    W2W_SIMD(__vmax##sign##count, Field, larger(a, b))                                                     \
    W2W_SIMD_COMPARISON(lt##sign##count, Field, <)                                                         \
    W2W_SIMD_COMPARISON(le##sign##count, Field, <=)                                                        \
    W2W_SIMD_COMPARISON(gt##sign##count, Field, >)                                                         \
    W2W_SIMD_COMPARISON(ge##sign##count, Field, >=)                                                        \
    W2W_DEVICE_INLINE unsigned __vsad##sign##count(unsigned a, unsigned b) W2W_PREFERRED {                 \
        using namespace w2w::detail;                                                                       \
        unsigned sum = 0;                                                                                  \
        for (unsigned at = 0; at < count; ++at) sum += distance(field<Field>(a, at), field<Field>(b, at)); \
        return sum;                                                                                        \
    }

#define W2W_SIMD_WITH_FIELDS(count, Signed, Unsigned)                         \
    W2W_SIMD_WITH_SIGN(s, count, Signed)                                      \
    W2W_SIMD_WITH_SIGN(u, count, Unsigned)                                    \
    W2W_SIMD(__vadd##count, Unsigned, a + b)                                  \
    W2W_SIMD(__vsub##count, Unsigned, a - b)                                  \
    W2W_SIMD(__vhaddu##count, Unsigned, (a + b) >> 1)                         \
    W2W_SIMD_COMPARISON(eq##count, Unsigned, ==)                              \
    W2W_SIMD_COMPARISON(ne##count, Unsigned, !=)                              \
    W2W_SIMD_UNARY(__vabs##count, Signed, distance(a, 0))                     \
    W2W_SIMD_UNARY(__vabsss##count, Signed, clamp_to<Signed>(distance(a, 0))) \
    W2W_SIMD_UNARY(__vneg##count, Signed, -a)                                 \
    W2W_SIMD_UNARY(__vnegss##count, Signed, clamp_to<Signed>(-a))

W2W_SIMD_WITH_FIELDS(2, int16_t, uint16_t)
W2W_SIMD_WITH_FIELDS(4, int8_t, uint8_t)
#undef W2W_SIMD_WITH_FIELDS
#undef W2W_SIMD_WITH_SIGN
#undef W2W_SIMD_COMPARISON
#undef W2W_SIMD_UNARY
#undef W2W_SIMD

}  // extern "C++"
#endif
