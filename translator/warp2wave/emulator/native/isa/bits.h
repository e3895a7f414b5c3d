// Bit operations that the scalar and vector units share.
#pragma once

#include "base.h"

namespace emulator {

// The searches give -1 where they find nothing.
template <class T>
u32 first_one_from_bottom(T value) {
    return value ? std::countr_zero(value) : -1;
}

template <class T>
u32 first_one_from_top(T value) {
    return value ? std::countl_zero(value) : -1;
}

template <class T>
u32 first_unlike_sign(T value) {
    return first_one_from_top(to_bits<T>(value < 0 ? ~value : value));
}

template <class T>
T extract_field(T value, u32 first, u32 count) {
    constexpr u32 width = sizeof(T) * 8;
    value >>= first % width;
    if (count >= width) return value;
    return count ? T(to_bits(value) << (width - count)) >> (width - count) : 0;
}

template <class To, class From>
To saturate(From value) {
    return std::clamp<From>(value, std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
}

}  // namespace emulator
