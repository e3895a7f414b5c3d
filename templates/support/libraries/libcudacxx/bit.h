// C++20's <bit> for C++17, and libcu++'s bit fields.
#pragma once

#include "type_traits.h"

#ifdef __cplusplus
extern "C++" {

#include <cstdint>

namespace w2w::detail {

template <typename T>
inline constexpr int bits_in = 8 * sizeof(T);

}  // namespace w2w::detail

namespace w2w::cuda {
namespace std {

enum class endian { little = __ORDER_LITTLE_ENDIAN__, big = __ORDER_BIG_ENDIAN__, native = __BYTE_ORDER__ };

template <typename To, typename From>
constexpr To bit_cast(const From& from) noexcept {
    static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
    if constexpr (::std::is_trivially_copyable_v<To> && ::std::is_trivially_copyable_v<From>) {
        return __builtin_bit_cast(To, from);
    } else {  // Some of HIP's 16-bit floats have copy constructors.
        To to{};
        __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
        return to;
    }
}

template <typename T>
constexpr int popcount(T x) noexcept {
    if constexpr (sizeof(T) > 8) return __builtin_popcountll(x >> 64) + __builtin_popcountll(x);
    return __builtin_popcountll(x);
}

template <typename T>
constexpr int bit_width(T x) noexcept {
    if constexpr (sizeof(T) > 8) {
        if (x >> 64 != 0) return 128 - __builtin_clzll(x >> 64);
    }
    return x == 0 ? 0 : 64 - __builtin_clzll(x);
}

template <typename T>
constexpr int countr_zero(T x) noexcept {
    if constexpr (sizeof(T) > 8) return std::popcount(~x & (x - 1));
    return x == 0 ? detail::bits_in<T> : __builtin_ctzll(x);
}

template <typename T>
constexpr int countl_zero(T x) noexcept {
    return detail::bits_in<T> - std::bit_width(x);
}
template <typename T>
constexpr int countl_one(T x) noexcept {
    return std::countl_zero(static_cast<T>(~x));
}
template <typename T>
constexpr int countr_one(T x) noexcept {
    return std::countr_zero(static_cast<T>(~x));
}
template <typename T>
constexpr bool has_single_bit(T x) noexcept {
    return std::popcount(x) == 1;
}
template <typename T>
constexpr T bit_floor(T x) noexcept {
    return x == 0 ? x : static_cast<T>(T{1} << (std::bit_width(x) - 1));
}
template <typename T>
constexpr T bit_ceil(T x) noexcept {
    return x <= 1 ? T{1} : static_cast<T>(T{1} << std::bit_width(static_cast<T>(x - 1)));
}

template <typename T>
constexpr T rotl(T x, int count) noexcept {
    constexpr unsigned bits = detail::bits_in<T>;
    const unsigned left = static_cast<unsigned>(count) % bits;
    return static_cast<T>(x << left | x >> (bits - left) % bits);
}

template <typename T>
constexpr T rotr(T x, int count) noexcept {
    return std::rotl(x, -(count % detail::bits_in<T>));
}

template <typename T>
constexpr T byteswap(T x) noexcept {
    if constexpr (sizeof(T) > 8) {
        return static_cast<T>(__uint128_t{__builtin_bswap64(x)} << 64 | __builtin_bswap64(x >> 64));
    } else {
        return static_cast<T>(__builtin_bswap64(static_cast<::std::uint64_t>(x)) >> (64 - detail::bits_in<T>));
    }
}

}  // namespace std

template <typename T = ::std::uint32_t>
constexpr T bitmask(int start, int width) noexcept {
    return width == 0 ? T{0} : static_cast<T>(static_cast<T>(~T{0}) >> (detail::bits_in<T> - width) << start);
}

template <typename T>
constexpr T bitfield_extract(T value, int start, int width) noexcept {
    return width == 0 ? T{0} : static_cast<T>((value & cuda::bitmask<T>(start, width)) >> start);
}

template <typename T>
constexpr T bitfield_insert(T target, T source, int start, int width) noexcept {
    const T mask = cuda::bitmask<T>(start, width);
    return width == 0 ? target : static_cast<T>((target & ~mask) | (source << start & mask));
}

template <typename T>
constexpr T bit_reverse(T value) noexcept {
    value = std::byteswap(value);
    for (int run = 4; run > 0; run /= 2) {
        const T low = static_cast<T>(static_cast<T>(~T{0}) / ((1 << run) + 1));
        value = static_cast<T>((value & low) << run | (value >> run & low));
    }
    return value;
}

}  // namespace w2w::cuda

}  // extern "C++"
#endif
