// cub::WarpStore and warp-striped stores at 32 lanes.
#pragma once

#include "warp_exchange.h"

#ifdef __HIP__
extern "C++" {

#include <climits>
#include <hipcub/warp/warp_store.hpp>
#include <type_traits>

namespace w2w::detail {

template <typename Iterator, typename T, int Items>
W2W_WARP_INLINE void store_strided(Iterator target, T (&items)[Items], int first, int stride, int end) {
    for (int i = 0; i < Items; ++i) {
        if (end == INT_MAX || first + i * stride < end) target[first + i * stride] = items[i];
    }
}

}  // namespace w2w::detail

namespace w2w::cub {

template <typename T, int Items, typename Iterator>
__device__ void StoreDirectWarpStriped(int thread, Iterator target, T (&items)[Items], int valid_items = INT_MAX) {
    detail::store_strided(target, items, thread / 32 * 32 * Items + thread % 32, 32, valid_items);
}

template <typename T, int Items, ::hipcub::WarpStoreAlgorithm Algorithm = ::hipcub::WARP_STORE_DIRECT, int Threads = 32,
          int Arch = 0>
class WarpStore {
    using Exchange = WarpExchange<T, Items, Threads>;
    static constexpr bool transposes = Algorithm == ::hipcub::WARP_STORE_TRANSPOSE;
    struct NoStorage {};

public:
    using TempStorage = ::std::conditional_t<transposes, typename Exchange::TempStorage, NoStorage>;

    // With no storage to transpose in, the items are stored straight from their places.
    __device__ WarpStore() {}
    __device__ WarpStore(TempStorage& storage) : storage_(&storage) {}

    template <typename Iterator>
    __device__ void Store(Iterator target, T (&items)[Items], int valid_items = INT_MAX) {
        const int lane = detail::logical_warp<Threads>::lane();
        if (Algorithm == ::hipcub::WARP_STORE_STRIPED || (transposes && storage_)) {
            if constexpr (transposes) Exchange(*storage_).BlockedToStriped(items, items);
            detail::store_strided(target, items, lane, Threads, valid_items);
        } else {
            detail::store_strided(target, items, lane * Items, 1, valid_items);
        }
    }

private:
    TempStorage* storage_ = nullptr;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
