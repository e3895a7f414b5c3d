// The traits of libcu++ that C++17 lacks.
#pragma once

#include "namespaces.h"

#ifdef __cplusplus
extern "C++" {

#include <type_traits>

struct __half;
struct __hip_bfloat16;

namespace w2w::cuda {

template <typename T>
inline constexpr bool is_floating_point_v =
    ::std::is_floating_point_v<T> || ::std::is_same_v<const volatile T, const volatile __half> ||
    ::std::is_same_v<const volatile T, const volatile __hip_bfloat16>;

template <typename T>
struct is_floating_point : ::std::bool_constant<is_floating_point_v<T>> {};

namespace std {

template <typename T>
struct type_identity {
    using type = T;
};

template <typename T>
using type_identity_t = typename type_identity<T>::type;

template <typename T>
using remove_cvref_t = ::std::remove_cv_t<::std::remove_reference_t<T>>;

template <typename T>
struct remove_cvref : type_identity<remove_cvref_t<T>> {};

constexpr bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }

}  // namespace std
}  // namespace w2w::cuda

}  // extern "C++"
#endif
