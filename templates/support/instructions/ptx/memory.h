// Loads, stores, copies and fences, with their ordering and scope.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../memory/coherence.h"
#include "../memory/copy_queue.h"
#include "addresses.h"

namespace w2w {
namespace ptx {

template <unsigned flags>
constexpr int scope_of = flags & sys   ? __HIP_MEMORY_SCOPE_SYSTEM
                         : flags & cta ? __HIP_MEMORY_SCOPE_WORKGROUP
                                       : __HIP_MEMORY_SCOPE_AGENT;

template <unsigned flags>
constexpr int order_of = flags & sc                     ? __ATOMIC_SEQ_CST
                         : (flags & acq_rel) == acq_rel ? __ATOMIC_ACQ_REL
                         : flags & acquire              ? __ATOMIC_ACQUIRE
                         : flags & release              ? __ATOMIC_RELEASE
                                                        : __ATOMIC_RELAXED;

// PTX requires an access to be aligned to its whole size.
template <typename Type, int count>
struct alignas(sizeof(Type) * count) __attribute__((may_alias)) stored {
    several<Type, count> values;
};

template <typename Type, int count = 1, unsigned flags = 0>
W2W_DEVICE_INLINE several<Type, count> ld(const char* address) {
    const auto* place = reinterpret_cast<const stored<Type, count>*>(address);
    if (!(flags & nc)) keep_order();
    if constexpr (flags & (relaxed | acquire) && !(flags & nc))
        return detail::coherent_load<scope_of<flags>, order_of<flags>>(place).values;
    else
        return detail::bit_cast<several<Type, count>>(*place);
}

template <typename Type, int count = 1, unsigned flags = 0>
W2W_DEVICE_INLINE void st(char* address, in_braces<Type, count> values) {
    auto* place = reinterpret_cast<stored<Type, count>*>(address);
    keep_order();
    if constexpr (flags & (relaxed | release))
        detail::coherent_store<scope_of<flags>, order_of<flags>>(place, {values});
    else
        *place = {values};
    keep_order();
}

// The strongest order serves for all.
template <unsigned flags>
W2W_DEVICE_INLINE void fence() {
    if (flags & sys)
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
    else if (flags & cta)
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    else
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

// The last operand is the number of bytes to read, or a predicate that says to read none.
template <typename Present = uint32_t>
W2W_DEVICE_INLINE void cp_async(copy_queue queue, char* target, const char* source, in<uint32_t> size,
                                Present present = 16) {
    const uint32_t bytes = std::is_same_v<Present, bool> ? 16 * !present : as<uint32_t>(present);
    start_copy(queue, target, source, size.value, bytes);
}

template <typename Present = uint32_t>
W2W_DEVICE_INLINE void cp_async(char* target, const char* source, in<uint32_t> size, Present present = 16) {
    cp_async(copy_queue{}, target, source, size, present);
}

W2W_DEVICE_INLINE void cp_async_commit(copy_queue queue = {}) { commit_copies(queue); }
W2W_DEVICE_INLINE void cp_async_wait(copy_queue queue, in<uint32_t> groups_left) {
    wait_for_copies(queue, groups_left.value);
}
W2W_DEVICE_INLINE void cp_async_wait(in<uint32_t> /*groups_left*/) { keep_order(); }

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
