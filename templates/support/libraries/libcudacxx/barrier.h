// cuda::barrier, as a counter and a phase that waiters poll.
//
// A wavefront runs one branch at a time, so all of its threads that take part must arrive before any of them waits.
// They do where they reach the same calls.
#pragma once

#include "atomic.h"
#include "copy.h"

#ifdef __cplusplus
extern "C++" {

#include <utility>

namespace w2w::detail {

struct no_completion {
    constexpr void operator()() const noexcept {}
};

// Keeps the compiler from giving the last thread to arrive a path of its own, which the waiters' loop would block.
W2W_ANYWHERE inline void rejoin() {
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_amdgcn_wave_barrier();
#endif
}

}  // namespace w2w::detail

namespace w2w::cuda {

enum class async_contract_fulfillment { none, async };

template <thread_scope Scope, typename Completion = detail::no_completion>
class barrier {
public:
    using arrival_token = ::std::uint64_t;

    barrier() = default;  // Trivial, so that a barrier can be `__shared__`.
    W2W_ANYWHERE barrier(::std::ptrdiff_t expected, Completion completion = Completion())
        : expected_(static_cast<int>(expected)), pending_(static_cast<int>(expected)), phase_(0) {
        __builtin_memcpy(completion_, &completion, sizeof(Completion));
    }

    W2W_ANYWHERE friend void init(barrier* place, ::std::ptrdiff_t expected, Completion completion = Completion()) {
        place->expected_.store(static_cast<int>(expected), memory_order_relaxed);
        place->pending_.store(static_cast<int>(expected), memory_order_relaxed);
        place->phase_.store(0, memory_order_relaxed);
        __builtin_memcpy(place->completion_, &completion, sizeof(Completion));
    }

    static constexpr ::std::ptrdiff_t(max)() noexcept {
        return Scope == thread_scope_block ? (1 << 20) - 1 : 0x7fffffff;
    }

    W2W_ANYWHERE arrival_token arrive(::std::ptrdiff_t count = 1) {
        const unsigned phase = phase_.load(memory_order_relaxed);
        if (pending_.fetch_sub(static_cast<int>(count), memory_order_acq_rel) == count) {
            (*reinterpret_cast<Completion*>(completion_))();
            pending_.store(expected_.load(memory_order_relaxed), memory_order_relaxed);
            phase_.store(phase + 1, memory_order_release);
        }
        detail::rejoin();
        return phase;
    }

    W2W_ANYWHERE void wait(arrival_token&& token) const {
        phase_.wait(static_cast<unsigned>(token), memory_order_acquire);
    }

    W2W_ANYWHERE void wait_parity(bool parity) const {
        while ((phase_.load(memory_order_acquire) & 1) == parity) detail::pause();
    }

    W2W_ANYWHERE void arrive_and_wait() { wait(arrive()); }

    W2W_ANYWHERE void arrive_and_drop() {
        expected_.fetch_sub(1, memory_order_relaxed);
        arrive();
    }

private:
    atomic<int, Scope> expected_, pending_;
    atomic<unsigned, Scope> phase_;
    alignas(Completion) unsigned char completion_[sizeof(Completion)];
};

template <typename Size, thread_scope Scope, typename Completion>
W2W_ANYWHERE async_contract_fulfillment memcpy_async(void* target, const void* source, Size size,
                                                     barrier<Scope, Completion>&) {
    detail::copy_share(target, source, size);
    return async_contract_fulfillment::none;
}

template <typename Group, typename Size, thread_scope Scope, typename Completion>
W2W_ANYWHERE async_contract_fulfillment memcpy_async(const Group& group, void* target, const void* source, Size size,
                                                     barrier<Scope, Completion>&) {
    detail::copy_share(target, source, size, group.thread_rank(), group.size());
    return async_contract_fulfillment::none;
}

namespace std {

template <typename Completion = detail::no_completion>
using barrier = cuda::barrier<thread_scope_system, Completion>;

}  // namespace std
}  // namespace w2w::cuda

}  // extern "C++"
#endif
