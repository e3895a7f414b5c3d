// Intrinsics whose types differ in HIP. With its unsigned __popc, `32 - 2 * __popc(bits)` would never be negative.
#pragma once

#include <hip/hip_runtime.h>

#include "preferred.h"

extern "C++" {

__device__ inline int __popc(unsigned bits) W2W_PREFERRED { return __builtin_popcount(bits); }

__device__ inline int __popcll(unsigned long long bits) W2W_PREFERRED { return __builtin_popcountll(bits); }

// HIP has a signed and an unsigned overload of each, between which an argument of another type is ambiguous.
template <typename Integer>
__device__ int __ffs(Integer bits) W2W_PREFERRED {
    return __builtin_ffs(static_cast<int>(bits));
}

template <typename Integer>
__device__ int __ffsll(Integer bits) W2W_PREFERRED {
    return __builtin_ffsll(static_cast<long long>(bits));
}

__device__ inline unsigned __umul24(unsigned left, unsigned right) W2W_PREFERRED {
    return (left & 0xffffff) * (right & 0xffffff);
}

// For the types that HIP leaves out. Every other overload, a project's templates included, is a better match.
template <typename Value, typename... None>
__device__ Value __ldg(const Value* address, None...) {
    return *address;
}

}  // extern "C++"
