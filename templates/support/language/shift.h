// `value << w2w::clamped(count)` shifts as NVIDIA GPUs do: a count of the type's width or more shifts every bit out.
// AMD GPUs use only the count's low bits, so there a shift by 32 changes nothing.
#pragma once

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace w2w {

struct clamped {
    unsigned long long places;

    constexpr explicit clamped(unsigned long long shift_count) : places(shift_count) {}

    // For the shift operators of classes.
    constexpr operator unsigned() const { return places; }
};

template <typename Integer, typename Promoted = decltype(+Integer()),
          typename = typename std::enable_if<!std::is_class<Integer>::value>::type>
constexpr Promoted operator<<(Integer shifted, clamped by) {
    return by.places < 8 * sizeof(Promoted)
               ? Promoted(typename std::make_unsigned<Promoted>::type(shifted) << by.places)
               : 0;
}

// A negative value leaves its sign behind.
template <typename Integer, typename Promoted = decltype(+Integer()),
          typename = typename std::enable_if<!std::is_class<Integer>::value>::type>
constexpr Promoted operator>>(Integer shifted, clamped by) {
    return by.places < 8 * sizeof(Promoted) ? shifted >> by.places : shifted >> (8 * sizeof(Promoted) - 1) >> 1;
}

template <typename Integer, typename = typename std::enable_if<std::is_integral<Integer>::value>::type>
constexpr Integer& operator<<=(Integer& shifted, clamped by) {
    return shifted = shifted << by;
}

template <typename Integer, typename = typename std::enable_if<std::is_integral<Integer>::value>::type>
constexpr Integer& operator>>=(Integer& shifted, clamped by) {
    return shifted = shifted >> by;
}

}  // namespace w2w
}  // extern "C++"
#endif
