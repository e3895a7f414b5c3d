// What a `thread_block_tile` of 64 threads or more can do.
//
// The hardware's barrier takes the whole block, so the warps of a tile meet through shared memory instead. Waiting
// there is safe: a block's wavefronts are all resident, and the two warps of a wavefront are always in the same tile.
#pragma once

#include "../warp/vote.h"
#include "thread_group.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

constexpr unsigned most_warps_in_block = 32;

template <unsigned TileSize>
class multi_warp_tile {
public:
    __device__ static constexpr unsigned num_threads() { return TileSize; }
    __device__ static constexpr unsigned size() { return TileSize; }
    __device__ static unsigned thread_rank() { return thread_in_block() % TileSize; }

    // Each warp counts the barriers that it has reached, and waits until no warp of the tile has reached fewer.
    __device__ static void sync() {
        unsigned* const reached = barriers_reached();
        const unsigned barrier = __atomic_load_n(&reached[own_warp()], __ATOMIC_RELAXED) + 1;
        w2w::syncwarp();
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        __atomic_store_n(&reached[own_warp()], barrier, __ATOMIC_RELAXED);
        w2w::syncwarp();
        while (w2w::any(__atomic_load_n(&reached[watched_warp()], __ATOMIC_RELAXED) == barrier - 1)) {
            __builtin_amdgcn_s_sleep(1);
        }
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    }

    template <typename Value>
    __device__ Value shfl(W2W_MAYBE_UNDEF Value value, W2W_MAYBE_UNDEF unsigned source_rank) const {
        return detail::read_lane(one_from_each_warp(value, source_rank % 32), source_rank / 32);
    }

    __device__ int any(int predicate) const { return w2w::any(one_from_each_warp(w2w::any(predicate), 0)); }
    __device__ int all(int predicate) const { return w2w::all(one_from_each_warp(w2w::all(predicate), 0)); }

    // Not part of CUDA's interface. Lane 0 of every warp gets what `giving_lane` of the tile's first warp passed, lane
    // 1 what that lane of the second passed, and so on, starting over after the last.
    template <typename Value>
    __device__ static Value one_from_each_warp(W2W_MAYBE_UNDEF Value value, unsigned giving_lane) {
        __shared__ unsigned slots[most_warps_in_block][(sizeof(Value) + 3) / 4];
        void* const bytes = __builtin_addressof(value);
        if (lane_id() == giving_lane) __builtin_memcpy(slots[own_warp()], bytes, sizeof(Value));
        sync();
        __builtin_memcpy(bytes, slots[watched_warp()], sizeof(Value));
        sync();
        return value;
    }

protected:
    // Shared memory starts out undefined. The first barrier lets earlier tiles of this size finish with their counts.
    template <typename Parent>
    __device__ static void prepare(const Parent& parent) {
        parent.sync();
        __atomic_store_n(&barriers_reached()[own_warp()], 0u, __ATOMIC_RELAXED);
        parent.sync();
    }

private:
    __device__ static unsigned* barriers_reached() {
        __shared__ unsigned counts[most_warps_in_block];
        return counts;
    }

    __device__ static unsigned own_warp() { return thread_in_block() / 32; }

    // The lanes of a warp share out the warps of the tile.
    __device__ static unsigned watched_warp() {
        constexpr unsigned warps = TileSize / 32;
        return own_warp() / warps * warps + lane_id() % warps;
    }
};

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
