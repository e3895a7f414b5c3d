// Finding the lanes that hold the same value.
#pragma once

#include "operand.h"
#include "vote.h"

#ifdef __cplusplus
extern "C++" {

#include <type_traits>

namespace w2w {
namespace detail {

// Values match by their bits: a NaN matches itself, and 0.0 does not match -0.0.
template <typename Value>
struct match_key {
    typename std::conditional<sizeof(Value) <= 4, unsigned, unsigned long long>::type bits = 0;

    W2W_WARP_INLINE explicit match_key(Value value) { __builtin_memcpy(&bits, &value, sizeof(Value)); }

    W2W_WARP_INLINE bool same_as_lane(unsigned lane) const { return bits == detail::read_lane(bits, lane); }
};

}  // namespace detail

// The lanes of `mask` that pass the caller's value. Takes one round for each distinct value.
template <typename Value, typename Operand = detail::warp_operand<Value>>
W2W_WARP_INLINE unsigned match_any_sync(unsigned mask, Value value) {
    const detail::match_key<Operand> key(value);
    unsigned peers = 0;
    // Matched lanes stay in the loop, so that the group leaves it together.
    for (unsigned unmatched = mask & w2w::activemask(); unmatched != 0;) {
        const unsigned leader = detail::lowest_lane(unmatched);
        const bool matches = key.same_as_lane(leader);
        const unsigned matching = w2w::ballot_sync(mask, matches);
        if (matches) peers = matching;
        unmatched &= ~(matching | 1u << leader);
    }
    return peers;
}

// The lanes of `mask` that have not exited, if all of them pass one value, and otherwise 0.
template <typename Value, typename Operand = detail::warp_operand<Value>>
W2W_WARP_INLINE unsigned match_all_sync(unsigned mask, Value value, int* all_equal) {
    const detail::match_key<Operand> key(value);
    const unsigned members = mask & w2w::activemask();
    const int agreed = w2w::all_sync(mask, key.same_as_lane(detail::lowest_lane(members)));
    *all_equal = agreed;
    return agreed ? members : 0;
}

}  // namespace w2w

}  // extern "C++"
#endif
