// cub::BlockExchange, whose warp-striped arrangement has 32 lanes.
#pragma once

#include "logical_warp.h"

#ifdef __HIP__
extern "C++" {

namespace w2w::cub {

// With `IsSliced`, the storage holds one warp's items, and the tile passes through it a slice at a time.
template <typename T, int X, int Items, bool IsSliced = false, int Y = 1, int Z = 1, int Arch = 0>
class BlockExchange {
    static constexpr int threads = X * Y * Z;
    static constexpr int warp_threads = threads < 32 ? threads : 32;
    static constexpr int slice_threads = IsSliced ? warp_threads : (threads + 31) / 32 * 32;

public:
    using TempStorage = detail::exchange_tile<T, slice_threads, Items>;

    __device__ BlockExchange() : tile_(own_storage()) {}
    __device__ BlockExchange(TempStorage& tile) : tile_(tile) {}

    template <typename Output>
    __device__ void StripedToBlocked(const T (&input)[Items], Output (&output)[Items]) {
        exchange(input, striped, output, blocked);
    }

    template <typename Output>
    __device__ void BlockedToStriped(const T (&input)[Items], Output (&output)[Items]) {
        exchange(input, blocked, output, striped);
    }

    template <typename Output>
    __device__ void WarpStripedToBlocked(const T (&input)[Items], Output (&output)[Items]) {
        exchange<true>(input, warp_striped, output, blocked);
    }

    template <typename Output>
    __device__ void BlockedToWarpStriped(const T (&input)[Items], Output (&output)[Items]) {
        exchange<true>(input, blocked, output, warp_striped);
    }

    template <typename Output, typename Rank>
    __device__ void ScatterToBlocked(const T (&input)[Items], Output (&output)[Items], Rank (&ranks)[Items]) {
        exchange(input, [&](int i) { return static_cast<int>(ranks[i]); }, output, blocked);
    }

    template <typename Output, typename Rank>
    __device__ void ScatterToStriped(const T (&input)[Items], Output (&output)[Items], Rank (&ranks)[Items]) {
        exchange(input, [&](int i) { return static_cast<int>(ranks[i]); }, output, striped);
    }

    template <typename Output, typename Rank>
    __device__ void ScatterToStripedGuarded(const T (&input)[Items], Output (&output)[Items], Rank (&ranks)[Items]) {
        ScatterToStriped(input, output, ranks);
    }

    template <typename Output, typename Rank, typename Flag>
    __device__ void ScatterToStripedFlagged(const T (&input)[Items], Output (&output)[Items], Rank (&ranks)[Items],
                                            Flag (&is_valid)[Items]) {
        exchange(input, [&](int i) { return is_valid[i] ? static_cast<int>(ranks[i]) : -1; }, output, striped);
    }

    // The forms that work in place.

    __device__ void StripedToBlocked(T (&items)[Items]) { StripedToBlocked(items, items); }
    __device__ void BlockedToStriped(T (&items)[Items]) { BlockedToStriped(items, items); }
    __device__ void WarpStripedToBlocked(T (&items)[Items]) { WarpStripedToBlocked(items, items); }
    __device__ void BlockedToWarpStriped(T (&items)[Items]) { BlockedToWarpStriped(items, items); }

    template <typename Rank>
    __device__ void ScatterToBlocked(T (&items)[Items], Rank (&ranks)[Items]) {
        ScatterToBlocked(items, items, ranks);
    }

    template <typename Rank>
    __device__ void ScatterToStriped(T (&items)[Items], Rank (&ranks)[Items]) {
        ScatterToStriped(items, items, ranks);
    }

    template <typename Rank>
    __device__ void ScatterToStripedGuarded(T (&items)[Items], Rank (&ranks)[Items]) {
        ScatterToStriped(items, items, ranks);
    }

    template <typename Rank, typename Flag>
    __device__ void ScatterToStripedFlagged(T (&items)[Items], Rank (&ranks)[Items], Flag (&is_valid)[Items]) {
        ScatterToStripedFlagged(items, items, ranks, is_valid);
    }

private:
    __device__ static int thread() { return detail::row_major_thread<X, Y, Z>(); }
    __device__ static int blocked(int i) { return thread() * Items + i; }
    __device__ static int striped(int i) { return i * threads + thread(); }
    __device__ static int warp_striped(int i) { return thread() / 32 * 32 * Items + i * warp_threads + thread() % 32; }

    __device__ static TempStorage& own_storage() {
        __shared__ TempStorage storage;
        return storage;
    }

    // An item whose place is negative is dropped.
    template <bool StaysInWarp = false, typename Write, typename Output, typename Read>
    W2W_WARP_INLINE void exchange(const T (&input)[Items], Write write_at, Output (&output)[Items], Read read_at) {
        constexpr int slice = slice_threads * Items;
        T moved[Items];
        for (int start = 0; start < threads * Items; start += slice) {
            const auto is_inside = [&](int place) { return place >= start && place < start + slice; };
            IsSliced ? __syncthreads() : w2w::syncwarp();
            for (int i = 0; i < Items; ++i) {
                if (is_inside(write_at(i))) tile_[write_at(i) - start] = input[i];
            }
            StaysInWarp && !IsSliced ? w2w::syncwarp() : __syncthreads();
            for (int i = 0; i < Items; ++i) {
                if (!IsSliced || is_inside(read_at(i))) moved[i] = tile_[read_at(i) - start];
            }
        }
        for (int i = 0; i < Items; ++i) output[i] = moved[i];
    }

    TempStorage& tile_;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
