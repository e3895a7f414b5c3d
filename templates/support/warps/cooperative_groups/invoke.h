// Calling a function on one thread of a group. CUDA may pick any thread; this is always the one of rank 0.
#pragma once

#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

#include <type_traits>

namespace w2w {
namespace cooperative_groups {

template <typename Group, typename Function, typename... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
    if (group.thread_rank() == 0) static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...);
}

template <typename Group, typename Function, typename... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
    std::decay_t<decltype(static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...))> result{};
    if (group.thread_rank() == 0) result = static_cast<Function&&>(function)(static_cast<Arguments&&>(arguments)...);
    return group.shfl(result, 0);
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
