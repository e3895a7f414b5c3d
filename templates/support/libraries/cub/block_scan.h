// cub::BlockScan on 32-lane warps. hipCUB's lacks some forms, and calls the prefix callback from 64 threads, where a
// callback may use the warp functions. Values combine as in CUB's BLOCK_SCAN_WARP_SCANS.
#pragma once

#include "warp_scan.h"

#ifdef __HIP__
extern "C++" {

#include <hipcub/block/block_scan.hpp>
#include <type_traits>

namespace w2w::cub {

template <typename T, int X, ::hipcub::BlockScanAlgorithm Algorithm = ::hipcub::BLOCK_SCAN_RAKING, int Y = 1, int Z = 1,
          int Arch = 0>
class BlockScan {
    static constexpr int threads = X * Y * Z;
    static constexpr int warps = (threads + 31) / 32;
    using plus = ::std::plus<>;

    template <typename Op>
    using if_operator = ::std::enable_if_t<!::std::is_convertible_v<Op, T> || ::std::is_empty_v<Op>>;

public:
    // Each warp's total, and then the block's prefix.
    struct alignas(alignof(T) > 16 ? alignof(T) : 16) TempStorage : detail::raw_items<T, warps + 1> {};

    __device__ BlockScan() : storage_(own_storage()) {}
    __device__ BlockScan(TempStorage& storage) : storage_(storage) {}

    // `extra` is nothing, a place for the aggregate, or a prefix callback.

    template <typename... Extra>
    __device__ void InclusiveSum(T input, T& output, Extra&... extra) {
        scan<true>(input, output, nullptr, plus(), extra...);
    }

    template <typename... Extra>
    __device__ void ExclusiveSum(T input, T& output, Extra&... extra) {
        ExclusiveScan(input, output, T{}, plus(), extra...);
    }

    template <typename Op, typename... Extra, typename = if_operator<Op>>
    __device__ void InclusiveScan(T input, T& output, Op op, Extra&... extra) {
        scan<true>(input, output, nullptr, op, extra...);
    }

    template <typename Op, typename... Extra>
    __device__ void InclusiveScan(T input, T& output, T initial, Op op, Extra&... extra) {
        scan<true>(input, output, &initial, op, extra...);
    }

    template <typename Op, typename... Extra, typename = if_operator<Op>>
    __device__ void ExclusiveScan(T input, T& output, Op op, Extra&... extra) {
        scan<false>(input, output, nullptr, op, extra...);
    }

    template <typename Op, typename... Extra>
    __device__ void ExclusiveScan(T input, T& output, T initial, Op op, Extra&... extra) {
        scan<false>(input, output, &initial, op, extra...);
    }

    // The same for several consecutive items in each thread.

    template <int Count, typename... Extra>
    __device__ void InclusiveSum(const T (&input)[Count], T (&output)[Count], Extra&... extra) {
        scan<true>(input, output, nullptr, plus(), extra...);
    }

    template <int Count, typename... Extra>
    __device__ void ExclusiveSum(const T (&input)[Count], T (&output)[Count], Extra&... extra) {
        ExclusiveScan(input, output, T{}, plus(), extra...);
    }

    template <int Count, typename Op, typename... Extra, typename = if_operator<Op>>
    __device__ void InclusiveScan(const T (&input)[Count], T (&output)[Count], Op op, Extra&... extra) {
        scan<true>(input, output, nullptr, op, extra...);
    }

    template <int Count, typename Op, typename... Extra>
    __device__ void InclusiveScan(const T (&input)[Count], T (&output)[Count], T initial, Op op, Extra&... extra) {
        scan<true>(input, output, &initial, op, extra...);
    }

    template <int Count, typename Op, typename... Extra, typename = if_operator<Op>>
    __device__ void ExclusiveScan(const T (&input)[Count], T (&output)[Count], Op op, Extra&... extra) {
        scan<false>(input, output, nullptr, op, extra...);
    }

    template <int Count, typename Op, typename... Extra>
    __device__ void ExclusiveScan(const T (&input)[Count], T (&output)[Count], T initial, Op op, Extra&... extra) {
        scan<false>(input, output, &initial, op, extra...);
    }

private:
    __device__ static int thread() { return detail::row_major_thread<X, Y, Z>(); }

    __device__ static TempStorage& own_storage() {
        __shared__ TempStorage storage;
        return storage;
    }

    template <bool IsInclusive, typename Op, typename... Extra>
    W2W_WARP_INLINE void scan(T input, T& output, const T* initial, Op op, Extra&... extra) {
        T item[1] = {input};
        scan<IsInclusive>(item, item, initial, op, extra...);
        output = item[0];
    }

    template <bool IsInclusive, int Count, typename Op, typename... Extra>
    W2W_WARP_INLINE void scan(const T (&input)[Count], T (&output)[Count], const T* initial, Op op, Extra&... extra) {
        T own = input[0];
        for (int i = 1; i < Count; ++i) own = op(own, input[i]);

        const int warp = thread() / 32, lane = thread() % 32;
        typename WarpScan<T>::TempStorage none;
        T inclusive = own, before = own;
        WarpScan<T>(none).Scan(own, inclusive, before, op);
        if (lane == 31 || thread() == threads - 1) storage_[warp] = inclusive;
        __syncthreads();

        T total = storage_[0], outer = total;
        for (int earlier = 1; earlier < warps; ++earlier) {
            if (earlier == warp) outer = total;
            total = op(total, storage_[earlier]);
        }
        T start = initial ? *initial : total;
        const bool has_start = (hand_over(total, start, extra) || ... || (initial != nullptr));
        // CUB's default algorithm ends with a barrier, and programs reuse its storage without one of their own.
        __syncthreads();
        if (has_start) outer = warp == 0 ? start : op(start, outer);
        const bool has_outer = has_start || warp > 0;
        if (has_outer) before = lane == 0 ? outer : op(outer, before);

        if constexpr (IsInclusive && Count == 1) {
            output[0] = has_outer ? op(outer, inclusive) : inclusive;
        } else {
            for (int i = 0; i < Count; ++i) {
                const T after = i > 0 || has_outer || lane > 0 ? op(before, input[i]) : input[i];
                output[i] = IsInclusive ? after : before;
                before = after;
            }
        }
    }

    // These return whether they set `start`.

    __device__ bool hand_over(const T& total, T& /*start*/, T& aggregate) {
        aggregate = total;
        return false;
    }

    template <typename Callback>
    __device__ bool hand_over(const T& total, T& start, Callback& callback) {
        if (thread() < 32) {
            const T prefix = callback(total);
            if (thread() == 0) storage_[warps] = prefix;
        }
        __syncthreads();
        start = storage_[warps];
        return true;
    }

    TempStorage& storage_;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
