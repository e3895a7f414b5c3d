// The function objects of libcu++ that C++17 lacks, or has only for the host.
#pragma once

#include "namespaces.h"

#ifdef __cplusplus
extern "C++" {

#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace w2w::detail {

template <typename Result, typename Function>
struct with_result {
    mutable Function function;

    template <typename... Arguments>
    W2W_ANYWHERE Result operator()(Arguments&&... arguments) const {
        return function(::std::forward<Arguments>(arguments)...);
    }
};

template <typename Function>
struct negated {
    mutable Function function;

    template <typename... Arguments>
    W2W_ANYWHERE bool operator()(Arguments&&... arguments) const {
        return !function(::std::forward<Arguments>(arguments)...);
    }
};

}  // namespace w2w::detail

namespace w2w::cuda {

// Of two values that are equal or unordered, `maximum` returns the first and `minimum` the second.

template <typename T = void>
struct maximum {
    constexpr T operator()(const T& a, const T& b) const { return a < b ? b : a; }
};

template <>
struct maximum<void> {
    template <typename A, typename B>
    constexpr ::std::common_type_t<A, B> operator()(const A& a, const B& b) const {
        return a < b ? b : a;
    }
};

template <typename T = void>
struct minimum {
    constexpr T operator()(const T& a, const T& b) const { return a < b ? a : b; }
};

template <>
struct minimum<void> {
    template <typename A, typename B>
    constexpr ::std::common_type_t<A, B> operator()(const A& a, const B& b) const {
        return a < b ? a : b;
    }
};

template <typename Result, typename Function>
constexpr detail::with_result<Result, Function> proclaim_return_type(Function function) {
    return {::std::move(function)};
}

// It only allows CUB an optimisation.
template <typename Function>
constexpr Function proclaim_copyable_arguments(Function function) {
    return function;
}

namespace std {

struct identity {
    using is_transparent = void;

    // A temporary comes back by value, since rocThrust's iterators would keep a reference to it.
    template <typename T>
    constexpr T operator()(T&& value) const noexcept {
        return ::std::forward<T>(value);
    }
};

// `apply` is constexpr in C++17, and `invoke` is not.
template <typename Function, typename... Arguments>
constexpr decltype(auto) invoke(Function&& function, Arguments&&... arguments) {
    return ::std::apply(::std::forward<Function>(function),
                        ::std::forward_as_tuple(::std::forward<Arguments>(arguments)...));
}

template <typename Function>
constexpr detail::negated<Function> not_fn(Function function) {
    return {::std::move(function)};
}

}  // namespace std
}  // namespace w2w::cuda

}  // extern "C++"
#endif
