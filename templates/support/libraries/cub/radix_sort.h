// Mends rocPRIM's radix sorts for a range of bits that starts in the middle of the key and reaches its top.
//
// Inputs of moderate size, and short segments, are merged with a comparison of masked keys. rocPRIM makes the mask by
// shifting 1 left by `end_bit`, which is undefined at the key's width. These specializations take its place.
#pragma once

#ifdef __HIPCC__
#include <hipcub/device/device_radix_sort.hpp>
#include <hipcub/device/device_segmented_radix_sort.hpp>

BEGIN_ROCPRIM_NAMESPACE
namespace detail {

template <bool, bool, class, class>
struct radix_merge_compare;

#define W2W_MASKED_ORDER(Key, Bits)                                                                               \
    template <bool is_descending>                                                                                 \
    struct radix_merge_compare<is_descending, true, Key, identity_decomposer> {                                   \
        Key mask;                                                                                                 \
        __host__ __device__ radix_merge_compare(unsigned first_bit, unsigned bit_count, identity_decomposer = {}) \
            : mask(bit_count ? ~static_cast<Bits>(0) >> (8 * sizeof(Key) - bit_count) << first_bit : 0) {}        \
        __host__ __device__ bool operator()(const Key& a, const Key& b) const {                                   \
            return is_descending ? (a & mask) > (b & mask) : (a & mask) < (b & mask);                             \
        }                                                                                                         \
    };

// A narrower key is shifted as an int, and so is safe.
#define W2W_MASKED_ORDERS(Signed) \
    W2W_MASKED_ORDER(Signed, unsigned Signed) W2W_MASKED_ORDER(unsigned Signed, unsigned Signed)

W2W_MASKED_ORDERS(int)
W2W_MASKED_ORDERS(long)
W2W_MASKED_ORDERS(long long)
W2W_MASKED_ORDER(__int128_t, __uint128_t)
W2W_MASKED_ORDER(__uint128_t, __uint128_t)
#undef W2W_MASKED_ORDERS
#undef W2W_MASKED_ORDER

}  // namespace detail
END_ROCPRIM_NAMESPACE
#endif
