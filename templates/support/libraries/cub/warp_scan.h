// cub::WarpScan at 32 lanes. Values combine in CUB's order, and an aggregate leaves the initial value out.
#pragma once

#include "logical_warp.h"

#ifdef __HIP__
extern "C++" {

#include <functional>

namespace w2w::cub {

template <typename T, int Threads = 32, int Arch = 0>
class WarpScan {
    using warp = detail::logical_warp<Threads>;
    using plus = ::std::plus<>;

public:
    struct TempStorage {};

    __device__ WarpScan(TempStorage&) {}

    __device__ void InclusiveSum(T input, T& output) { InclusiveScan(input, output, plus()); }
    __device__ void InclusiveSum(T input, T& output, T& aggregate) { InclusiveScan(input, output, plus(), aggregate); }

    __device__ void ExclusiveSum(T input, T& output) { ExclusiveScan(input, output, T{}, plus()); }
    __device__ void ExclusiveSum(T input, T& output, T& aggregate) {
        ExclusiveScan(input, output, T{}, plus(), aggregate);
    }

    template <typename Op>
    __device__ void InclusiveScan(T input, T& output, Op op) {
        output = scan(input, op);
    }

    template <typename Op>
    __device__ void InclusiveScan(T input, T& output, Op op, T& aggregate) {
        output = scan(input, op);
        aggregate = warp::read(output, Threads - 1);
    }

    template <typename Op>
    __device__ void InclusiveScan(T input, T& output, T initial, Op op) {
        output = op(initial, scan(input, op));
    }

    template <typename Op>
    __device__ void InclusiveScan(T input, T& output, T initial, Op op, T& aggregate) {
        InclusiveScan(input, output, op, aggregate);
        output = op(initial, output);
    }

    // With no initial value, the first lane's exclusive result is undefined.
    template <typename Op>
    __device__ void ExclusiveScan(T input, T& output, Op op) {
        output = shifted(scan(input, op), input);
    }

    template <typename Op>
    __device__ void ExclusiveScan(T input, T& output, Op op, T& aggregate) {
        InclusiveScan(input, output, op, aggregate);
        output = shifted(output, input);
    }

    template <typename Op>
    __device__ void ExclusiveScan(T input, T& output, T initial, Op op) {
        InclusiveScan(input, output, initial, op);
        output = shifted(output, initial);
    }

    template <typename Op>
    __device__ void ExclusiveScan(T input, T& output, T initial, Op op, T& aggregate) {
        InclusiveScan(input, output, initial, op, aggregate);
        output = shifted(output, initial);
    }

    template <typename Op>
    __device__ void Scan(T input, T& inclusive, T& exclusive, Op op) {
        inclusive = scan(input, op);
        exclusive = shifted(inclusive, input);
    }

    template <typename Op>
    __device__ void Scan(T input, T& inclusive, T& exclusive, T initial, Op op) {
        InclusiveScan(input, inclusive, initial, op);
        exclusive = shifted(inclusive, initial);
    }

    __device__ T Broadcast(W2W_MAYBE_UNDEF T input, W2W_MAYBE_UNDEF unsigned source) {
        return warp::read(input, static_cast<int>(source % Threads));
    }

private:
    template <typename Op>
    __device__ static T scan(T value, Op& op) {
#pragma unroll
        for (int offset = 1; offset < Threads; offset *= 2) {
            const T earlier = warp::read(value, warp::lane() - offset);
            if (warp::lane() >= offset) value = op(earlier, value);
        }
        return value;
    }

    __device__ static T shifted(T inclusive, T first) {
        const T earlier = warp::read(inclusive, warp::lane() - 1);
        return warp::lane() == 0 ? first : earlier;
    }
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
