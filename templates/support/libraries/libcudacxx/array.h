// cuda::std::array. The standard library's cannot be filled, swapped or compared in device code before C++20.
#pragma once

#include "tuple.h"

#ifdef __cplusplus
extern "C++" {

#include <iterator>

namespace w2w::cuda::std {

template <typename T, ::std::size_t Count>
struct array {
    using value_type = T;
    using size_type = ::std::size_t;
    using difference_type = ::std::ptrdiff_t;
    using reference = T&;
    using const_reference = const T&;
    using pointer = T*;
    using const_pointer = const T*;
    using iterator = T*;
    using const_iterator = const T*;

    T items[Count > 0 ? Count : 1];

    constexpr T* data() noexcept { return items; }
    constexpr T* begin() noexcept { return items; }
    constexpr T* end() noexcept { return items + Count; }
    constexpr auto rbegin() noexcept { return ::std::make_reverse_iterator(end()); }
    constexpr auto rend() noexcept { return ::std::make_reverse_iterator(begin()); }
    constexpr T& front() { return items[0]; }
    constexpr T& back() { return items[Count - 1]; }
    constexpr T& operator[](size_type index) { return items[index]; }
    constexpr T& at(size_type index) { return items[checked(index)]; }

    constexpr const T* data() const noexcept { return items; }
    constexpr const T* begin() const noexcept { return items; }
    constexpr const T* end() const noexcept { return items + Count; }
    constexpr const T* cbegin() const noexcept { return begin(); }
    constexpr const T* cend() const noexcept { return end(); }
    constexpr auto rbegin() const noexcept { return ::std::make_reverse_iterator(end()); }
    constexpr auto rend() const noexcept { return ::std::make_reverse_iterator(begin()); }
    constexpr const T& front() const { return items[0]; }
    constexpr const T& back() const { return items[Count - 1]; }
    constexpr const T& operator[](size_type index) const { return items[index]; }
    constexpr const T& at(size_type index) const { return items[checked(index)]; }

    constexpr size_type size() const noexcept { return Count; }
    constexpr size_type max_size() const noexcept { return Count; }
    constexpr bool empty() const noexcept { return Count == 0; }

    constexpr void fill(const T& value) {
        for (T& item : *this) item = value;
    }

    constexpr void swap(array& other) { std::swap(items, other.items); }

    friend constexpr bool operator==(const array& a, const array& b) {
        for (size_type i = 0; i != Count; ++i) {
            if (!(a[i] == b[i])) return false;
        }
        return true;
    }

    friend constexpr bool operator<(const array& a, const array& b) {
        for (size_type i = 0; i != Count; ++i) {
            if (a[i] < b[i] || b[i] < a[i]) return a[i] < b[i];
        }
        return false;
    }

    friend constexpr bool operator!=(const array& a, const array& b) { return !(a == b); }
    friend constexpr bool operator>(const array& a, const array& b) { return b < a; }
    friend constexpr bool operator<=(const array& a, const array& b) { return !(b < a); }
    friend constexpr bool operator>=(const array& a, const array& b) { return !(a < b); }

private:
    static constexpr size_type checked(size_type index) {
        if (index >= Count) __builtin_trap();
        return index;
    }
};

template <typename T, typename... Rest>
array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

template <::std::size_t Index, typename T, ::std::size_t Count>
constexpr T& get(array<T, Count>& items) noexcept {
    return items[Index];
}

template <::std::size_t Index, typename T, ::std::size_t Count>
constexpr const T& get(const array<T, Count>& items) noexcept {
    return items[Index];
}

template <::std::size_t Index, typename T, ::std::size_t Count>
constexpr T&& get(array<T, Count>&& items) noexcept {
    return ::std::move(items[Index]);
}

template <::std::size_t Index, typename T, ::std::size_t Count>
constexpr const T&& get(const array<T, Count>&& items) noexcept {
    return ::std::move(items[Index]);
}

template <typename T, ::std::size_t Count>
constexpr array<T, Count> to_array(const T (&items)[Count]) {
    array<T, Count> copy{};
    for (::std::size_t i = 0; i < Count; ++i) copy[i] = items[i];
    return copy;
}

}  // namespace w2w::cuda::std

template <typename T, std::size_t Count>
struct std::tuple_size<w2w::cuda::std::array<T, Count>> : integral_constant<size_t, Count> {};

template <std::size_t Index, typename T, std::size_t Count>
struct std::tuple_element<Index, w2w::cuda::std::array<T, Count>> {
    using type = T;
};

}  // extern "C++"
#endif
