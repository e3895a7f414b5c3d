// Logic, shifts and bit fields. A count or position past the end of the word is clamped, where the hardware would wrap.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/fields.h"
#include "../warp/lanes.h"
#include "operands.h"

namespace w2w {
namespace ptx {

template <typename Type>
W2W_DEVICE_INLINE Type bit_and(in<Type> a, in<Type> b) {
    return a.value & b.value;
}

template <typename Type>
W2W_DEVICE_INLINE Type bit_or(in<Type> a, in<Type> b) {
    return a.value | b.value;
}

template <typename Type>
W2W_DEVICE_INLINE Type bit_xor(in<Type> a, in<Type> b) {
    return a.value ^ b.value;
}

template <typename Type>
W2W_DEVICE_INLINE Type bit_not(in<Type> a) {
    return a.value ^ Type(-1);
}

template <typename Type>
W2W_DEVICE_INLINE Type cnot(in<Type> a) {
    return !a.value;
}

// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
W2W_DEVICE_INLINE uint32_t lop3(in<uint32_t> a, in<uint32_t> b, in<uint32_t> c, in<uint32_t> table) {
    const auto pick = [](uint32_t by, uint32_t set, uint32_t clear) { return ((set ^ clear) & by) ^ clear; };
    const auto by_c = [&](int row) {
        return pick(c.value, -(table.value >> (row + 1) & 1), -(table.value >> row & 1));
    };
    return pick(a.value, pick(b.value, by_c(6), by_c(4)), pick(b.value, by_c(2), by_c(0)));
}

template <unsigned flags = 0>
W2W_DEVICE_INLINE several<uint32_t, 2> lop3_and_test(in<uint32_t> a, in<uint32_t> b, in<uint32_t> c, in<uint32_t> table,
                                                     in<bool> q) {
    const uint32_t result = lop3(a, b, c, table);
    return {{result, flags & with_or ? result || q.value : result && q.value}};
}

template <typename Type>
W2W_DEVICE_INLINE Type shl(in<Type> a, in<uint32_t> count) {
    return count.value < detail::width_of<Type>() ? Type(uint64_t(a.value) << count.value) : 0;
}

template <typename Type>
W2W_DEVICE_INLINE Type shr(in<Type> a, in<uint32_t> count) {
    return count.value < detail::width_of<Type>() ? a.value >> count.value : a.value < 0 ? Type(-1) : 0;
}

template <unsigned flags>
W2W_DEVICE_INLINE uint32_t limited(uint32_t count) {
    return flags & clamp ? detail::smaller(count, 32u) : count % 32;
}

template <unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t shf_l(in<uint32_t> low, in<uint32_t> high, in<uint32_t> count) {
    return pack<uint64_t>(low.value, high.value) << limited<flags>(count.value) >> 32;
}

template <unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t shf_r(in<uint32_t> low, in<uint32_t> high, in<uint32_t> count) {
    return pack<uint64_t>(low.value, high.value) >> limited<flags>(count.value);
}

template <typename Type>
W2W_DEVICE_INLINE uint32_t popc(in<Type> a) {
    return __builtin_popcountll(a.value);
}

template <typename Type>
W2W_DEVICE_INLINE uint32_t clz(in<Type> a) {
    return !a.value ? detail::width_of<Type>() : sizeof(Type) == 4 ? __builtin_clz(a.value) : __builtin_clzll(a.value);
}

template <typename Type>
W2W_DEVICE_INLINE Type brev(in<Type> a) {
    return sizeof(Type) == 4 ? __builtin_bitreverse32(a.value) : __builtin_bitreverse64(a.value);
}

// The highest bit that differs from the sign.
template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t bfind(in<Type> a) {
    const uint32_t zeros = clz<detail::bits_of<Type>>(a.value < 0 ? ~a.value : a.value),
                   last = detail::width_of<Type>() - 1;
    return zeros > last ? 0xffffffff : flags & shiftamt ? zeros : last - zeros;
}

template <typename Bits>
W2W_DEVICE_INLINE Bits low_bits(uint32_t count) {
    return ~shl<Bits>(-1, count);
}

template <typename Type>
W2W_DEVICE_INLINE Type bfe(in<Type> a, in<uint8_t> position, in<uint8_t> length) {
    const Type shifted = shr<Type>(a, position.value), mask = low_bits<detail::bits_of<Type>>(length.value);
    const bool is_negative = std::is_signed_v<Type> && length.value && shr<Type>(shifted, length.value - 1) & 1;
    return is_negative ? shifted | ~mask : shifted & mask;
}

template <typename Type>
W2W_DEVICE_INLINE Type bfi(in<Type> field, in<Type> word, in<uint8_t> position, in<uint8_t> length) {
    const Type mask = shl<Type>(low_bits<Type>(length.value), position.value);
    return (word.value & ~mask) | (shl<Type>(field, position.value) & mask);
}

template <unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t bmsk(in<uint32_t> position, in<uint32_t> length) {
    return shl<uint32_t>(low_bits<uint32_t>(limited<flags>(length.value)), limited<flags>(position.value));
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type szext(in<Type> a, in<uint32_t> length) {
    return bfe<Type>(a, 0, limited<flags>(length.value));
}

W2W_DEVICE_INLINE uint32_t fns(in<uint32_t> mask, in<uint32_t> base, in<int32_t> offset) {
    return w2w::fns(mask.value, base.value, offset.value);
}

// Each digit of the selector picks a byte. Its top bit asks for that byte's sign in every bit.
W2W_DEVICE_INLINE uint32_t prmt(in<uint32_t> a, in<uint32_t> b, in<uint32_t> selector) {
    const uint32_t bytes = detail::picked_bytes(a.value, b.value, selector.value);
    const uint32_t signs = (detail::spread_nibbles(selector.value) >> 3 & 0x01010101) * 0xff;
    return (bytes & ~signs) | ((bytes >> 7 & 0x01010101) * 0xff & signs);
}

// A mode of `prmt` is four selectors, of which the operand picks one.
enum prmt_mode : uint64_t {
    f4e = 0x6543'5432'4321'3210,
    b4e = 0x0123'7012'6701'5670,
    rc8 = 0x3333'2222'1111'0000,
    ecl = 0x3333'3222'3211'3210,
    ecr = 0x3210'2210'1110'0000,
    rc16 = 0x3232'1010'3232'1010,
};

template <prmt_mode mode>
W2W_DEVICE_INLINE uint32_t prmt(in<uint32_t> a, in<uint32_t> b, in<uint32_t> choice) {
    return prmt(a, b, uint64_t{mode} >> choice.value % 4 * 16);
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
