// The group of all threads in a launch.
#pragma once

#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace cooperative_groups {

class grid_group : public thread_group {
public:
    using arrival_token = unsigned;

    __device__ static unsigned long long num_threads() { return detail::threads_in_grid(); }
    __device__ static unsigned long long size() { return num_threads(); }
    __device__ static unsigned long long thread_rank() { return detail::thread_in_grid(); }

    __device__ static dim3 dim_threads() {
        return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
    }

    __device__ static dim3 thread_index() {
        return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                    blockIdx.z * blockDim.z + threadIdx.z);
    }

    __device__ static unsigned long long num_blocks() { return detail::blocks_in_grid(); }
    __device__ static unsigned long long block_rank() { return detail::block_in_grid(); }
    __device__ static dim3 dim_blocks() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    __device__ static dim3 group_dim() { return dim_blocks(); }
    __device__ static dim3 block_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }

    // In a launch without clusters, CUDA counts each block as one.
    __device__ static unsigned long long num_clusters() { return num_blocks(); }
    __device__ static unsigned long long cluster_rank() { return block_rank(); }
    __device__ static dim3 dim_clusters() { return dim_blocks(); }
    __device__ static dim3 cluster_index() { return block_index(); }

    // Whether the launch was cooperative, which the barriers need.
    __device__ bool is_valid() const { return __ockl_grid_is_valid() != 0; }

    __device__ void sync() const { __ockl_grid_sync(); }

    // The device library cannot split its barrier, so all waiting for other blocks is left to `barrier_wait`.
    __device__ arrival_token barrier_arrive() const {
        __syncthreads();
        return 0;
    }

    __device__ void barrier_wait(arrival_token&&) const { sync(); }

private:
    friend detail::group_access;

    __device__ grid_group() : thread_group(detail::group_kind::grid) {}
};

__device__ inline grid_group this_grid() { return detail::group_access::make<grid_group>(); }

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
