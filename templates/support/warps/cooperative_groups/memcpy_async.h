// Copies by a group. Each thread's part is complete on return, so waiting is meeting the others.
#pragma once

#include "../cooperative_groups.h"

#ifdef __HIP__
#include "../libcudacxx/copy.h"
extern "C++" {

namespace w2w::cooperative_groups {

template <typename Group, typename Item, typename Size>
__device__ void memcpy_async(const Group& group, Item* target, const Item* source, const Size& bytes) {
    detail::copy_share(target, source, bytes, group.thread_rank(), group.size());
}

// This form counts items, and copies as many as both sides hold.
template <typename Group, typename Item, typename TargetCount, typename SourceCount>
__device__ void memcpy_async(const Group& group, Item* target, const TargetCount& room, const Item* source,
                             const SourceCount& items) {
    const size_t count =
        static_cast<size_t>(room) < static_cast<size_t>(items) ? static_cast<size_t>(room) : static_cast<size_t>(items);
    detail::copy_share(target, source, count * sizeof(Item), group.thread_rank(), group.size());
}

template <typename Group>
__device__ void wait(const Group& group) {
    group.sync();
}

template <unsigned Stages, typename Group>
__device__ void wait_prior(const Group& group) {
    group.sync();
}

}  // namespace w2w::cooperative_groups

}  // extern "C++"
#endif
