// cub::BlockStore, whose warp transposes work at 32 lanes. The other algorithms are hipCUB's.
#pragma once

#include "warp_store.h"
#include "warp_tiles.h"

#ifdef __HIP__
extern "C++" {

#include <hipcub/block/block_store.hpp>
#include <iterator>

namespace w2w::cub {

template <typename T, int X, int Items, ::hipcub::BlockStoreAlgorithm Algorithm = ::hipcub::BLOCK_STORE_DIRECT,
          int Y = 1, int Z = 1, int Arch = 0>
class BlockStore : public ::hipcub::BlockStore<T, X, Items, Algorithm, Y, Z> {
public:
    using ::hipcub::BlockStore<T, X, Items, Algorithm, Y, Z>::BlockStore;
};

template <typename T, int X, int Items, int Y, int Z, int Arch>
class BlockStore<T, X, Items, ::hipcub::BLOCK_STORE_WARP_TRANSPOSE, Y, Z, Arch> {
public:
    using TempStorage = detail::warp_tiles<T, X * Y * Z, Items>;

    __device__ BlockStore() {}
    __device__ BlockStore(TempStorage& storage) : storage_(&storage) {}

    template <typename Iterator>
    __device__ void Store(Iterator target, T (&items)[Items], int valid_items = INT_MAX) {
        const int thread = detail::row_major_thread<X, Y, Z>();
        if (TempStorage::is_used && storage_) {
            WarpExchange<T, Items>(storage_->tiles[thread / 32]).BlockedToStriped(items, items);
            cub::StoreDirectWarpStriped(thread, target, items, valid_items);
        } else {
            detail::store_strided(target, items, thread * Items, 1, valid_items);
        }
    }

private:
    TempStorage* storage_ = nullptr;
};

template <typename Policy, typename Iterator, typename T = typename ::std::iterator_traits<Iterator>::value_type>
struct BlockStoreType {
    using type = BlockStore<T, Policy::BLOCK_THREADS, Policy::ITEMS_PER_THREAD, Policy::STORE_ALGORITHM>;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
