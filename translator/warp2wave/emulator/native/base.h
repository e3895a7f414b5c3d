// Number types and helpers that the whole emulator uses.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace emulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

template <class T>
using Unsigned =
    std::conditional_t<sizeof(T) == 8, u64,
                       std::conditional_t<sizeof(T) == 4, u32, std::conditional_t<sizeof(T) == 2, u16, u8>>>;

template <class T>
constexpr Unsigned<T> to_bits(T value) {
    return std::bit_cast<Unsigned<T>>(value);
}

// Takes as many of the low bits as T has.
template <class T>
constexpr T from_bits(u64 bits) {
    return std::bit_cast<T>(static_cast<Unsigned<T>>(bits));
}

template <class T>
T read_unaligned(const void* place) {
    T value;
    std::memcpy(&value, place, sizeof value);
    return value;
}

template <class T>
void write_unaligned(void* place, T value) {
    std::memcpy(place, &value, sizeof value);
}

constexpr u64 low_bits(unsigned count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u64 bit_field(u64 value, unsigned first, unsigned count) { return value >> first & low_bits(count); }
constexpr u64 divide_up(u64 value, u64 unit) { return (value + unit - 1) / unit; }
constexpr u64 round_up(u64 value, u64 unit) { return divide_up(value, unit) * unit; }

inline u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
inline std::byte* pointer_to(u64 address) { return reinterpret_cast<std::byte*>(address); }

// printf into a string.
[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

// State that must outlive static destructors, since programs call HIP from their own.
template <class T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

}  // namespace emulator
