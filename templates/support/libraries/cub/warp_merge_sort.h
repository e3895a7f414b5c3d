// cub::WarpMergeSort at 32 lanes. hipCUB's sorts within runs of a given width, so only the default and the mask differ.
#pragma once

#include "lanes.h"

#ifdef __HIP__
extern "C++" {

#include <hipcub/warp/warp_merge_sort.hpp>

namespace w2w::cub {

template <typename Key, int Items, int Threads = 32, typename Value = ::hipcub::NullType, int Arch = 0>
class WarpMergeSort : public ::hipcub::WarpMergeSort<Key, Items, Threads, Value> {
public:
    using ::hipcub::WarpMergeSort<Key, Items, Threads, Value>::WarpMergeSort;

    __device__ unsigned get_member_mask() const { return cub::WarpMask<Threads>(lane_id() / Threads); }
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
