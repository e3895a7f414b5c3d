// Half and bfloat16 as bits in a format, so that one formula serves both, even where HIP's conversions are turned off.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include "../halves.h"
#include "../preferred.h"
#include "formats.h"

namespace w2w {
namespace detail {

template <typename Half>
using format_of = choose<std::is_same<Half, __half>::value, half_format, bfloat16_format>;

template <typename Half>
W2W_INLINE float widened(Half value) {
    return format_of<Half>::decode(to_bits(value));
}

template <typename Half, typename Real>
W2W_INLINE Half narrowed(Real value, rounding mode = rounding::nearest) {
    return from_bits<Half>(format_of<Half>::encode(value, mode));
}

// An integer that a float cannot hold is far beyond the range of half.
template <typename Half, typename Integer>
W2W_INLINE Half from_integer(Integer value, rounding mode) {
    const bool is_half = std::is_same<Half, __half>::value;
    return narrowed<Half>(is_half ? static_cast<float>(value) : integer_to_float_for_rounding(value), mode);
}

template <typename Half, typename Pair>
W2W_INLINE Half low_of(Pair pair) {
    return from_bits<Half>(to_bits(pair));
}

template <typename Half, typename Pair>
W2W_INLINE Half high_of(Pair pair) {
    return from_bits<Half>(to_bits(pair) >> 16);
}

template <typename Pair, typename Half>
W2W_INLINE Pair paired(Half low, Half high) {
    return from_bits<Pair>(to_bits(low) | uint32_t{to_bits(high)} << 16);
}

// Applies `operation` to the low halves of some pairs, and to their high halves.
template <typename Half, typename Operation, typename Pair, typename... More>
W2W_INLINE Pair pairwise(Operation operation, Pair first, More... more) {
    return paired<Pair>(operation(low_of<Half>(first), low_of<Half>(more)...),
                        operation(high_of<Half>(first), high_of<Half>(more)...));
}

}  // namespace detail
}  // namespace w2w

// Calls a macro with each type, its pair and its name in functions. A host compiler that has read HIP's half keeps
// that.
#if defined(__HIPCC__) || defined(W2W_HALF_HAS_MEMBERS)
#define W2W_FOR_EACH_HALF(macro) macro(__half, __half2, half) macro(__hip_bfloat16, __hip_bfloat162, bfloat16)
#else
#define W2W_FOR_EACH_HALF(macro) macro(__hip_bfloat16, __hip_bfloat162, bfloat16)
#endif

}  // extern "C++"
#endif
