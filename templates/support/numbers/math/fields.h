// A 32-bit word as four bytes or two halves.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "bits.h"

namespace w2w {
namespace detail {

template <typename Field>
W2W_INLINE int field(uint32_t word, unsigned index) {
    return static_cast<Field>(word >> index * width_of<Field>());
}

// Applies `operation` to each field, as ints, and keeps the low bits of its results.
template <typename Field, typename Operation>
W2W_INLINE uint32_t map_fields(uint32_t a, uint32_t b, uint32_t c, Operation operation) {
    uint32_t word = 0;
    for (unsigned at = 0; at < 4 / sizeof(Field); ++at) {
        const bits_of<Field> result = operation(field<Field>(a, at), field<Field>(b, at), field<Field>(c, at));
        word |= uint32_t{result} << at * width_of<Field>();
    }
    return word;
}

// Four nibbles, each in a byte of its own.
W2W_INLINE uint32_t spread_nibbles(uint32_t nibbles) {
    const uint32_t pairs = (nibbles & 0xff) | (nibbles & 0xff00) << 8;
    return (pairs | pairs << 4) & 0x0f0f0f0f;
}

// The low three bits of each nibble of `selector` pick one of eight bytes.
W2W_DEVICE_INLINE uint32_t picked_bytes(uint32_t low, uint32_t high, uint32_t selector) {
    return __builtin_amdgcn_perm(high, low, spread_nibbles(selector) & 0x07070707);
}

W2W_INLINE int distance(int a, int b) { return a < b ? b - a : a - b; }

// A half rounds away from zero.
W2W_INLINE int average(int a, int b) { return (a + b + (a + b >= 0)) >> 1; }

// The fields of `a`, times as many bytes of `b`, from byte `first` on.
template <typename Field, typename Byte>
W2W_DEVICE_INLINE uint32_t dot_fields(uint32_t a, uint32_t b, uint32_t sum, unsigned first = 0) {
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
    if (std::is_same<Field, int8_t>::value && std::is_same<Byte, int8_t>::value)
        return __builtin_amdgcn_sdot4(a, b, sum, false);
    if (std::is_same<Field, uint8_t>::value && std::is_same<Byte, uint8_t>::value)
        return __builtin_amdgcn_udot4(a, b, sum, false);
#endif
    for (unsigned at = 0; at < 4 / sizeof(Field); ++at) sum += field<Field>(a, at) * field<Byte>(b, first + at);
    return sum;
}

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
