// The operators for `reduce` and the scans.
#pragma once

#include "../warp/wavefront.h"

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace cooperative_groups {

template <typename Value>
struct plus {
    __device__ Value operator()(Value left, Value right) const { return left + right; }
};

// Unlike their namesakes in `std`, `less` and `greater` return an operand: the left one, unless the right one wins.
template <typename Value>
struct less {
    __device__ Value operator()(Value left, Value right) const { return right < left ? right : left; }
};

template <typename Value>
struct greater {
    __device__ Value operator()(Value left, Value right) const { return left < right ? right : left; }
};

template <typename Value>
struct bit_and {
    __device__ Value operator()(Value left, Value right) const { return left & right; }
};

template <typename Value>
struct bit_or {
    __device__ Value operator()(Value left, Value right) const { return left | right; }
};

template <typename Value>
struct bit_xor {
    __device__ Value operator()(Value left, Value right) const { return left ^ right; }
};

}  // namespace cooperative_groups
}  // namespace w2w

}  // extern "C++"
#endif
