// cuda::atomic and cuda::atomic_ref, and their counterparts in cuda::std, whose scope is the system.
#pragma once

#include "atomic_operations.h"
#include "locked_operations.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w::detail {

template <typename T>
class owned_value {
public:
    owned_value() = default;  // Trivial, so that an atomic can be `__shared__`.
    constexpr owned_value(T value) noexcept : value_(value) {}
    owned_value(const owned_value&) = delete;

protected:
    W2W_ANYWHERE T* address() const volatile { return const_cast<T*>(&value_); }

private:
    alignas(sizeof(T)) mutable T value_;
};

template <typename T>
class borrowed_value {
public:
    constexpr explicit borrowed_value(const volatile T& value) noexcept : address_(const_cast<T*>(&value)) {}

protected:
    // The pointer never changes, and a volatile read would keep it out of registers.
    W2W_ANYWHERE T* address() const volatile { return const_cast<const borrowed_value*>(this)->address_; }

private:
    T* const address_;
};

template <typename T, cuda::thread_scope Scope>
using owned_operations =
    ::std::conditional_t<fits_atomic_word<T>, atomic_operations<T, Scope, owned_value<T>>, locked_operations<T, Scope>>;

}  // namespace w2w::detail

namespace w2w::cuda {

template <typename T, thread_scope Scope = thread_scope_system>
struct atomic : detail::owned_operations<T, Scope> {
    using Operations = detail::owned_operations<T, Scope>;
    using Operations::Operations;

    W2W_ANYWHERE T operator=(T value) noexcept { return this->store(value), value; }
    W2W_ANYWHERE T operator=(T value) volatile noexcept { return this->store(value), value; }
};

template <typename T, thread_scope Scope = thread_scope_system>
struct atomic_ref
    : detail::atomic_operations<::std::remove_cv_t<T>, Scope, detail::borrowed_value<::std::remove_cv_t<T>>> {
    constexpr explicit atomic_ref(T& value) noexcept : atomic_ref::atomic_operations(value) {}

    W2W_ANYWHERE T operator=(T value) const noexcept { return this->store(value), value; }
};

namespace std {

using cuda::atomic;
using cuda::atomic_ref;

using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_long = atomic<long>;
using atomic_ulong = atomic<unsigned long>;
using atomic_llong = atomic<long long>;
using atomic_ullong = atomic<unsigned long long>;
using atomic_size_t = atomic<::std::size_t>;
using atomic_int32_t = atomic<::std::int32_t>;
using atomic_uint32_t = atomic<::std::uint32_t>;
using atomic_int64_t = atomic<::std::int64_t>;
using atomic_uint64_t = atomic<::std::uint64_t>;

class atomic_flag {
public:
    atomic_flag() = default;
    constexpr atomic_flag(bool is_set) noexcept : is_set_(is_set) {}

    W2W_ANYWHERE bool test(memory_order order = memory_order_seq_cst) const noexcept {
        return is_set_.load(order) != 0;
    }
    W2W_ANYWHERE bool test_and_set(memory_order order = memory_order_seq_cst) noexcept {
        return is_set_.exchange(1, order) != 0;
    }
    W2W_ANYWHERE void clear(memory_order order = memory_order_seq_cst) noexcept { is_set_.store(0, order); }
    W2W_ANYWHERE void wait(bool old, memory_order order = memory_order_seq_cst) const noexcept {
        is_set_.wait(old, order);
    }
    W2W_ANYWHERE void notify_one() noexcept {}
    W2W_ANYWHERE void notify_all() noexcept {}

private:
    atomic<unsigned> is_set_;
};

}  // namespace std
}  // namespace w2w::cuda

}  // extern "C++"
#endif
