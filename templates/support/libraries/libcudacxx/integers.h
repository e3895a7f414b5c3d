// The integer functions of <cuda/cmath>.
#pragma once

#include "bit.h"

#ifdef __cplusplus
extern "C++" {

#include <cmath>

namespace w2w::cuda {

// Either argument may be an enumerator. No sum is formed, so nothing overflows.
template <typename A, typename B>
constexpr auto ceil_div(A a, B b) noexcept {
    if constexpr (::std::is_enum_v<A>) {
        return cuda::ceil_div(static_cast<::std::underlying_type_t<A>>(a), b);
    } else if constexpr (::std::is_enum_v<B>) {
        return cuda::ceil_div(a, static_cast<::std::underlying_type_t<B>>(b));
    } else {
        return static_cast<::std::common_type_t<A, B>>(a / b + (a % b != 0));
    }
}

template <typename A, typename B>
constexpr auto round_up(A a, B b) noexcept {
    using Result = decltype(cuda::ceil_div(a, b));
    return static_cast<Result>(cuda::ceil_div(a, b) * static_cast<Result>(b));
}

template <typename A, typename B>
constexpr auto round_down(A a, B b) noexcept {
    using Result = decltype(cuda::ceil_div(a, b));
    return static_cast<Result>(static_cast<Result>(a) / static_cast<Result>(b) * static_cast<Result>(b));
}

template <typename T>
constexpr auto uabs(T x) noexcept {
    using Unsigned = ::std::make_unsigned_t<T>;
    return static_cast<Unsigned>(x > 0 ? static_cast<Unsigned>(x) : 0 - static_cast<Unsigned>(x));
}

template <typename T>
constexpr bool is_power_of_two(T x) noexcept {
    return std::has_single_bit(cuda::uabs(x));
}
template <typename T>
constexpr T next_power_of_two(T x) noexcept {
    return static_cast<T>(std::bit_ceil(cuda::uabs(x)));
}
template <typename T>
constexpr T prev_power_of_two(T x) noexcept {
    return static_cast<T>(std::bit_floor(cuda::uabs(x)));
}
template <typename T>
constexpr int ilog2(T x) noexcept {
    return std::bit_width(cuda::uabs(x)) - 1;
}
template <typename T>
constexpr int ceil_ilog2(T x) noexcept {
    return cuda::ilog2(x) + !cuda::is_power_of_two(x);
}

}  // namespace w2w::cuda

}  // extern "C++"
#endif
