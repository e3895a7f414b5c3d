// atomicAdd for 16-bit floats and pairs of them. As templates, these give way to any that HIP or the project has.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../halves.h"
#include "coherence.h"

#define W2W_ATOMIC_ADD(Number, add)                                                                                \
    template <typename = void>                                                                                     \
    __device__ Number atomicAdd(Number* address, Number addend) {                                                  \
        return w2w::detail::atomic_update<__HIP_MEMORY_SCOPE_AGENT>(address,                                       \
                                                                    [=](Number old) { return add(old, addend); }); \
    }

W2W_ATOMIC_ADD(__half, __hadd)
W2W_ATOMIC_ADD(__half2, __hadd2)
W2W_ATOMIC_ADD(__hip_bfloat16, __hadd)
W2W_ATOMIC_ADD(__hip_bfloat162, __hadd2)
#undef W2W_ATOMIC_ADD

}  // extern "C++"
#endif
