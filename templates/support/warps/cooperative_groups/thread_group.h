// The handle that any group converts to, and the functions that take any group.
#pragma once

#include "../warp/lanes.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

// The values are those of CUDA's `thread_group::get_type()`.
enum class group_kind : unsigned { lanes = 1, grid = 3, block = 4 };

__device__ inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline unsigned thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned long long blocks_in_grid() { return 1ull * gridDim.x * gridDim.y * gridDim.z; }

__device__ inline unsigned long long block_in_grid() {
    return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ inline unsigned long long threads_in_grid() { return blocks_in_grid() * threads_in_block(); }

__device__ inline unsigned long long thread_in_grid() {
    return block_in_grid() * threads_in_block() + thread_in_block();
}

__device__ inline unsigned rank_among(unsigned lanes) { return count_lanes(lanes & lanes_below(lane_id())); }

// The way in for the functions that make and split groups, whose constructors and lanes are not public.
struct group_access {
    template <typename Group, typename... Arguments>
    __device__ static Group make(Arguments... arguments) {
        return Group(arguments...);
    }

    template <typename Group>
    __device__ static unsigned lanes(const Group& group) {
        return group.lanes_;
    }
};

}  // namespace detail

namespace cooperative_groups {

class thread_group {
public:
    __device__ unsigned long long num_threads() const {
        if (kind_ == detail::group_kind::lanes) return detail::count_lanes(lanes_);
        return kind_ == detail::group_kind::block ? detail::threads_in_block() : detail::threads_in_grid();
    }

    __device__ unsigned long long size() const { return num_threads(); }

    __device__ unsigned long long thread_rank() const {
        if (kind_ == detail::group_kind::lanes) return detail::rank_among(lanes_);
        return kind_ == detail::group_kind::block ? detail::thread_in_block() : detail::thread_in_grid();
    }

    __device__ void sync() const {
        switch (kind_) {
            case detail::group_kind::lanes:
                return w2w::syncwarp(lanes_);
            case detail::group_kind::block:
                return __syncthreads();
            case detail::group_kind::grid:
                return __ockl_grid_sync();
        }
    }

    __device__ unsigned get_type() const { return static_cast<unsigned>(kind_); }

protected:
    friend detail::group_access;

    __device__ explicit thread_group(detail::group_kind kind, unsigned lanes = 0) : kind_(kind), lanes_(lanes) {}

    detail::group_kind kind_;
    unsigned lanes_;  // The members, for a group within a warp.
};

template <typename Group>
__device__ void sync(const Group& group) {
    group.sync();
}

template <typename Group>
__device__ auto synchronize(const Group& group) -> decltype(group.sync()) {
    group.sync();
}

template <typename Group>
__device__ auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}

template <typename Group>
__device__ auto group_size(const Group& group) -> decltype(group.num_threads()) {
    return group.num_threads();
}

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
