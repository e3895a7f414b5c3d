// The overloads of CUDA's atomic functions that HIP lacks. As templates, they give way to any that HIP or the project
// has.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "coherence.h"

#define W2W_MISSING_ATOMICS(suffix, scope)                                                                          \
    template <typename = void>                                                                                      \
    __device__ unsigned short atomicCAS##suffix(unsigned short* address, unsigned short expected,                   \
                                                unsigned short value) {                                             \
        __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
        return expected;                                                                                            \
    }                                                                                                               \
    template <typename = void>                                                                                      \
    __device__ float2 atomicAdd##suffix(float2* address, float2 value) {                                            \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y)};                  \
    }                                                                                                               \
    template <typename = void>                                                                                      \
    __device__ float4 atomicAdd##suffix(float4* address, float4 value) {                                            \
        return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y),                   \
                atomicAdd##suffix(&address->z, value.z), atomicAdd##suffix(&address->w, value.w)};                  \
    }                                                                                                               \
    W2W_SIGNED_ATOMIC(atomicAnd##suffix, and, scope)                                                                \
    W2W_SIGNED_ATOMIC(atomicOr##suffix, or, scope)                                                                  \
    W2W_SIGNED_ATOMIC(atomicXor##suffix, xor, scope)                                                                \
    W2W_SIGNED_ATOMIC(atomicMin##suffix, min, scope)                                                                \
    W2W_SIGNED_ATOMIC(atomicMax##suffix, max, scope)

#define W2W_SIGNED_ATOMIC(name, operation, scope)                                       \
    template <typename = void>                                                          \
    __device__ long long name(long long* address, long long value) {                    \
        return __hip_atomic_fetch_##operation(address, value, __ATOMIC_RELAXED, scope); \
    }

W2W_MISSING_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
W2W_MISSING_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)
#undef W2W_SIGNED_ATOMIC
#undef W2W_MISSING_ATOMICS

template <typename = void>
__device__ unsigned atomicInc_system(unsigned* address, unsigned limit) {
    using namespace w2w::detail;
    return atomic_update<__HIP_MEMORY_SCOPE_SYSTEM>(address,
                                                    [=](unsigned old) { return wrapping_increment(old, limit); });
}

template <typename = void>
__device__ unsigned atomicDec_system(unsigned* address, unsigned limit) {
    using namespace w2w::detail;
    return atomic_update<__HIP_MEMORY_SCOPE_SYSTEM>(address,
                                                    [=](unsigned old) { return wrapping_decrement(old, limit); });
}

}  // extern "C++"
#endif
