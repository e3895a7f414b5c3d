// C++20's span for C++17.
#pragma once

#include "array.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w::cuda::std {

inline constexpr ::std::size_t dynamic_extent = static_cast<::std::size_t>(-1);

template <typename T, ::std::size_t Extent = dynamic_extent>
class span {
    template <typename Range>
    using item_of = ::std::remove_pointer_t<decltype(::std::data(::std::declval<Range&>()))>;

public:
    using element_type = T;
    using value_type = ::std::remove_cv_t<T>;
    using size_type = ::std::size_t;
    using difference_type = ::std::ptrdiff_t;
    using pointer = T*;
    using const_pointer = const T*;
    using reference = T&;
    using const_reference = const T&;
    using iterator = T*;
    static constexpr size_type extent = Extent;

    span() = default;
    constexpr span(T* first, size_type count) : data_(first), size_(count) {}

    // A template, so that a count of 0 is not taken for a pointer.
    template <typename End, typename = ::std::enable_if_t<::std::is_convertible_v<End*, const T*>>>
    constexpr span(T* first, End* last) : span(first, static_cast<size_type>(last - first)) {}

    template <typename Range, typename = ::std::enable_if_t<::std::is_convertible_v<item_of<Range> (*)[], T (*)[]>>>
    constexpr span(Range&& range) : span(::std::data(range), ::std::size(range)) {}

    constexpr T* data() const noexcept { return data_; }
    constexpr size_type size() const noexcept { return Extent == dynamic_extent ? size_ : Extent; }
    constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
    constexpr bool empty() const noexcept { return size() == 0; }

    constexpr T* begin() const noexcept { return data_; }
    constexpr T* end() const noexcept { return data_ + size(); }
    constexpr auto rbegin() const noexcept { return ::std::make_reverse_iterator(end()); }
    constexpr auto rend() const noexcept { return ::std::make_reverse_iterator(begin()); }
    constexpr T& front() const { return data_[0]; }
    constexpr T& back() const { return data_[size() - 1]; }
    constexpr T& operator[](size_type index) const { return data_[index]; }

    constexpr span<T> first(size_type count) const { return {data_, count}; }
    constexpr span<T> last(size_type count) const { return {end() - count, count}; }
    constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const {
        return {data_ + offset, count == dynamic_extent ? size() - offset : count};
    }

    template <size_type Count>
    constexpr span<T, Count> first() const {
        return first(Count);
    }

    template <size_type Count>
    constexpr span<T, Count> last() const {
        return last(Count);
    }

    template <size_type Offset, size_type Count = dynamic_extent>
    constexpr span<T, Count == dynamic_extent && Extent != dynamic_extent ? Extent - Offset : Count> subspan() const {
        return subspan(Offset, Count);
    }

private:
    T* data_ = nullptr;
    size_type size_ = 0;
};

template <typename T, typename End>
span(T*, End) -> span<T>;
template <typename T, ::std::size_t Count>
span(T (&)[Count]) -> span<T, Count>;
template <typename T, ::std::size_t Count>
span(array<T, Count>&) -> span<T, Count>;
template <typename T, ::std::size_t Count>
span(const array<T, Count>&) -> span<const T, Count>;
template <typename Range>
span(Range&&) -> span<::std::remove_pointer_t<decltype(::std::declval<Range&>().data())>>;

template <typename T, ::std::size_t Extent>
W2W_ANYWHERE span<const ::std::byte> as_bytes(span<T, Extent> items) noexcept {
    return {reinterpret_cast<const ::std::byte*>(items.data()), items.size_bytes()};
}

template <typename T, ::std::size_t Extent>
W2W_ANYWHERE span<::std::byte> as_writable_bytes(span<T, Extent> items) noexcept {
    return {reinterpret_cast<::std::byte*>(items.data()), items.size_bytes()};
}

}  // namespace w2w::cuda::std

}  // extern "C++"
#endif
