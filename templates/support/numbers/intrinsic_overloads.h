// Intrinsics that some HIP gets wrong. With its unsigned __popc, `32 - 2 * __popc(bits)` would never be negative.
#pragma once

#include <hip/hip_runtime.h>

#include "preferred.h"

extern "C++" {

__device__ inline int __popc(unsigned bits) W2W_PREFERRED { return __builtin_popcount(bits); }

__device__ inline int __popcll(unsigned long long bits) W2W_PREFERRED { return __builtin_popcountll(bits); }

// HIP 6.2's are unsigned.
__device__ inline int __ffs(int bits) W2W_PREFERRED { return __builtin_ffs(bits); }
__device__ inline int __ffs(unsigned bits) W2W_PREFERRED { return __builtin_ffs(bits); }
__device__ inline int __ffsll(long long bits) W2W_PREFERRED { return __builtin_ffsll(bits); }
__device__ inline int __ffsll(unsigned long long bits) W2W_PREFERRED { return __builtin_ffsll(bits); }

// Between those, an argument of another type would be ambiguous.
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

// Averages. HIP 6.2's signed ones give 0 or 1, and its unsigned ones overflow.
__device__ inline int __hadd(int a, int b) W2W_PREFERRED { return (a & b) + ((a ^ b) >> 1); }
__device__ inline int __rhadd(int a, int b) W2W_PREFERRED { return (a | b) - ((a ^ b) >> 1); }
__device__ inline unsigned __uhadd(unsigned a, unsigned b) W2W_PREFERRED { return (a & b) + ((a ^ b) >> 1); }
__device__ inline unsigned __urhadd(unsigned a, unsigned b) W2W_PREFERRED { return (a | b) - ((a ^ b) >> 1); }

// For the types that HIP leaves out. Every other overload, a project's templates included, is a better match.
template <typename Value, typename... None>
__device__ Value __ldg(const Value* address, None...) {
    return *address;
}

}  // extern "C++"
