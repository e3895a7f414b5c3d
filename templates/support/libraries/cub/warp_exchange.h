// cub::WarpExchange at 32 lanes.
#pragma once

#include "logical_warp.h"

#ifdef __HIP__
extern "C++" {

namespace w2w::cub {

// The last parameters are an architecture, before CUB 3, and an algorithm. Neither changes the result.
template <typename T, int Items, int Threads = 32, int Arch = 0, int Algorithm = 0>
class WarpExchange {
    using warp = detail::logical_warp<Threads>;

public:
    using TempStorage = detail::exchange_tile<T, Threads, Items>;

    __device__ explicit WarpExchange(TempStorage& tile) : tile_(tile) {}

    template <typename Output>
    __device__ void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) {
        exchange(input, blocked, output, striped);
    }

    template <typename Output>
    __device__ void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) {
        exchange(input, striped, output, blocked);
    }

    template <typename Output, typename Rank>
    __device__ void ScatterToStriped(const T (&input)[Items], Output (&output)[Items], Rank (&ranks)[Items]) {
        exchange(input, [&](int i) { return static_cast<int>(ranks[i]); }, output, striped);
    }

    template <typename Rank>
    __device__ void ScatterToStriped(T (&items)[Items], Rank (&ranks)[Items]) {
        ScatterToStriped(items, items, ranks);
    }

private:
    __device__ static int blocked(int i) { return warp::lane() * Items + i; }
    __device__ static int striped(int i) { return i * Threads + warp::lane(); }

    template <typename Write, typename Output, typename Read>
    W2W_WARP_INLINE void exchange(const T (&input)[Items], Write write_at, Output (&output)[Items], Read read_at) {
        w2w::syncwarp();
        for (int i = 0; i < Items; ++i) tile_[write_at(i)] = input[i];
        w2w::syncwarp();
        for (int i = 0; i < Items; ++i) output[i] = tile_[read_at(i)];
    }

    TempStorage& tile_;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
