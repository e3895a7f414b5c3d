// The intrinsics for dynamic programming: minima and maxima that come with a sum, a floor of zero or a predicate.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "fields.h"

// A 32-bit operand is one field. Sums wrap around within their fields.
#define W2W_DPX_BODY(Field, formula, c_word) \
    using namespace w2w::detail;             \
    return map_fields<Field>(a_word, b_word, c_word, [](Field a, Field b, Field c) { return (void)c, formula; });

#define W2W_DPX(name, Word, Field, formula) \
    W2W_INLINE Word name(Word a_word, Word b_word, Word c_word) W2W_PREFERRED { W2W_DPX_BODY(Field, formula, c_word) }

#define W2W_DPX_PLAIN(which, pick, type, Word, Field)                \
    W2W_DPX(__vi##which##3_##type, Word, Field, pick(pick(a, b), c)) \
    W2W_DPX(__viadd##which##_##type, Word, Field, pick(Field(unsigned(a) + unsigned(b)), c))

#define W2W_DPX_RELU(which, pick, type, Word, Field)                                                                  \
    W2W_DPX_PLAIN(which, pick, type, Word, Field)                                                                     \
    W2W_DPX(__vi##which##3_##type##_relu, Word, Field, larger<Field>(pick(pick(a, b), c), 0))                         \
    W2W_DPX(__viadd##which##_##type##_relu, Word, Field, larger<Field>(pick(Field(unsigned(a) + unsigned(b)), c), 0)) \
    W2W_INLINE Word __vi##which##_##type##_relu(Word a_word, Word b_word) W2W_PREFERRED {                             \
        W2W_DPX_BODY(Field, larger<Field>(pick(a, b), 0), 0)                                                          \
    }

#define W2W_DPX_PREDICATED(which, relation, sign, Word, Half)                                                     \
    W2W_INLINE Word __vib##which##_##sign##32(Word a, Word b, bool* is_first)W2W_PREFERRED {                      \
        return (*is_first = a relation b) ? a : b;                                                                \
    }                                                                                                             \
    W2W_INLINE unsigned __vib##which##_##sign##16x2(unsigned a, unsigned b, bool* high, bool* low)W2W_PREFERRED { \
        *high = Half(a >> 16) relation Half(b >> 16);                                                             \
        *low = Half(a) relation Half(b);                                                                          \
        return ((*high ? a : b) & 0xffff0000) | ((*low ? a : b) & 0xffff);                                        \
    }

#define W2W_DPX_ALL(which, pick, relation)                \
    W2W_DPX_RELU(which, pick, s32, int, int32_t)          \
    W2W_DPX_RELU(which, pick, s16x2, unsigned, int16_t)   \
    W2W_DPX_PLAIN(which, pick, u32, unsigned, uint32_t)   \
    W2W_DPX_PLAIN(which, pick, u16x2, unsigned, uint16_t) \
    W2W_DPX_PREDICATED(which, relation, s, int, int16_t)  \
    W2W_DPX_PREDICATED(which, relation, u, unsigned, uint16_t)

W2W_DPX_ALL(min, smaller, <=)
W2W_DPX_ALL(max, larger, >=)
#undef W2W_DPX_ALL
#undef W2W_DPX_PREDICATED
#undef W2W_DPX_RELU
#undef W2W_DPX_PLAIN
#undef W2W_DPX
#undef W2W_DPX_BODY

}  // extern "C++"
#endif
