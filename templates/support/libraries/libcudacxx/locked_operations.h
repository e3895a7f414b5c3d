// The operations of a cuda::atomic whose value no instruction can move whole. As in libcu++, it holds a lock,
// and values are compared with their own `==`.
#pragma once

#include "scopes.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w::detail {

template <typename T>
inline constexpr bool fits_atomic_word = sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0;

// Taking and freeing the lock orders memory more strictly than any order that a caller can ask for.
template <typename T, cuda::thread_scope Scope>
class locked_operations {
public:
    using value_type = T;
    static constexpr bool is_always_lock_free = false;

    locked_operations() = default;
    constexpr locked_operations(T value) noexcept : value_(value), lock_(0) {}
    locked_operations(const locked_operations&) = delete;

    W2W_ANYWHERE bool is_lock_free() const volatile noexcept { return false; }

    W2W_ANYWHERE T load(cuda::memory_order = {}) const volatile noexcept {
        return locked([](T&) {});
    }
    W2W_ANYWHERE T exchange(T value, cuda::memory_order = {}) const volatile noexcept {
        return locked([&](T& held) { held = value; });
    }
    W2W_ANYWHERE void store(T value, cuda::memory_order = {}) const volatile noexcept { exchange(value); }
    W2W_ANYWHERE operator T() const volatile noexcept { return load(); }

    template <typename... Orders>
    W2W_ANYWHERE bool compare_exchange_strong(T& expected, T desired, Orders...) const volatile noexcept {
        bool is_done = false;
        const T seen = locked([&](T& held) {
            if ((is_done = held == expected)) held = desired;
        });
        if (!is_done) expected = seen;
        return is_done;
    }
    template <typename... Orders>
    W2W_ANYWHERE bool compare_exchange_weak(T& expected, T desired, Orders...) const volatile noexcept {
        return compare_exchange_strong(expected, desired);
    }

    W2W_ANYWHERE void wait(T old, cuda::memory_order = {}) const volatile noexcept {
        while (load() == old) detail::pause();
    }
    W2W_ANYWHERE void notify_one() const volatile noexcept {}
    W2W_ANYWHERE void notify_all() const volatile noexcept {}

private:
    // Any other word is free, so that storing to memory which nothing has constructed works, as it often does on
    // NVIDIA.
    static constexpr unsigned taken = 0x9e3779b9;

    // Returns the value from before the change. All lanes go round until the last is done: one that left the loop
    // with the lock would wait there for the others.
    template <typename Change>
    W2W_ANYWHERE T locked(Change change) const volatile {
        T& held = const_cast<T&>(value_);
        unsigned* const lock = const_cast<unsigned*>(&lock_);
        alignas(T) unsigned char before[sizeof(T)];
        for (bool is_waiting = true; is_any_lane(is_waiting);) {
            if (is_waiting && swap(lock, taken) != taken) {
                __builtin_memcpy(before, &held, sizeof(T));
                change(held);
                swap(lock, 0);
                is_waiting = false;
            }
        }
        return __builtin_bit_cast(T, before);
    }

#ifdef __HIP_DEVICE_COMPILE__
    W2W_ANYWHERE static bool is_any_lane(bool holds) { return __builtin_amdgcn_ballot_w64(holds) != 0; }
    W2W_ANYWHERE static unsigned swap(unsigned* word, unsigned value) {
        return __hip_atomic_exchange(word, value, __ATOMIC_SEQ_CST, hip_scope<Scope>);
    }
#else
    W2W_ANYWHERE static bool is_any_lane(bool holds) { return holds; }
    W2W_ANYWHERE static unsigned swap(unsigned* word, unsigned value) {
        return __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST);
    }
#endif

    mutable T value_;
    mutable unsigned lock_;
};

}  // namespace w2w::detail

}  // extern "C++"
#endif
