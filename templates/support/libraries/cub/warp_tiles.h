// Shared memory in which each warp of a block transposes its own items, with no barrier for the block.
#pragma once

#include "logical_warp.h"

#ifdef __HIP__
extern "C++" {

namespace w2w::detail {

template <typename T, int Threads, int Items>
struct warp_tiles {
    using tile = exchange_tile<T, 32, Items>;

    // hipCUB has one value for the plain and the time-sliced algorithm. A tile past CUDA's limit for static shared
    // memory must have been sliced, and its items move straight to their places.
    static constexpr bool is_used = Threads % 32 == 0 && Threads * Items * sizeof(T) <= 48 * 1024;

    tile tiles[is_used ? Threads / 32 : 1];
};

}  // namespace w2w::detail

}  // extern "C++"
#endif
