// cub::WarpReduce at 32 lanes. Values combine in CUB's order, so sums of floats have the same bits.
#pragma once

#include "../libcudacxx/functional.h"
#include "../warp/vote.h"
#include "logical_warp.h"

#ifdef __HIP__
extern "C++" {

#include <type_traits>

namespace w2w::cub {

template <typename T, int Threads = 32, int Arch = 0>
class WarpReduce {
    using warp = detail::logical_warp<Threads>;
    using plus = ::std::plus<>;

public:
    struct TempStorage {};

    __device__ WarpReduce(TempStorage&) {}

    template <typename Op>
    __device__ T Reduce(T input, Op op) {
        const T total = fold(input, op, Threads - 1);
        // From sm_80 on, CUB gives every lane the result for integers, and programs come to rely on it.
        if constexpr (::std::is_same_v<T, int> || ::std::is_same_v<T, unsigned>) return warp::read(total, 0);
        return total;
    }

    template <typename Op>
    __device__ T Reduce(W2W_MAYBE_UNDEF T input, W2W_MAYBE_UNDEF Op op, int valid_items) {
        return fold(input, op, (valid_items < Threads ? valid_items : Threads) - 1);
    }

    template <typename Item, int Count, typename Op>
    __device__ T Reduce(const Item (&items)[Count], Op op) {
        T own = items[0];
        for (int i = 1; i < Count; ++i) own = op(own, items[i]);
        return Reduce(own, op);
    }

    __device__ T Sum(T input) { return Reduce(input, plus()); }
    __device__ T Max(T input) { return Reduce(input, cuda::maximum<>()); }
    __device__ T Min(T input) { return Reduce(input, cuda::minimum<>()); }

    __device__ T Sum(W2W_MAYBE_UNDEF T input, W2W_MAYBE_UNDEF int valid_items) {
        return Reduce(input, plus(), valid_items);
    }
    __device__ T Max(W2W_MAYBE_UNDEF T input, W2W_MAYBE_UNDEF int valid_items) {
        return Reduce(input, cuda::maximum<>(), valid_items);
    }
    __device__ T Min(W2W_MAYBE_UNDEF T input, W2W_MAYBE_UNDEF int valid_items) {
        return Reduce(input, cuda::minimum<>(), valid_items);
    }

    template <int Count>
    __device__ T Sum(const T (&items)[Count]) {
        return Reduce(items, plus());
    }
    template <int Count>
    __device__ T Max(const T (&items)[Count]) {
        return Reduce(items, cuda::maximum<>());
    }
    template <int Count>
    __device__ T Min(const T (&items)[Count]) {
        return Reduce(items, cuda::minimum<>());
    }

    template <typename Op, typename Flag>
    __device__ T HeadSegmentedReduce(T input, Flag is_head, Op op) {
        return fold(input, op, next_tail(flagged_lanes(is_head) >> 1));
    }

    template <typename Op, typename Flag>
    __device__ T TailSegmentedReduce(T input, Flag is_tail, Op op) {
        return fold(input, op, next_tail(flagged_lanes(is_tail)));
    }

    template <typename Flag>
    __device__ T HeadSegmentedSum(T input, Flag is_head) {
        return HeadSegmentedReduce(input, is_head, plus());
    }

    template <typename Flag>
    __device__ T TailSegmentedSum(T input, Flag is_tail) {
        return TailSegmentedReduce(input, is_tail, plus());
    }

private:
    // Each lane gets the result for the lanes from itself to `last`.
    template <typename Op>
    __device__ static T fold(T value, Op& op, int last) {
#pragma unroll
        for (int offset = 1; offset < Threads; offset *= 2) {
            const T later = warp::read(value, warp::lane() + offset);
            if (warp::lane() + offset <= last) value = op(value, later);
        }
        return value;
    }

    template <typename Flag>
    __device__ static unsigned flagged_lanes(Flag flag) {
        return w2w::ballot(static_cast<bool>(flag)) >> warp::start();
    }

    __device__ static int next_tail(unsigned tails) {
        const unsigned ahead =
            (tails | 1u << (Threads - 1)) & ~detail::lanes_below(static_cast<unsigned>(warp::lane()));
        return static_cast<int>(detail::lowest_lane(ahead));
    }
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
