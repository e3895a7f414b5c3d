// What CUB's warp classes share: a run of up to 32 lanes, and storage that needs no constructor.
#pragma once

#include "../warp/lanes.h"

#ifdef __HIP__
extern "C++" {

namespace w2w::detail {

template <int Threads>
struct logical_warp {
    static_assert(Threads >= 1 && Threads <= 32, "a logical warp has 1 to 32 threads");

    W2W_WARP_INLINE static int lane() { return static_cast<int>(lane_id() % Threads); }
    W2W_WARP_INLINE static unsigned start() { return lane_id() - lane_id() % Threads; }

    template <typename Value>
    W2W_WARP_INLINE static Value read(W2W_MAYBE_UNDEF Value value, int source) {
        return detail::read_lane(value, start() + static_cast<unsigned>(source));
    }
};

// `__shared__` variables cannot be initialised, so items lie in bytes.
template <typename Item, int Count>
struct raw_items {
    alignas(Item) unsigned char bytes[sizeof(Item) * Count];

    __device__ Item& operator[](int index) { return reinterpret_cast<Item*>(bytes)[index]; }
};

// Threads that each hold a power of two of consecutive items would meet in a few banks. A gap every 32 spreads them.
template <typename Item, int Threads, int ItemsPerThread>
struct exchange_tile {
    static constexpr bool is_padded = ItemsPerThread > 4 && (ItemsPerThread & (ItemsPerThread - 1)) == 0;
    static constexpr int count = Threads * ItemsPerThread;

    alignas(alignof(Item) > 16 ? alignof(Item) : 16) raw_items<Item, count + (is_padded ? count / 32 : 0)> items;

    __device__ Item& operator[](int index) { return items[is_padded ? index + index / 32 : index]; }
};

template <int X, int Y, int Z>
W2W_WARP_INLINE int row_major_thread() {
    return static_cast<int>((Z > 1 ? threadIdx.z * X * Y : 0) + (Y > 1 ? threadIdx.y * X : 0) + threadIdx.x);
}

}  // namespace w2w::detail

}  // extern "C++"
#endif
