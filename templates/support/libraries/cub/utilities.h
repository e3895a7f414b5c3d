// Small parts of CUB that hipCUB lacks.
#pragma once

#include "../block_votes.h"
#include "../target.h"

#ifdef __HIP__
extern "C++" {

#include <cstdlib>
#include <hipcub/config.hpp>
#include <type_traits>

#define W2W_CUB_DEBUG_EXIT(status) \
    if (HipcubDebug(status)) {     \
        exit(1);                   \
    }

namespace w2w::cub {

// hipCUB's returns the second of two values that are equal or unordered, and CUB's the first.
struct Min {
    template <typename A, typename B>
    constexpr ::std::common_type_t<A, B> operator()(const A& a, const B& b) const {
        return b < a ? b : a;
    }
};

template <typename T, int Count>
struct ArrayWrapper {
    T array[Count];
};

template <bool Condition, typename T = void>
struct EnableIf {};

template <typename T>
struct EnableIf<true, T> {
    using Type = T;
};

template <typename A, typename B>
struct Equals {
    enum { VALUE = ::std::is_same_v<A, B>, NEGATE = !VALUE };
};

template <typename T, typename Op>
struct BlockScanRunningPrefixOp {
    Op op;
    T running_total;

    __device__ BlockScanRunningPrefixOp(Op op) : op(op) {}
    __device__ BlockScanRunningPrefixOp(T start, Op op) : op(op), running_total(start) {}

    __device__ T operator()(const T& aggregate) {
        const T before = running_total;
        running_total = op(before, aggregate);
        return before;
    }
};

template <int Bins>
struct BlockRadixRankEmptyCallback {
    __device__ void operator()(int (&)[Bins]) {}
};

template <typename T, int Count, typename Op, typename Prefix>
__device__ auto ThreadReduce(const T (&items)[Count], Op op, Prefix prefix) {
    ::std::decay_t<decltype(op(prefix, items[0]))> total = prefix;
    for (const T& item : items) total = op(total, item);
    return total;
}

template <typename T, int Count, typename Op>
__device__ auto ThreadReduce(const T (&items)[Count], Op op) {
    ::std::decay_t<decltype(op(items[0], items[0]))> total = items[0];
    for (int i = 1; i < Count; ++i) total = op(total, items[i]);
    return total;
}

__device__ inline int CTA_SYNC_AND(int predicate) { return __syncthreads_and(predicate); }
__device__ inline int CTA_SYNC_OR(int predicate) { return __syncthreads_or(predicate); }
__device__ inline void ThreadTrap() { __builtin_trap(); }

inline hipError_t SyncStream(hipStream_t stream) { return hipStreamSynchronize(stream); }

inline int CurrentDevice() {
    int device;
    return hipGetDevice(&device) == hipSuccess ? device : -1;
}

inline int DeviceCount() {
    int count;
    return hipGetDeviceCount(&count) == hipSuccess ? count : -1;
}

inline hipError_t SmVersion(int& version, int /*device*/ = 0) {
    version = 10 * W2W_COMPUTE_CAPABILITY;
    return hipSuccess;
}

inline hipError_t PtxVersion(int& version, int device = 0) { return SmVersion(version, device); }

}  // namespace w2w::cub

}  // extern "C++"
#endif
