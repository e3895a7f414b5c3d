// The common iterators of <cuda/iterator>, on rocThrust's.
#pragma once

#include "namespaces.h"

#ifdef __HIP__
extern "C++" {

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace w2w::detail {

struct times_stride {
    ::std::ptrdiff_t stride;

    constexpr ::std::ptrdiff_t operator()(::std::ptrdiff_t index) const { return index * stride; }
};

}  // namespace w2w::detail

namespace w2w::cuda {

// A class, so that its argument can be deduced, as in `counting_iterator(0)`.
template <typename T>
struct counting_iterator : ::thrust::counting_iterator<T> {
    W2W_ANYWHERE counting_iterator(T first = T()) : ::thrust::counting_iterator<T>(first) {}
    W2W_ANYWHERE counting_iterator(const ::thrust::counting_iterator<T>& other)
        : ::thrust::counting_iterator<T>(other) {}
};

using ::thrust::make_constant_iterator;
using ::thrust::make_counting_iterator;
using ::thrust::make_discard_iterator;
using ::thrust::make_transform_iterator;
using discard_iterator = ::thrust::discard_iterator<>;

template <typename Iterator>
W2W_ANYWHERE auto make_strided_iterator(Iterator first, ::std::ptrdiff_t stride) {
    const auto indices = ::thrust::counting_iterator<::std::ptrdiff_t>(0);
    return ::thrust::make_permutation_iterator(
        first, ::thrust::make_transform_iterator(indices, detail::times_stride{stride}));
}

}  // namespace w2w::cuda

}  // extern "C++"
#endif
