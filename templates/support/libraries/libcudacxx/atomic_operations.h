// The operations that cuda::atomic and cuda::atomic_ref share.
#pragma once

#include "bit.h"
#include "scopes.h"

#ifdef __cplusplus
extern "C++" {

#ifdef __HIP_DEVICE_COMPILE__
#define W2W_ATOMIC(on_device, on_host, ...) __hip_atomic_##on_device(__VA_ARGS__, hip_scope<Scope>)
#else
#define W2W_ATOMIC(on_device, on_host, ...) __atomic_##on_host(__VA_ARGS__)
#endif

namespace w2w::detail {

// `Holder` gives the address of the value, which moves as an unsigned word of its size.
template <typename T, cuda::thread_scope Scope, typename Holder>
class atomic_operations : public Holder {
    static_assert(sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0, "gfx942's atomics have 1, 2, 4 or 8 bytes");

    using Order = cuda::memory_order;
    using Word =
        ::std::conditional_t<sizeof(T) <= 2, ::std::conditional_t<sizeof(T) == 1, ::std::uint8_t, ::std::uint16_t>,
                             ::std::conditional_t<sizeof(T) == 4, ::std::uint32_t, ::std::uint64_t>>;
    static constexpr Order strictest = cuda::memory_order_seq_cst;
#ifdef __HIP_DEVICE_COMPILE__
    static constexpr bool is_on_device = true;
#else
    static constexpr bool is_on_device = false;
#endif

public:
    using Holder::Holder;
    using value_type = T;
    using difference_type = ::std::conditional_t<::std::is_pointer_v<T>, ::std::ptrdiff_t, T>;
    static constexpr bool is_always_lock_free = true;
    static constexpr ::std::size_t required_alignment = sizeof(T);

    W2W_ANYWHERE bool is_lock_free() const volatile noexcept { return true; }

    W2W_ANYWHERE T load(Order order = strictest) const volatile noexcept {
        return value_of(W2W_ATOMIC(load, load_n, word(), order));
    }

    W2W_ANYWHERE void store(T value, Order order = strictest) const volatile noexcept {
        W2W_ATOMIC(store, store_n, word(), word_of(value), order);
    }

    W2W_ANYWHERE T exchange(T value, Order order = strictest) const volatile noexcept {
        return value_of(W2W_ATOMIC(exchange, exchange_n, word(), word_of(value), order));
    }

    W2W_ANYWHERE bool compare_exchange_strong(T& expected, T desired, Order success, Order failure) const
        volatile noexcept {
        Word seen = word_of(expected);
#ifdef __HIP_DEVICE_COMPILE__
        const bool is_done =
            __hip_atomic_compare_exchange_strong(word(), &seen, word_of(desired), success, failure, hip_scope<Scope>);
#else
        const bool is_done = __atomic_compare_exchange_n(word(), &seen, word_of(desired), false, success, failure);
#endif
        if (!is_done) expected = value_of(seen);
        return is_done;
    }

    W2W_ANYWHERE bool compare_exchange_strong(T& expected, T desired, Order order = strictest) const volatile noexcept {
        const Order failure = order == cuda::memory_order_acq_rel   ? cuda::memory_order_acquire
                              : order == cuda::memory_order_release ? cuda::memory_order_relaxed
                                                                    : order;
        return compare_exchange_strong(expected, desired, order, failure);
    }

    template <typename... Orders>
    W2W_ANYWHERE bool compare_exchange_weak(T& expected, T desired, Orders... orders) const volatile noexcept {
        return compare_exchange_strong(expected, desired, orders...);
    }

    W2W_ANYWHERE T fetch_add(difference_type step, Order order = strictest) const volatile noexcept {
        if constexpr (::std::is_pointer_v<T>) {
            return value_of(W2W_ATOMIC(fetch_add, fetch_add, word(), step * sizeof(*T()), order));
        } else if constexpr (::std::is_integral_v<T> || (::std::is_floating_point_v<T> && is_on_device)) {
            return W2W_ATOMIC(fetch_add, fetch_add, this->address(), step, order);
        } else {
            return update([&](T old) { return old + step; }, order);
        }
    }

    W2W_ANYWHERE T fetch_sub(difference_type step, Order order = strictest) const volatile noexcept {
        if constexpr (::std::is_integral_v<T>) {
            return fetch_add(static_cast<T>(0 - word_of(step)), order);
        } else {
            return fetch_add(-step, order);
        }
    }

    W2W_ANYWHERE T fetch_and(T bits, Order order = strictest) const volatile noexcept {
        return W2W_ATOMIC(fetch_and, fetch_and, this->address(), bits, order);
    }
    W2W_ANYWHERE T fetch_or(T bits, Order order = strictest) const volatile noexcept {
        return W2W_ATOMIC(fetch_or, fetch_or, this->address(), bits, order);
    }
    W2W_ANYWHERE T fetch_xor(T bits, Order order = strictest) const volatile noexcept {
        return W2W_ATOMIC(fetch_xor, fetch_xor, this->address(), bits, order);
    }

    W2W_ANYWHERE T fetch_min(T value, Order order = strictest) const volatile noexcept {
#ifdef __HIP_DEVICE_COMPILE__
        if constexpr (::std::is_integral_v<T>)
            return __hip_atomic_fetch_min(this->address(), value, order, hip_scope<Scope>);
#endif
        return update([&](T old) { return value < old ? value : old; }, order);
    }

    W2W_ANYWHERE T fetch_max(T value, Order order = strictest) const volatile noexcept {
#ifdef __HIP_DEVICE_COMPILE__
        if constexpr (::std::is_integral_v<T>)
            return __hip_atomic_fetch_max(this->address(), value, order, hip_scope<Scope>);
#endif
        return update([&](T old) { return old < value ? value : old; }, order);
    }

    // A waiter polls, so it needs no notice.
    W2W_ANYWHERE void wait(T old, Order order = strictest) const volatile noexcept {
        while (word_of(load(order)) == word_of(old)) detail::pause();
    }
    W2W_ANYWHERE void notify_one() const volatile noexcept {}
    W2W_ANYWHERE void notify_all() const volatile noexcept {}

    W2W_ANYWHERE operator T() const volatile noexcept { return load(); }
    W2W_ANYWHERE T operator++(int) const volatile noexcept { return fetch_add(1); }
    W2W_ANYWHERE T operator--(int) const volatile noexcept { return fetch_sub(1); }
    W2W_ANYWHERE T operator++() const volatile noexcept { return *this += 1; }
    W2W_ANYWHERE T operator--() const volatile noexcept { return *this -= 1; }
    W2W_ANYWHERE T operator+=(difference_type step) const volatile noexcept { return fetch_add(step) + step; }
    W2W_ANYWHERE T operator-=(difference_type step) const volatile noexcept { return fetch_sub(step) - step; }
    W2W_ANYWHERE T operator&=(T bits) const volatile noexcept { return fetch_and(bits) & bits; }
    W2W_ANYWHERE T operator|=(T bits) const volatile noexcept { return fetch_or(bits) | bits; }
    W2W_ANYWHERE T operator^=(T bits) const volatile noexcept { return fetch_xor(bits) ^ bits; }

private:
    W2W_ANYWHERE Word* word() const volatile { return reinterpret_cast<Word*>(this->address()); }
    W2W_ANYWHERE static Word word_of(T value) { return cuda::std::bit_cast<Word>(value); }
    W2W_ANYWHERE static T value_of(Word bits) { return cuda::std::bit_cast<T>(bits); }

    template <typename Change>
    W2W_ANYWHERE T update(Change change, Order order) const volatile {
        T old = load(cuda::memory_order_relaxed);
        while (!compare_exchange_strong(old, change(old), order)) {
        }
        return old;
    }
};

}  // namespace w2w::detail

#undef W2W_ATOMIC

}  // extern "C++"
#endif
