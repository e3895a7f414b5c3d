// Asynchronous copies from global to shared memory. The hardware has none that scatters, so a copy is a load, whose
// data waits in registers, and a later store. To store earlier than CUDA requires is always right.
#pragma once

#ifdef __cplusplus
extern "C++" {

namespace w2w {
// They have a namespace to themselves, so that passing one brings none of our functions into a project's overloads.
namespace queues {

struct pending_copies;

// What a kernel hands round. The compiler would not fold a test of the pointer, and would then keep the data in memory.
struct copy_queue {
    bool exists;
    pending_copies* pending;
};

}  // namespace queues
using queues::copy_queue;

// For the host's side of a function that runs on both.
inline void land_copies(copy_queue) {}
inline void land_group(copy_queue) {}

}  // namespace w2w

// A kernel's queue, or a function's parameter, hides this one. So a macro can be used with and without.
constexpr w2w::copy_queue w2w_copies = {};

}  // extern "C++"
#endif

#ifdef __HIPCC__
extern "C++" {

#include "address_spaces.h"

// How many copies a thread may have in flight. Each takes up to five registers. With 0, every copy lands at once.
#ifndef W2W_COPIES_IN_FLIGHT
#define W2W_COPIES_IN_FLIGHT 8
#endif

namespace w2w {
namespace detail {

template <int size>
using copied_words = uint32_t __attribute__((ext_vector_type(size / 4), may_alias));

// A value that takes no register. `__builtin_nondeterministic_value` becomes a zero, whose move waits for the load.
template <typename Value>
W2W_DEVICE_INLINE void forget(Value& value) {
    Value unset, *source = &unset;
    __builtin_memcpy(&value, source, sizeof value);
}

// Bytes past `present` are zeros, and are not read. An absent source is swapped for one of zeros, since a branch or a
// mask would have to wait for the data.
template <int size>
W2W_DEVICE_INLINE copied_words<16> load_filling(const void* source, uint32_t present) {
    using global_bytes = const __attribute__((address_space(1))) uint8_t*;
    using global_words = const __attribute__((address_space(1))) copied_words<size>*;
    alignas(16) static const uint8_t absent_bytes[16] = {};
    const bool is_whole = present >= size;
    const copied_words<size> words = *(global_words)(is_whole ? (global_bytes)source : (global_bytes)absent_bytes);
    copied_words<16> data = {};
    for (int at = 0; at < size / 4; ++at) data[at] = words[at];
    if (__builtin_expect(!is_whole && present, false)) {
#pragma nounroll
        for (uint32_t at = 0; at < present; ++at) data[at / 4] |= uint32_t{((global_bytes)source)[at]} << at % 4 * 8;
    }
    return data;
}

W2W_DEVICE_INLINE copied_words<16> load_copy(const void* source, uint32_t size, uint32_t present) {
    if (size == 4) return load_filling<4>(source, present);
    return size == 8 ? load_filling<8>(source, present) : load_filling<16>(source, present);
}

W2W_DEVICE_INLINE void store_copy(void* target, uint32_t size, copied_words<16> data) {
    if (size == 4) *static_cast<copied_words<4>*>(target) = data.x;
    if (size == 8) *static_cast<copied_words<8>*>(target) = data.xy;
    if (size == 16) *static_cast<copied_words<16>*>(target) = data;
}

// No index is computed at run time, so all of it stays in registers, and a place that is never taken costs nothing.
template <int count>
struct copy_places {
    copied_words<16> data;
    uint32_t target, size = 0;
    copy_places<count - 1> later;

    // Takes the first place that the compiler knows to be free, as a choice at run time would move data that has not
    // yet arrived. So a copy under a condition uses its place up, and one in a loop that stays rolled finds none.
    W2W_DEVICE_INLINE bool take(uint32_t new_target, uint32_t new_size, copied_words<16> new_data, bool is_placed) {
        const uint32_t held = size;
        const bool takes = !is_placed & __builtin_constant_p(held) & !held;
        data = takes ? new_data : +data, target = takes ? new_target : +target, size = takes ? new_size : +held;
        return later.take(new_target, new_size, new_data, is_placed | takes);
    }

    W2W_DEVICE_INLINE void land() {
        const uint32_t held = size;
#ifdef __GFX9__
        // A wait inside the branch would leave the load in doubt, and the next copies would then wait for each other.
        constexpr int all_loads_done = 0x0f70;
        if (!__builtin_constant_p(held)) __builtin_amdgcn_s_waitcnt(all_loads_done);
#endif
        // The scheduler would lift the store, and so the wait for its data, into the work before it.
        if (!__builtin_constant_p(held) || held) __builtin_amdgcn_sched_barrier(0);
        if (held) store_copy(generic_from_shared(target), held, data);
        forget(data), forget(target), size = 0;
        later.land();
    }
};

template <>
struct copy_places<0> {
    W2W_DEVICE_INLINE bool take(uint32_t, uint32_t, copied_words<16>, bool is_placed) { return is_placed; }
    W2W_DEVICE_INLINE void land() {}
};

}  // namespace detail

// A thread's copies that have not landed: those of its newest group, and those that are in no group yet.
struct queues::pending_copies {
    detail::copy_places<W2W_COPIES_IN_FLIGHT> places;
    bool has_group = true;   // an empty one at first, as at the top of a pipeline's loop
    bool is_recent = false;  // nothing has waited since the last commit

    W2W_DEVICE_INLINE ~pending_copies() { places.land(); }
};

// `size` is 4, 8 or 16. A copy lands at once where no queue exists, and where shared memory is backed by global memory,
// each read of which waits for all earlier loads.
W2W_DEVICE_INLINE void start_copy(copy_queue queue, void* target, const void* source, uint32_t size, uint32_t present) {
    const auto data = detail::load_copy(source, size, present);
    const bool may_wait = queue.exists && !detail::block_backing().is_used;
    if (!may_wait || !queue.pending->places.take(detail::shared_address_of(target), size, data, false))
        detail::store_copy(target, size, data);
}

// Stores all that is in flight, which frees its registers.
W2W_DEVICE_INLINE void land_copies(copy_queue queue) {
    if (!queue.exists) return;
    queue.pending->places.land();
    queue.pending->has_group = false;
}

// The same, unless the next group has been begun.
W2W_DEVICE_INLINE void land_group(copy_queue queue) {
    if (queue.exists && queue.pending->has_group) land_copies(queue);
}

W2W_DEVICE_INLINE void commit_copies(copy_queue queue) {
    land_group(queue);
    if (queue.exists) queue.pending->has_group = queue.pending->is_recent = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// A group outlasts one wait at most. Pipelines often commit nothing in their last turns, and count on time instead.
W2W_DEVICE_INLINE void wait_for_copies(copy_queue queue, size_t groups_left) {
    if (queue.exists && (groups_left == 0 || !queue.pending->is_recent)) queue.pending->places.land();
    if (queue.exists) queue.pending->is_recent = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

}  // namespace w2w

#define W2W_QUEUED_COPIES()                         \
    w2w::queues::pending_copies w2w_pending_copies; \
    const w2w::copy_queue w2w_copies = {true, &w2w_pending_copies}

}  // extern "C++"
#endif
