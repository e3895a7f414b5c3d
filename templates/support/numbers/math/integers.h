// Dot products of small integers, distances, and moves of bytes and bits.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../preferred.h"
#include "fields.h"

#define W2W_DOT(name, Word, Fields, Bytes, Field, Byte, first)               \
    W2W_DEVICE_INLINE Word name(Fields a, Bytes b, Word sum) W2W_PREFERRED { \
        using namespace w2w::detail;                                         \
        return dot_fields<Field, Byte>(to_bits(a), to_bits(b), sum, first);  \
    }

#define W2W_DOTS(Word, Halves, Bytes, Half, Byte)          \
    W2W_DOT(__dp4a, Word, Bytes, Bytes, Byte, Byte, 0)     \
    W2W_DOT(__dp2a_lo, Word, Halves, Bytes, Half, Byte, 0) \
    W2W_DOT(__dp2a_hi, Word, Halves, Bytes, Half, Byte, 2)

W2W_DOTS(int, int, int, int16_t, int8_t)
W2W_DOTS(int, short2, char4, int16_t, int8_t)
W2W_DOTS(unsigned, unsigned, unsigned, uint16_t, uint8_t)
W2W_DOTS(unsigned, ushort2, uchar4, uint16_t, uint8_t)
#undef W2W_DOTS
#undef W2W_DOT

// In HIP's, the difference can overflow.
W2W_DEVICE_INLINE unsigned __sad(int a, int b, unsigned sum) W2W_PREFERRED {
    return sum + (a < b ? unsigned(b) - unsigned(a) : unsigned(a) - unsigned(b));
}

// HIP's goes through an array in memory.
W2W_DEVICE_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) W2W_PREFERRED {
    return w2w::detail::picked_bytes(low, high, selector);
}

// HIP's branch on a count of zero.
W2W_DEVICE_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned count) W2W_PREFERRED {
    return (uint64_t{high} << 32 | low) << w2w::detail::smaller(count, 32u) >> 32;
}

W2W_DEVICE_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned count) W2W_PREFERRED {
    return __funnelshift_lc(low, high, count % 32);
}

W2W_INLINE unsigned short __nv_bswap16(unsigned short value) { return __builtin_bswap16(value); }
W2W_INLINE unsigned __nv_bswap32(unsigned value) { return __builtin_bswap32(value); }
W2W_INLINE unsigned long long __nv_bswap64(unsigned long long value) { return __builtin_bswap64(value); }

}  // extern "C++"
#endif
