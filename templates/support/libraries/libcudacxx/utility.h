// The parts of <utility> and <cstring> that device code cannot call in C++17. A constexpr function runs on both sides.
#pragma once

#include "type_traits.h"

#ifdef __cplusplus
extern "C++" {

#include <utility>

namespace w2w::cuda::std {

// As a call by argument lookup can see `::std::swap` too, the pack keeps the two from being ambiguous.
template <typename T, typename... None>
constexpr void swap(T& a, T& b, None...) {
    T first = ::std::move(a);
    a = ::std::move(b);
    b = ::std::move(first);
}

template <typename T, ::std::size_t Count>
constexpr void swap(T (&a)[Count], T (&b)[Count]) {
    for (::std::size_t i = 0; i < Count; ++i) std::swap(a[i], b[i]);
}

template <typename T, typename New = T>
constexpr T exchange(T& object, New&& value) {
    T old = ::std::move(object);
    object = ::std::forward<New>(value);
    return old;
}

template <typename Enum>
constexpr auto to_underlying(Enum value) noexcept {
    return static_cast<::std::underlying_type_t<Enum>>(value);
}

template <typename A, typename B>
constexpr bool cmp_less(A a, B b) noexcept {
    return static_cast<__int128_t>(a) < static_cast<__int128_t>(b);
}
template <typename A, typename B>
constexpr bool cmp_greater(A a, B b) noexcept {
    return std::cmp_less(b, a);
}
template <typename A, typename B>
constexpr bool cmp_less_equal(A a, B b) noexcept {
    return !std::cmp_less(b, a);
}
template <typename A, typename B>
constexpr bool cmp_greater_equal(A a, B b) noexcept {
    return !std::cmp_less(a, b);
}
template <typename A, typename B>
constexpr bool cmp_not_equal(A a, B b) noexcept {
    return std::cmp_less(a, b) || std::cmp_less(b, a);
}
template <typename A, typename B>
constexpr bool cmp_equal(A a, B b) noexcept {
    return !std::cmp_not_equal(a, b);
}

[[noreturn]] W2W_ANYWHERE inline void unreachable() { __builtin_unreachable(); }

W2W_ANYWHERE inline void* memcpy(void* target, const void* source, ::std::size_t size) {
    return __builtin_memcpy(target, source, size);
}
W2W_ANYWHERE inline void* memset(void* target, int byte, ::std::size_t size) {
    return __builtin_memset(target, byte, size);
}

}  // namespace w2w::cuda::std

}  // extern "C++"
#endif
