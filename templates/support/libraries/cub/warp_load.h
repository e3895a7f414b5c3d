// cub::WarpLoad and warp-striped loads at 32 lanes.
#pragma once

#include "warp_exchange.h"

#ifdef __HIP__
extern "C++" {

#include <climits>
#include <hipcub/warp/warp_load.hpp>
#include <type_traits>

namespace w2w::detail {

// Loads the items at `first`, `first + stride` and so on. Those from `end` on are left as they are.
template <typename Iterator, typename T, int Items>
W2W_WARP_INLINE void load_strided(Iterator source, T (&items)[Items], int first, int stride, int end) {
    for (int i = 0; i < Items; ++i) {
        if (end == INT_MAX || first + i * stride < end) items[i] = source[first + i * stride];
    }
}

}  // namespace w2w::detail

namespace w2w::cub {

template <typename T, int Items, typename Iterator>
__device__ void LoadDirectWarpStriped(int thread, Iterator source, T (&items)[Items], int valid_items = INT_MAX) {
    detail::load_strided(source, items, thread / 32 * 32 * Items + thread % 32, 32, valid_items);
}

template <typename T, typename Default, int Items, typename Iterator>
__device__ void LoadDirectWarpStriped(int thread, Iterator source, T (&items)[Items], int valid_items, Default rest) {
    for (T& item : items) item = rest;
    cub::LoadDirectWarpStriped(thread, source, items, valid_items);
}

template <typename T, int Items, ::hipcub::WarpLoadAlgorithm Algorithm = ::hipcub::WARP_LOAD_DIRECT, int Threads = 32,
          int Arch = 0>
class WarpLoad {
    using Exchange = WarpExchange<T, Items, Threads>;
    static constexpr bool transposes = Algorithm == ::hipcub::WARP_LOAD_TRANSPOSE;
    struct NoStorage {};

public:
    using TempStorage = ::std::conditional_t<transposes, typename Exchange::TempStorage, NoStorage>;

    // With no storage to transpose in, the items are loaded straight to their places.
    __device__ WarpLoad() {}
    __device__ WarpLoad(TempStorage& storage) : storage_(&storage) {}

    template <typename Iterator>
    __device__ void Load(Iterator source, T (&items)[Items], int valid_items = INT_MAX) {
        const int lane = detail::logical_warp<Threads>::lane();
        if (Algorithm == ::hipcub::WARP_LOAD_STRIPED || (transposes && storage_)) {
            detail::load_strided(source, items, lane, Threads, valid_items);
            if constexpr (transposes) Exchange(*storage_).StripedToBlocked(items, items);
        } else {
            detail::load_strided(source, items, lane * Items, 1, valid_items);
        }
    }

    template <typename Iterator, typename Default>
    __device__ void Load(Iterator source, T (&items)[Items], int valid_items, Default rest) {
        for (T& item : items) item = rest;
        Load(source, items, valid_items);
    }

private:
    TempStorage* storage_ = nullptr;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
