// Tiles whose size is known at compile time.
#pragma once

#include "multi_warp_tile.h"
#include "single_warp_tile.h"
#include "thread_block.h"

#ifdef __HIP__
extern "C++" {

#include <type_traits>

namespace w2w {
namespace cooperative_groups {

template <unsigned TileSize, typename Parent = void>
class thread_block_tile;

// A tile whose type does not say what it was cut from, so it remembers its place there.
template <unsigned TileSize>
class thread_block_tile<TileSize, void> : public std::conditional<(TileSize <= 32), detail::single_warp_tile<TileSize>,
                                                                  detail::multi_warp_tile<TileSize>>::type {
    static_assert(TileSize > 0 && TileSize <= 1024 && (TileSize & (TileSize - 1)) == 0,
                  "the size of a tile must be a power of two, up to 1024");

public:
    __device__ unsigned meta_group_rank() const { return meta_rank_; }
    __device__ unsigned meta_group_size() const { return meta_size_; }

protected:
    friend detail::group_access;

    __device__ thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : meta_rank_(meta_rank), meta_size_(meta_size) {}

private:
    unsigned meta_rank_;
    unsigned meta_size_;
};

template <unsigned TileSize, typename Parent>
class thread_block_tile : public thread_block_tile<TileSize, void> {
public:
    __device__ static unsigned meta_group_rank() { return Parent::thread_rank() / TileSize; }
    __device__ static unsigned meta_group_size() { return (Parent::size() + TileSize - 1) / TileSize; }

private:
    friend detail::group_access;

    __device__ explicit thread_block_tile(const Parent& parent)
        : thread_block_tile<TileSize, void>(meta_group_rank(), meta_group_size()) {
        this->prepare(parent);
    }
};

template <unsigned TileSize, typename Parent>
__device__ thread_block_tile<TileSize, Parent> tiled_partition(const Parent& parent) {
    return detail::group_access::make<thread_block_tile<TileSize, Parent>>(parent);
}

__device__ inline thread_block_tile<1> this_thread() {
    return detail::group_access::make<thread_block_tile<1>>(0u, 1u);
}

// The spelling of CUDA 11.
namespace experimental {
using cooperative_groups::tiled_partition;
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
