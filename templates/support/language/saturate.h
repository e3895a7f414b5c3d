// `(int)w2w::saturating(x)` converts as NVIDIA GPUs do: a float out of range gives the nearest limit. C++ leaves that
// undefined. Host code, and any operand but a float or a double, get the value as it is.
// `w2w::saturating<T>(x)` is for a conversion to T, which may be no integer. `w2w::saturating<w2w::exactly<T>>(x)`
// gives the T itself, for an argument that several overloads could take.
#pragma once

// For a macro that C reads too, and for a source that serves both vendors.
#if defined(__cplusplus) && defined(__HIP__)
#define W2W_SATURATING w2w::saturating
#define W2W_SATURATING_TO(...) w2w::saturating<__VA_ARGS__>
#else
#define W2W_SATURATING
#define W2W_SATURATING_TO(...)
#endif

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
#include <utility>

namespace w2w {

template <typename Integer>
struct exactly;

namespace casts {

#ifdef __HIP_DEVICE_COMPILE__

template <typename T, typename Plain = typename std::decay<T>::type>
struct is_integer : std::integral_constant<bool, std::is_integral<Plain>::value && !std::is_same<Plain, bool>::value> {
};

// These cost no instruction. They keep the optimiser from finding a value out of range, and deleting its conversion.
__attribute__((device, const)) int annotated(int, const void*, const void*, int) noexcept
    __asm("llvm.annotation.i32.p0");
__attribute__((device, const)) long annotated(long, const void*, const void*, int) noexcept
    __asm("llvm.annotation.i64.p0");

template <typename Floating>
__attribute__((device, always_inline)) inline Floating hidden(Floating value) {
    using Bits = typename std::conditional<sizeof(Floating) == 4, int, long>::type;
    return __builtin_bit_cast(Floating, annotated(__builtin_bit_cast(Bits, value), nullptr, nullptr, 0));
}

// `Converted` is what the instruction gives: a char or a short is the low bits of a 32-bit result.
template <typename Integer, typename Floating,
          typename Converted = typename std::conditional<
              (sizeof(Integer) >= 4), Integer,
              typename std::conditional<std::is_signed<Integer>::value, int, unsigned>::type>::type>
struct conversion {
    static constexpr Converted top_bit = Converted(Converted(1) << (8 * sizeof(Converted) - 1));
    static constexpr Converted least = std::is_signed<Converted>::value ? top_bit : 0;
    static constexpr Converted most = Converted(~least);
    static constexpr bool nan_is_zero = sizeof(Converted) == 4 && sizeof(Floating) == 4;

    static constexpr Converted by_comparing(Floating value) {
        return value >= Floating(most) ? +most : value <= Floating(least) ? +least : Converted(value);
    }

    // Converting first spares a branch.
    static constexpr Converted unless_nan(Floating value, Converted converted) {
        return !nan_is_zero && value != value ? +top_bit : converted;
    }

    // The GPU's own conversions to 32 bits saturate, and give 0 for a NaN.
    __attribute__((always_inline)) static constexpr Integer of(Floating value) {
        return Integer(sizeof(Converted) > 4 || __builtin_is_constant_evaluated() || __builtin_constant_p(value)
                           ? (value != value ? (nan_is_zero ? 0 : +top_bit) : by_comparing(value))
                           : unless_nan(value, Converted(hidden(value))));
    }
};

template <typename Floating>
struct integer_operand {
    Floating value;

    template <typename Integer, typename std::enable_if<is_integer<Integer>::value, int>::type = 0>
    __attribute__((always_inline)) constexpr operator Integer() const {
        return conversion<typename std::remove_cv<Integer>::type, Floating>::of(value);
    }
};

// Braces refuse to narrow, so they pass a float only to a constructor that keeps it one.
template <typename Class, typename Floating, typename = Class>
struct keeps : std::false_type {};

template <typename Class, typename Floating>
struct keeps<Class, Floating, decltype(Class{std::declval<Floating>()})> : std::true_type {};

template <typename Class, typename Floating, bool = std::is_class<Class>::value>
struct is_built_from_integer : std::false_type {};

template <typename Class, typename Floating>
struct is_built_from_integer<Class, Floating, true>
    : std::conditional<keeps<Class, float>::value || keeps<Class, Floating>::value, std::false_type,
                       std::is_constructible<Class, integer_operand<Floating>>>::type {};

template <typename Floating>
struct operand {
    Floating value;

    template <typename Integer, typename std::enable_if<is_integer<Integer>::value, int>::type = 0>
    __attribute__((always_inline)) constexpr operator Integer() const {
        return integer_operand<Floating>{value};
    }

    template <typename Other,
              typename std::enable_if<!is_integer<Other>::value && std::is_convertible<Floating, Other>::value,
                                      int>::type = 0>
    constexpr operator Other() const {
        return as<Other>(is_built_from_integer<typename std::remove_cv<Other>::type, Floating>());
    }

    template <typename Other>
    constexpr Other as(std::false_type) const {
        return value;
    }

    template <typename Class>
    constexpr Class as(std::true_type) const {
        return Class(integer_operand<Floating>{value});
    }
};

#define W2W_ASSIGNING(op, assigning)                                                           \
    template <typename Number, typename Floating,                                              \
              typename std::enable_if<std::is_arithmetic<Number>::value, int>::type = 0>       \
    constexpr Number& operator assigning(Number& changed, operand<Floating> by) {              \
        return changed = operand<decltype(changed op by.value)>{changed op by.value}, changed; \
    }

W2W_ASSIGNING(+, +=)
W2W_ASSIGNING(-, -=)
W2W_ASSIGNING(*, *=)
W2W_ASSIGNING(/, /=)
#undef W2W_ASSIGNING

template <typename From>
struct is_floating
    : std::integral_constant<bool, std::is_same<From, float>::value || std::is_same<From, double>::value> {};

template <typename To, typename From>
struct wrapping {
    using by_constructor = is_built_from_integer<
        typename std::conditional<is_floating<From>::value, typename std::remove_cv<To>::type, void>::type, From>;
    static constexpr bool converts = (is_integer<To>::value && is_floating<From>::value) || by_constructor::value;
    using held = typename std::conditional<converts, operand<From>, From>::type;
    using given = held;
};

template <typename Integer, typename From>
struct wrapping<exactly<Integer>, From> : wrapping<Integer, From> {
    using given = typename std::conditional<is_floating<From>::value, Integer, From>::type;
};

#else

template <typename To, typename From>
struct wrapping {
    using held = From;
    using given = From;
};

#endif

}  // namespace casts

// By value, so that a bit-field or a constant with no definition will do.
template <typename To = int, typename From, typename std::enable_if<std::is_scalar<From>::value, int>::type = 0>
constexpr typename casts::wrapping<To, From>::given saturating(From value) {
    return typename casts::wrapping<To, From>::held{value};
}

template <typename To = int, typename Class,
          typename std::enable_if<!std::is_scalar<typename std::decay<Class>::type>::value, int>::type = 0>
constexpr Class&& saturating(Class&& value) {
    return static_cast<Class&&>(value);
}

}  // namespace w2w
}  // extern "C++"
#endif
