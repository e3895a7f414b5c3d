// `atom` and `red`, which differ only in whether the old value is kept. A vector is atomic element by element.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "floats.h"
#include "memory.h"

namespace w2w {
namespace ptx {

// The hardware has an instruction for integers. For other types, `formula` gives the new value from `old` and `value`.
#define W2W_ATOMIC(name, has_instruction, instruction, formula)                                                        \
    template <typename Type, int count = 1, unsigned flags = 0>                                                        \
    W2W_DEVICE_INLINE several<Type, count> atom_##name(char* address, in_braces<Type, count> values) {                 \
        for (int at = 0; at < count; ++at) {                                                                           \
            Type *place = reinterpret_cast<Type*>(address) + at, value = values.at[at];                                \
            if constexpr (has_instruction)                                                                             \
                values.at[at] = __hip_atomic_##instruction(place, value, order_of<flags>, scope_of<flags>);            \
            else                                                                                                       \
                values.at[at] =                                                                                        \
                    detail::atomic_update<scope_of<flags>, order_of<flags>>(place, [=](Type old) { return formula; }); \
        }                                                                                                              \
        return values;                                                                                                 \
    }

W2W_ATOMIC(add, std::is_arithmetic_v<Type>, fetch_add, fadd<Type>(old, value))
W2W_ATOMIC(min, std::is_integral_v<Type>, fetch_min, fmin<Type>(old, value))
W2W_ATOMIC(max, std::is_integral_v<Type>, fetch_max, fmax<Type>(old, value))
W2W_ATOMIC(and, true, fetch_and, old& value)
W2W_ATOMIC(or, true, fetch_or, old | value)
W2W_ATOMIC(xor, true, fetch_xor, old ^ value)
W2W_ATOMIC(exch, true, exchange, ((void)old, value))
W2W_ATOMIC(inc, false, exchange, detail::wrapping_increment(old, value))
W2W_ATOMIC(dec, false, exchange, detail::wrapping_decrement(old, value))
#undef W2W_ATOMIC

template <typename Type, unsigned flags = 0>
W2W_DEVICE_INLINE Type atom_cas(char* address, in<Type> expected, in<Type> value) {
    __hip_atomic_compare_exchange_strong(reinterpret_cast<Type*>(address), &expected.value, value.value,
                                         order_of<flags>, order_of<flags & ~release>, scope_of<flags>);
    return expected.value;
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
