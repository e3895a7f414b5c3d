// Loads and stores that go past a cache. Programs use them to see other blocks' writes, so they are more than hints.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "coherence.h"

namespace w2w {

// `__ldcg` and `__stcg` skip the cache of the compute unit.

template <typename Value>
W2W_DEVICE_INLINE Value ldcg(const Value* address) {
    return detail::coherent_load<__HIP_MEMORY_SCOPE_AGENT>(address);
}

template <typename Value>
W2W_DEVICE_INLINE void stcg(Value* address, const typename std::remove_cv<Value>::type& value) {
    detail::coherent_store<__HIP_MEMORY_SCOPE_AGENT>(address, value);
}

// `__ldcv` and `__stwt` skip every cache.

template <typename Value>
W2W_DEVICE_INLINE Value ldcv(const Value* address) {
    return detail::coherent_load<__HIP_MEMORY_SCOPE_SYSTEM>(address);
}

template <typename Value>
W2W_DEVICE_INLINE void stwt(Value* address, const typename std::remove_cv<Value>::type& value) {
    detail::coherent_store<__HIP_MEMORY_SCOPE_SYSTEM>(address, value);
}

}  // namespace w2w

}  // extern "C++"
#endif
