// cub::BlockLoad, whose warp transposes work at 32 lanes. The other algorithms are hipCUB's.
#pragma once

#include "warp_load.h"
#include "warp_tiles.h"

#ifdef __HIP__
extern "C++" {

#include <hipcub/block/block_load.hpp>
#include <iterator>

namespace w2w::cub {

template <typename T, int X, int Items, ::hipcub::BlockLoadAlgorithm Algorithm = ::hipcub::BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1, int Arch = 0>
class BlockLoad : public ::hipcub::BlockLoad<T, X, Items, Algorithm, Y, Z> {
public:
    using ::hipcub::BlockLoad<T, X, Items, Algorithm, Y, Z>::BlockLoad;
};

template <typename T, int X, int Items, int Y, int Z, int Arch>
class BlockLoad<T, X, Items, ::hipcub::BLOCK_LOAD_WARP_TRANSPOSE, Y, Z, Arch> {
public:
    using TempStorage = detail::warp_tiles<T, X * Y * Z, Items>;

    __device__ BlockLoad() {}
    __device__ BlockLoad(TempStorage& storage) : storage_(&storage) {}

    template <typename Iterator>
    __device__ void Load(Iterator source, T (&items)[Items], int valid_items = INT_MAX) {
        const int thread = detail::row_major_thread<X, Y, Z>();
        if (TempStorage::is_used && storage_) {
            cub::LoadDirectWarpStriped(thread, source, items, valid_items);
            WarpExchange<T, Items>(storage_->tiles[thread / 32]).StripedToBlocked(items, items);
        } else {
            detail::load_strided(source, items, thread * Items, 1, valid_items);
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

template <typename Policy, typename Iterator, typename T = typename ::std::iterator_traits<Iterator>::value_type>
struct BlockLoadType {
    using type = BlockLoad<T, Policy::BLOCK_THREADS, Policy::ITEMS_PER_THREAD, Policy::LOAD_ALGORITHM>;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
