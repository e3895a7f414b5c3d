// The bits of a half, and of a pair. In HIP's structs, `{0x3c00}` is a number and not bits, and a pair's members are
// structs.
#pragma once

#include "../halves.h"
#include "bits.h"

extern "C++" {
namespace w2w {

struct half_raw {
    unsigned short x;

    half_raw() = default;
    W2W_INLINE constexpr half_raw(unsigned short bits) : x(bits) {}
    W2W_INLINE half_raw(const __half& value) : x(detail::to_bits(value)) {}
    W2W_INLINE half_raw(const volatile __half& value) : x(reinterpret_cast<const volatile unsigned short&>(value)) {}
#ifdef W2W_HALF_HAS_MEMBERS
    W2W_INLINE constexpr operator __half() const { return __half(detail::half_bits{x}); }
#else
    W2W_INLINE operator __half() const { return detail::from_bits<__half>(x); }
#endif
};

struct alignas(4) half2_raw {
    unsigned short x, y;

    half2_raw() = default;
    W2W_INLINE constexpr half2_raw(unsigned short low, unsigned short high) : x(low), y(high) {}
    W2W_INLINE half2_raw(const __half2& pair) : x(detail::to_bits(pair)), y(detail::to_bits(pair) >> 16) {}
    W2W_INLINE operator __half2() const { return detail::bit_cast<__half2>(*this); }
};

}  // namespace w2w
}  // extern "C++"
