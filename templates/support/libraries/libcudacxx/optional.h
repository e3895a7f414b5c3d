// cuda::std::optional. The standard library's cannot be changed in device code before C++20, so this adds that.
#pragma once

#include "utility.h"

#ifdef __cplusplus
extern "C++" {

#include <optional>

namespace w2w::cuda::std {

using ::std::nullopt;
using ::std::nullopt_t;

template <typename T>
struct optional : ::std::optional<T> {
    optional() = default;

    // clang would make inherited constructors host functions.
    template <typename Value = T, typename = ::std::enable_if_t<::std::is_constructible_v<::std::optional<T>, Value> &&
                                                                !::std::is_same_v<remove_cvref_t<Value>, optional>>>
    constexpr optional(Value&& value) : ::std::optional<T>(::std::forward<Value>(value)) {}

    template <typename... Arguments>
    constexpr explicit optional(::std::in_place_t tag, Arguments&&... arguments)
        : ::std::optional<T>(tag, ::std::forward<Arguments>(arguments)...) {}

    template <typename... Arguments>
    constexpr T& emplace(Arguments&&... arguments) {
        *this = optional(::std::in_place, ::std::forward<Arguments>(arguments)...);
        return **this;
    }

    constexpr void reset() noexcept { *this = optional(); }
    constexpr void swap(optional& other) { std::swap(*this, other); }

#ifdef __HIP_DEVICE_COMPILE__
    constexpr T& value() { return check(), **this; }
    constexpr const T& value() const { return check(), **this; }

private:
    constexpr void check() const {
        if (!this->has_value()) __builtin_trap();
    }
#endif
};

template <typename T>
optional(T) -> optional<T>;

// The standard library's comparisons would take a derived class for a value.
#define W2W_COMPARE_OPTIONALS(op)                                            \
    template <typename A, typename B>                                        \
    constexpr bool operator op(const optional<A>& a, const optional<B>& b) { \
        return a && b ? *a op * b : a.has_value() op b.has_value();          \
    }
W2W_COMPARE_OPTIONALS(==)
W2W_COMPARE_OPTIONALS(!=)
W2W_COMPARE_OPTIONALS(<)
W2W_COMPARE_OPTIONALS(<=)
W2W_COMPARE_OPTIONALS(>)
W2W_COMPARE_OPTIONALS(>=)
#undef W2W_COMPARE_OPTIONALS

template <typename T>
constexpr optional<::std::decay_t<T>> make_optional(T&& value) {
    return optional<::std::decay_t<T>>(::std::forward<T>(value));
}

}  // namespace w2w::cuda::std

}  // extern "C++"
#endif
