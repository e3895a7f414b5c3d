// Integer arithmetic, and its carry chains. Sums and products wrap around unless they saturate.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/fields.h"
#include "operands.h"

namespace w2w {
namespace ptx {

template <typename Integer>
using twice =
    detail::choose<sizeof(Integer) == 8, detail::choose<std::is_signed_v<Integer>, __int128, b128>,
                   detail::choose<sizeof(Integer) == 4, detail::choose<std::is_signed_v<Integer>, int64_t, uint64_t>,
                                  detail::choose<std::is_signed_v<Integer>, int32_t, uint32_t>>>;

template <typename Integer, unsigned flags, typename Wide>
W2W_DEVICE_INLINE Integer fitted(Wide value) {
    return flags & sat ? detail::clamp_to<Integer>(value) : static_cast<Integer>(value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type add(in<Type> a, in<Type> b) {
    return lanewise([](auto x, auto y) { return fitted<decltype(x), flags>(twice<decltype(x)>(x) + y); }, a.value,
                    b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type sub(in<Type> a, in<Type> b) {
    return fitted<Type, flags>(twice<Type>(a.value) - b.value);
}

template <typename Type>
W2W_DEVICE_INLINE twice<Type> mul_wide(in<Type> a, in<Type> b) {
    return twice<Type>(a.value) * b.value;
}

template <typename Type>
W2W_DEVICE_INLINE Type mul_lo(in<Type> a, in<Type> b) {
    return static_cast<Type>(mul_wide<Type>(a, b));
}

template <typename Type>
W2W_DEVICE_INLINE Type mul_hi(in<Type> a, in<Type> b) {
    return static_cast<Type>(mul_wide<Type>(a, b) >> detail::width_of<Type>());
}

template <typename Type>
W2W_DEVICE_INLINE twice<Type> mad_wide(in<Type> a, in<Type> b, in<twice<Type>> c) {
    return add<twice<Type>>(mul_wide<Type>(a, b), c);
}

template <typename Type>
W2W_DEVICE_INLINE int64_t product24(Type a, Type b) {
    return int64_t{Type(uint32_t(a) << 8) >> 8} * (Type(uint32_t(b) << 8) >> 8);
}

template <typename Type>
W2W_DEVICE_INLINE Type mul24_lo(in<Type> a, in<Type> b) {
    return static_cast<Type>(product24(a.value, b.value));
}

template <typename Type>
W2W_DEVICE_INLINE Type mul24_hi(in<Type> a, in<Type> b) {
    return static_cast<Type>(product24(a.value, b.value) >> 16);
}

template <typename Type>
W2W_DEVICE_INLINE Type neg(in<Type> a) {
    return sub<Type>(0, a);
}

template <typename Type>
W2W_DEVICE_INLINE Type absolute(in<Type> a) {
    return a.value < 0 ? neg<Type>(a) : a.value;
}

template <typename Type>
W2W_DEVICE_INLINE Type sad(in<Type> a, in<Type> b, in<Type> c) {
    return add<Type>(a.value < b.value ? sub<Type>(b, a) : sub<Type>(a, b), c);
}

// PTX leaves the result of a division by zero open, but not the rest of the program, as C++ would.
template <typename Type>
W2W_DEVICE_INLINE Type div(in<Type> a, in<Type> b) {
    if (std::is_signed_v<Type> && b.value == Type(-1)) return neg<Type>(a);
    return b.value ? a.value / b.value : Type(-1);
}

template <typename Type>
W2W_DEVICE_INLINE Type rem(in<Type> a, in<Type> b) {
    return b.value ? sub<Type>(a, mul_lo<Type>(div<Type>(a, b), b)) : Type(-1);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type minimum(in<Type> a, in<Type> b) {
    const auto pick = [](auto x, auto y) {
        return flags & relu && detail::smaller(x, y) < 0 ? decltype(x){} : detail::smaller(x, y);
    };
    return lanewise(pick, a.value, b.value);
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type maximum(in<Type> a, in<Type> b) {
    const auto pick = [](auto x, auto y) {
        return flags & relu && detail::larger(x, y) < 0 ? decltype(x){} : detail::larger(x, y);
    };
    return lanewise(pick, a.value, b.value);
}

template <typename Like, typename Signed>
using with_sign_of = detail::choose<std::is_signed_v<Like>, Signed, std::make_unsigned_t<Signed>>;

template <typename A, typename B>
W2W_DEVICE_INLINE uint32_t dp4a(in<A> a, in<B> b, in<uint32_t> c) {
    return detail::dot_fields<with_sign_of<A, int8_t>, with_sign_of<B, int8_t>>(a.value, b.value, c.value);
}

template <typename A, typename B>
W2W_DEVICE_INLINE uint32_t dp2a_lo(in<A> a, in<B> b, in<uint32_t> c) {
    return detail::dot_fields<with_sign_of<A, int16_t>, with_sign_of<B, int8_t>>(a.value, b.value, c.value);
}

template <typename A, typename B>
W2W_DEVICE_INLINE uint32_t dp2a_hi(in<A> a, in<B> b, in<uint32_t> c) {
    return dp2a_lo<A, B>(a, b.value >> 16, c);
}

// The thread's carry flag, for a chain that runs through several statements. Where the compiler sees the whole chain it
// keeps the flag in a register, and drops this array.
static W2W_DEVICE_INLINE bool& carry() {
    __shared__ bool flags[1024];
    return flags[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
}

// Hides how an operand was computed. clang turns `(x + y) + 0 + carry` into one addition of x, y and the carry, whose
// own carry then includes that of `x + y`. It does the same to differences.
template <typename Bits>
W2W_DEVICE_INLINE Bits sealed(Bits value) {
#ifdef __AMDGCN__
    if (!__builtin_constant_p(value)) __asm__("" : "+v"(value));
#endif
    return value;
}

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type addc(in<Type> a, in<Type> b, bool& flag) {
    using Bits = detail::bits_of<Type>;
    if (!(flags & cc)) return Bits(a.value) + Bits(b.value) + flag;
    Bits sum;
    const bool first = __builtin_add_overflow(sealed<Bits>(a.value), sealed<Bits>(b.value), &sum);
    const bool second = __builtin_add_overflow(sum, Bits(flag), &sum);
    flag = first | second;
    return sum;
}

template <typename Type>
W2W_DEVICE_INLINE Type add_cc(in<Type> a, in<Type> b, bool& flag) {
    return addc<Type, cc>(a, b, flag = false);
}

// As on NVIDIA's GPUs, a subtraction adds the complement, so the flag is set where there is no borrow.
template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type subc(in<Type> a, in<Type> b, bool& flag) {
    return addc<Type, flags>(a, ~b.value, flag);
}

template <typename Type>
W2W_DEVICE_INLINE Type sub_cc(in<Type> a, in<Type> b, bool& flag) {
    return subc<Type, cc>(a, b, flag = true);
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
