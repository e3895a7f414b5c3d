// The group of all threads in a block.
#pragma once

#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace cooperative_groups {

class thread_block : public thread_group {
public:
    struct arrival_token {};

    __device__ static unsigned num_threads() { return detail::threads_in_block(); }
    __device__ static unsigned size() { return num_threads(); }
    __device__ static unsigned thread_rank() { return detail::thread_in_block(); }

    __device__ static dim3 dim_threads() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    __device__ static dim3 group_dim() { return dim_threads(); }
    __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }

    __device__ static void sync() { __syncthreads(); }
    __device__ arrival_token barrier_arrive() const { return {}; }
    __device__ void barrier_wait(arrival_token&&) const { sync(); }

private:
    friend detail::group_access;

    __device__ thread_block() : thread_group(detail::group_kind::block) {}
};

__device__ inline thread_block this_thread_block() { return detail::group_access::make<thread_block>(); }

// Tiles of several warps bring their own shared memory, as they do in CUDA from sm_80 on, so this holds nothing.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned MaxBlockSize>
__device__ thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
    return this_thread_block();
}

// The spelling of CUDA 11.
namespace experimental {

template <unsigned TileCommunicationSize = 8, unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

template <unsigned TileCommunicationSize, unsigned MaxBlockSize>
__device__ thread_block this_thread_block(block_tile_memory<TileCommunicationSize, MaxBlockSize>&) {
    return cooperative_groups::this_thread_block();
}

}  // namespace experimental
}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
