// `value << w2w::clamping(count)` shifts as NVIDIA GPUs do: a count of the type's width or more shifts every bit out.
// AMD GPUs use only the count's low bits, and clang assumes that no such shift happens. Host code, and the shift
// operators of classes, get the count as it is.
#pragma once

// For a macro that C reads too, and for a source that serves both vendors.
#if defined(__cplusplus) && defined(__HIP__)
#define W2W_CLAMPING w2w::clamping
#define W2W_ROTATING w2w::rotating
#else
#define W2W_CLAMPING
#define W2W_ROTATING
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
#include <utility>

#include "preferred.h"

namespace w2w {
namespace shifts {

template <typename T, typename Plain = typename std::decay<T>::type>
struct is_integer
    : std::integral_constant<bool, std::is_integral<Plain>::value ||
                                       (std::is_enum<Plain>::value && std::is_convertible<Plain, int>::value)> {};

template <typename T, bool IsInteger = true>
using if_integer = typename std::enable_if<is_integer<T>::value == IsInteger, int>::type;

template <typename Promoted>
constexpr Promoted left(Promoted shifted, unsigned places) {
    return places < 8 * sizeof(Promoted) ? Promoted(typename std::make_unsigned<Promoted>::type(shifted) << places) : 0;
}

// A negative value leaves its sign behind.
template <typename Promoted>
constexpr Promoted right(Promoted shifted, unsigned places) {
    return places < 8 * sizeof(Promoted) ? shifted >> places : shifted >> (8 * sizeof(Promoted) - 1) >> 1;
}

template <typename Count, bool IsOfRotation>
struct count {
    Count written;

    // nvcc reads the low 32 bits, and makes one instruction of an unsigned rotation, whose count wraps.
    template <typename Promoted>
    constexpr unsigned places() const {
        return IsOfRotation && std::is_unsigned<Promoted>::value ? unsigned(+written) % (8 * sizeof(Promoted))
                                                                 : unsigned(+written);
    }

    // For an operator that only the caller's scope can see.
    constexpr operator Count() const { return written; }
};

#define W2W_SHIFT(op, assigning, direction)                                                          \
    template <typename Integer, typename Count, bool IsOfRotation, if_integer<Integer> = 0>          \
    constexpr auto operator op(Integer shifted, count<Count, IsOfRotation> by)->decltype(+shifted) { \
        return shifts::direction(+shifted, by.template places<decltype(+shifted)>());                \
    }                                                                                                \
    template <typename Integer, typename Count, if_integer<Integer> = 0>                             \
    constexpr Integer& operator assigning(Integer& shifted, count<Count, false> by) {                \
        return shifted = typename std::remove_cv<Integer>::type(shifted op by), shifted;             \
    }                                                                                                \
    W2W_SHIFT_OF_CLASS(op)                                                                           \
    W2W_SHIFT_OF_CLASS(assigning)

// It is preferred to a class's own template, which would otherwise take `count` for the count's type.
#define W2W_SHIFT_OF_CLASS(op)                                                                 \
    template <typename Class, typename Count, bool IsOfRotation, if_integer<Class, false> = 0> \
    W2W_PREFERRED constexpr auto operator op(Class&& shifted, count<Count, IsOfRotation> by)   \
        ->decltype(static_cast<Class&&>(shifted) op Count(by.written)) {                       \
        return static_cast<Class&&>(shifted) op Count(by.written);                             \
    }

W2W_SHIFT(<<, <<=, left)
W2W_SHIFT(>>, >>=, right)
#undef W2W_SHIFT
#undef W2W_SHIFT_OF_CLASS

// Whether it is a class that converts to an integer, and has no operator of its own to shift one by it.
template <typename Class, typename = void>
struct stands_for_count : std::false_type {};

#ifdef __HIP_DEVICE_COMPILE__
template <typename Class>
__attribute__((host, device)) auto own_left(int)
    -> decltype(void(operator<<(0u, std::declval<Class>())), std::true_type());
template <typename Class>
__attribute__((host, device)) auto own_right(int)
    -> decltype(void(operator>>(0u, std::declval<Class>())), std::true_type());
template <typename>
__attribute__((host, device)) std::false_type own_left(...);
template <typename>
__attribute__((host, device)) std::false_type own_right(...);

template <typename Class>
struct stands_for_count<Class,
                        typename std::enable_if<!is_integer<Class>::value &&
                                                std::is_integral<decltype(+std::declval<const Class&>())>::value>::type>
    : std::integral_constant<bool, std::is_convertible<const Class&, int>::value &&
                                       std::is_copy_constructible<Class>::value &&
                                       !decltype(own_left<Class>(0))::value && !decltype(own_right<Class>(0))::value> {
};

template <typename Count, bool IsOfRotation>
using wrapped = count<Count, IsOfRotation>;
#else
template <typename Count, bool>
using wrapped = Count;
#endif

}  // namespace shifts

#define W2W_COUNT(name, is_of_rotation)                                                                       \
    template <typename Count, shifts::if_integer<Count> = 0>                                                  \
    constexpr shifts::wrapped<Count, is_of_rotation> name(Count count) {                                      \
        return shifts::wrapped<Count, is_of_rotation>{count};                                                 \
    }                                                                                                         \
    template <typename Class, typename std::enable_if<shifts::stands_for_count<Class>::value, int>::type = 0> \
    constexpr shifts::count<Class, is_of_rotation> name(Class&& count) {                                      \
        return {count};                                                                                       \
    }                                                                                                         \
    template <typename Class, shifts::if_integer<Class, false> = 0,                                           \
              typename std::enable_if<!shifts::stands_for_count<Class>::value, int>::type = 0>                \
    constexpr Class&& name(Class&& count) {                                                                   \
        return static_cast<Class&&>(count);                                                                   \
    }

W2W_COUNT(clamping, false)
W2W_COUNT(rotating, true)  // for both counts of `x << n | x >> (32 - n)`
#undef W2W_COUNT

// What earlier ports say. It takes only integers, and clamps on the host too.
struct clamped {
    unsigned long long places;

    constexpr explicit clamped(unsigned long long shift_count) : places(shift_count) {}

    // For the shift operators of classes.
    constexpr operator unsigned() const { return places; }
};

#define W2W_SHIFT(op, assigning, direction)                                                                 \
    template <typename Integer, typename = typename std::enable_if<!std::is_class<Integer>::value>::type>   \
    constexpr auto operator op(Integer shifted, clamped by)->decltype(+shifted) {                           \
        return shifts::direction(+shifted, by.places >> 32 ? ~0u : unsigned(by.places));                    \
    }                                                                                                       \
    template <typename Integer, typename = typename std::enable_if<std::is_integral<Integer>::value>::type> \
    constexpr Integer& operator assigning(Integer& shifted, clamped by) {                                   \
        return shifted = shifted op by;                                                                     \
    }

W2W_SHIFT(<<, <<=, left)
W2W_SHIFT(>>, >>=, right)
#undef W2W_SHIFT

}  // namespace w2w
}  // extern "C++"
#endif
