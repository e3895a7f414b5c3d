// Thread scopes and memory orders, and the builtins that take them.
#pragma once

#include "namespaces.h"

#ifdef __cplusplus
extern "C++" {

namespace w2w::cuda {

enum thread_scope {
    thread_scope_system = 0,
    thread_scope_device = 1,
    thread_scope_block = 2,
    thread_scope_thread = 10
};

namespace std {

enum memory_order {
    memory_order_relaxed = __ATOMIC_RELAXED,
    memory_order_consume = __ATOMIC_CONSUME,
    memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE,
    memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST,
    relaxed = memory_order_relaxed,
    consume = memory_order_consume,
    acquire = memory_order_acquire,
    release = memory_order_release,
    acq_rel = memory_order_acq_rel,
    seq_cst = memory_order_seq_cst,
};

}  // namespace std

using std::memory_order, std::memory_order_relaxed, std::memory_order_consume, std::memory_order_acquire,
    std::memory_order_release, std::memory_order_acq_rel, std::memory_order_seq_cst;

W2W_ANYWHERE inline void atomic_thread_fence(memory_order order,
                                             [[maybe_unused]] thread_scope scope = thread_scope_system) {
#ifdef __HIP_DEVICE_COMPILE__
    // The builtin takes only literals.
#define W2W_FENCE(ordering)                                                     \
    (scope == thread_scope_system   ? __builtin_amdgcn_fence(ordering, "")      \
     : scope == thread_scope_device ? __builtin_amdgcn_fence(ordering, "agent") \
                                    : __builtin_amdgcn_fence(ordering, "workgroup"))
    if (order == memory_order_consume || order == memory_order_acquire) W2W_FENCE(__ATOMIC_ACQUIRE);
    if (order == memory_order_release) W2W_FENCE(__ATOMIC_RELEASE);
    if (order == memory_order_acq_rel) W2W_FENCE(__ATOMIC_ACQ_REL);
    if (order == memory_order_seq_cst) W2W_FENCE(__ATOMIC_SEQ_CST);
#undef W2W_FENCE
#else
    __atomic_thread_fence(order);
#endif
}

W2W_ANYWHERE inline void atomic_signal_fence(memory_order order) { __atomic_signal_fence(order); }

namespace std {

using cuda::atomic_signal_fence;
using cuda::atomic_thread_fence;

}  // namespace std
}  // namespace w2w::cuda

namespace w2w::detail {

// Lets other wavefronts run during a wait.
W2W_ANYWHERE inline void pause() {
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_amdgcn_s_sleep(1);
#endif
}

#ifdef __HIP_DEVICE_COMPILE__
// As in libcu++, a thread's scope is its block's.
template <cuda::thread_scope Scope>
inline constexpr int hip_scope = Scope == cuda::thread_scope_system   ? __HIP_MEMORY_SCOPE_SYSTEM
                                 : Scope == cuda::thread_scope_device ? __HIP_MEMORY_SCOPE_AGENT
                                                                      : __HIP_MEMORY_SCOPE_WORKGROUP;
#endif

}  // namespace w2w::detail

}  // extern "C++"
#endif
