// cuda::pipeline. Copies are complete on return, so only the hand-over of stages between threads is left to do.
#pragma once

#include "barrier.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w::cuda {

enum class pipeline_role { producer, consumer };

template <thread_scope Scope>
struct pipeline_stage {
    barrier<Scope> produced, consumed;
};

template <thread_scope Scope, ::std::uint8_t Stages>
struct pipeline_shared_state {
    pipeline_stage<Scope> stages[Stages];
    atomic<int, Scope> members;
};

template <thread_scope Scope>
class pipeline {
public:
    template <::std::uint8_t Stages>
    W2W_ANYWHERE explicit pipeline(pipeline_shared_state<Scope, Stages>* state)
        : stages_(state->stages), members_(&state->members), count_(Stages) {}

    // A stage's first use waits for the phase before the first, which counts as complete.
    W2W_ANYWHERE void producer_acquire() { stages_[head_.stage].consumed.wait_parity(!head_.parity); }
    W2W_ANYWHERE void producer_commit() { stages_[head_.advance(count_)].produced.arrive(); }
    W2W_ANYWHERE void consumer_wait() { stages_[tail_.stage].produced.wait_parity(tail_.parity); }
    W2W_ANYWHERE void consumer_release() { stages_[tail_.advance(count_)].consumed.arrive(); }

    // Whether the caller is the last to leave.
    W2W_ANYWHERE bool quit() { return members_->fetch_sub(1) == 1; }

private:
    struct cursor {
        int stage = 0;
        bool parity = false;

        // Returns the stage that it leaves.
        constexpr int advance(int count) {
            const int left = stage;
            stage = left + 1 == count ? 0 : left + 1;
            parity ^= stage == 0;
            return left;
        }
    };

    pipeline_stage<Scope>* stages_;
    atomic<int, Scope>* members_;
    int count_;
    cursor head_, tail_;
};

template <>
class pipeline<thread_scope_thread> {
public:
    constexpr void producer_acquire() {}
    constexpr void producer_commit() {}
    constexpr void consumer_wait() {}
    constexpr void consumer_release() {}
    constexpr bool quit() { return true; }
};

constexpr pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <::std::uint8_t Prior>
constexpr void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <thread_scope Scope>
constexpr void pipeline_producer_commit(pipeline<thread_scope_thread>&, barrier<Scope>&) {}

// With no producers given, every thread has both roles.
template <typename Group, thread_scope Scope, ::std::uint8_t Stages>
W2W_ANYWHERE pipeline<Scope> make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state,
                                           ::std::size_t producers = 0) {
    const int size = static_cast<int>(group.size());
    if (group.thread_rank() == 0) {
        for (pipeline_stage<Scope>& stage : state->stages) {
            init(&stage.produced, producers == 0 ? size : static_cast<int>(producers));
            init(&stage.consumed, size - static_cast<int>(producers));
        }
        state->members.store(size, memory_order_relaxed);
    }
    group.sync();
    return pipeline<Scope>(state);
}

template <typename Group, thread_scope Scope, ::std::uint8_t Stages>
W2W_ANYWHERE pipeline<Scope> make_pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state,
                                           pipeline_role role) {
    if (group.thread_rank() == 0) state->members.store(0, memory_order_relaxed);
    group.sync();
    if (role == pipeline_role::producer) state->members.fetch_add(1, memory_order_relaxed);
    group.sync();
    // Only the first thread uses the count, and it alone writes there next.
    return cuda::make_pipeline(group, state, static_cast<::std::size_t>(state->members.load(memory_order_relaxed)));
}

template <typename Size, thread_scope Scope>
W2W_ANYWHERE async_contract_fulfillment memcpy_async(void* target, const void* source, Size size, pipeline<Scope>&) {
    detail::copy_share(target, source, size);
    return async_contract_fulfillment::none;
}

template <typename Group, typename Size, thread_scope Scope>
W2W_ANYWHERE async_contract_fulfillment memcpy_async(const Group& group, void* target, const void* source, Size size,
                                                     pipeline<Scope>&) {
    detail::copy_share(target, source, size, group.thread_rank(), group.size());
    return async_contract_fulfillment::none;
}

}  // namespace w2w::cuda

}  // extern "C++"
#endif
