// Accesses that other compute units, or the host, see in time. The scope decides an instruction's sc0 and sc1 bits.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/bits.h"

namespace w2w {
namespace detail {

// The widest integer that a value can be accessed in atomically, piece by piece.
template <typename Value>
struct pieces_of {
    static constexpr unsigned size = alignof(Value) < 8 ? alignof(Value) : 8, count = sizeof(Value) / size;
    typedef bits_of<char[size]> __attribute__((may_alias)) Piece;

    Piece all[count];
};

template <int scope, int order = __ATOMIC_RELAXED, typename Value>
W2W_DEVICE_INLINE Value coherent_load(const Value* address) {
    pieces_of<Value> pieces;
    const auto* source = reinterpret_cast<const typename pieces_of<Value>::Piece*>(address);
    for (unsigned at = 0; at < pieces.count; ++at) pieces.all[at] = __hip_atomic_load(source + at, order, scope);
    return bit_cast<Value>(pieces);
}

template <int scope, int order = __ATOMIC_RELAXED, typename Value>
W2W_DEVICE_INLINE void coherent_store(Value* address, const Value& value) {
    const auto pieces = bit_cast<pieces_of<Value>>(value);
    auto* target = reinterpret_cast<typename pieces_of<Value>::Piece*>(address);
    for (unsigned at = 0; at < pieces.count; ++at) __hip_atomic_store(target + at, pieces.all[at], order, scope);
}

// Replaces the value with `change(value)` in one step, and returns the old one.
template <int scope, int order = __ATOMIC_RELAXED, typename Value, typename Change>
W2W_DEVICE_INLINE Value atomic_update(Value* address, Change change) {
    auto* bits = reinterpret_cast<bits_of<Value>*>(address);
    bits_of<Value> seen = __hip_atomic_load(bits, __ATOMIC_RELAXED, scope);
    while (!__hip_atomic_compare_exchange_weak(bits, &seen, to_bits<Value>(change(from_bits<Value>(seen))), order,
                                               __ATOMIC_RELAXED, scope)) {
    }
    return from_bits<Value>(seen);
}

template <typename Value>
W2W_INLINE Value wrapping_increment(Value old, Value limit) {
    return old >= limit ? 0 : old + 1;
}

template <typename Value>
W2W_INLINE Value wrapping_decrement(Value old, Value limit) {
    return old == 0 || old > limit ? limit : old - 1;
}

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
