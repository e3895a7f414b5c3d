// Pairs and tuples. The standard library's cannot be assigned in device code before C++20, so these add that.
#pragma once

#include "utility.h"

#ifdef __cplusplus
extern "C++" {

#include <tuple>

namespace w2w::cuda::std {

template <typename First, typename Second>
struct pair : ::std::pair<First, Second> {
    pair() = default;
    pair(const pair&) = default;
    pair(pair&&) = default;

    // clang would make inherited constructors host functions.
    template <typename A = First, typename B = Second,
              typename = ::std::enable_if_t<::std::is_constructible_v<::std::pair<First, Second>, A, B>>>
    constexpr pair(A&& a, B&& b) : ::std::pair<First, Second>(::std::forward<A>(a), ::std::forward<B>(b)) {}

    template <typename A, typename B>
    constexpr pair(const ::std::pair<A, B>& other) : ::std::pair<First, Second>(other.first, other.second) {}

    constexpr pair& operator=(const pair& other) { return operator= <First, Second>(other); }

    template <typename A, typename B>
    constexpr pair& operator=(const ::std::pair<A, B>& other) {
        this->first = other.first;
        this->second = other.second;
        return *this;
    }

    constexpr void swap(pair& other) { std::swap(*this, other); }
};

template <typename... Types>
struct tuple : ::std::tuple<Types...> {
    tuple() = default;
    tuple(const tuple&) = default;
    tuple(tuple&&) = default;

    template <typename... Values,
              typename = ::std::enable_if_t<::std::is_constructible_v<::std::tuple<Types...>, Values...>>>
    constexpr tuple(Values&&... values) : ::std::tuple<Types...>(::std::forward<Values>(values)...) {}

    constexpr tuple& operator=(const tuple& other) { return assign(other, ::std::index_sequence_for<Types...>()); }

    template <typename Other, typename = ::std::enable_if_t<::std::tuple_size<Other>::value == sizeof...(Types)>>
    constexpr tuple& operator=(const Other& other) {
        return assign(other, ::std::index_sequence_for<Types...>());
    }

    constexpr void swap(tuple& other) { std::swap(*this, other); }

private:
    template <typename Other, ::std::size_t... Index>
    constexpr tuple& assign(const Other& other, ::std::index_sequence<Index...>) {
        using ::std::get;
        ((void)(get<Index>(*this) = get<Index>(other)), ...);
        return *this;
    }
};

template <typename First, typename Second>
pair(First, Second) -> pair<First, Second>;

template <typename... Types>
tuple(Types...) -> tuple<Types...>;

}  // namespace w2w::cuda::std

template <typename First, typename Second>
struct std::tuple_size<w2w::cuda::std::pair<First, Second>> : integral_constant<size_t, 2> {};

template <std::size_t Index, typename First, typename Second>
struct std::tuple_element<Index, w2w::cuda::std::pair<First, Second>> : tuple_element<Index, pair<First, Second>> {};

template <typename... Types>
struct std::tuple_size<w2w::cuda::std::tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};

template <std::size_t Index, typename... Types>
struct std::tuple_element<Index, w2w::cuda::std::tuple<Types...>> : tuple_element<Index, tuple<Types...>> {};

namespace w2w::detail::element {

using ::std::get;

template <typename Tuple, typename = void>
inline constexpr bool is_foreign = true;

template <typename Tuple>
inline constexpr bool is_foreign<Tuple, ::std::void_t<decltype(::std::get<0>(::std::declval<Tuple&>()))>> = false;

template <::std::size_t Index, typename Tuple>
constexpr decltype(auto) by_lookup(Tuple&& tuple) {
    return get<Index>(::std::forward<Tuple>(tuple));
}

}  // namespace w2w::detail::element

namespace w2w::cuda::std {

using ::std::get;

// Thrust's tuples and pairs have a `get` of their own, which argument lookup finds.
template <::std::size_t Index, typename Tuple, typename = ::std::enable_if_t<detail::element::is_foreign<Tuple>>>
constexpr decltype(auto) get(Tuple&& tuple) {
    return detail::element::by_lookup<Index>(::std::forward<Tuple>(tuple));
}

template <typename Type, ::std::size_t Index = 0, typename Tuple,
          typename = ::std::enable_if_t<detail::element::is_foreign<Tuple>>>
constexpr decltype(auto) get(Tuple&& tuple) {
    if constexpr (::std::is_same_v<Type, ::std::tuple_element_t<Index, remove_cvref_t<Tuple>>>) {
        return std::get<Index>(::std::forward<Tuple>(tuple));
    } else {
        return std::get<Type, Index + 1>(::std::forward<Tuple>(tuple));
    }
}

template <typename First, typename Second>
constexpr pair<First, Second> make_pair(First first, Second second) {
    return {::std::move(first), ::std::move(second)};
}

template <typename... Types>
constexpr tuple<Types...> make_tuple(Types... values) {
    return tuple<Types...>(::std::move(values)...);
}

template <typename... Types>
constexpr tuple<Types&...> tie(Types&... values) {
    return tuple<Types&...>(values...);
}

template <typename... Types>
constexpr tuple<Types&&...> forward_as_tuple(Types&&... values) {
    return tuple<Types&&...>(::std::forward<Types>(values)...);
}

}  // namespace w2w::cuda::std

namespace w2w::detail {

template <typename Tuple>
using indices_of = ::std::make_index_sequence<::std::tuple_size<cuda::std::remove_cvref_t<Tuple>>::value>;

template <typename Function, typename Tuple, ::std::size_t... Index>
constexpr decltype(auto) apply_at(Function&& function, Tuple&& tuple, ::std::index_sequence<Index...>) {
    return ::std::forward<Function>(function)(element::by_lookup<Index>(::std::forward<Tuple>(tuple))...);
}

template <typename Tuple, ::std::size_t... Index>
constexpr auto as_standard(const Tuple& tuple, ::std::index_sequence<Index...>) {
    return ::std::tuple<::std::tuple_element_t<Index, Tuple>...>(element::by_lookup<Index>(tuple)...);
}

template <typename... Types>
constexpr cuda::std::tuple<Types...> from_standard(const ::std::tuple<Types...>& tuple) {
    return cuda::std::tuple<Types...>(tuple);
}

}  // namespace w2w::detail

namespace w2w::cuda::std {

template <typename Function, typename Tuple>
constexpr decltype(auto) apply(Function&& function, Tuple&& tuple) {
    return detail::apply_at(::std::forward<Function>(function), ::std::forward<Tuple>(tuple),
                            detail::indices_of<Tuple>());
}

template <typename... Tuples>
constexpr auto tuple_cat(const Tuples&... tuples) {
    return detail::from_standard(::std::tuple_cat(detail::as_standard(tuples, detail::indices_of<Tuples>())...));
}

}  // namespace w2w::cuda::std

}  // extern "C++"
#endif
