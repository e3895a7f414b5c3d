// Stands for <cuda_bf16.h>: HIP's bfloat16, with the functions that some release lacks or gets wrong.
#pragma once

#ifdef __cplusplus
extern "C++" {

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
// HIP's runtime must come first.
#include <hip/hip_bf16.h>

#include "math/host_routines.h"
#include "preferred.h"

// HIP 6.2 takes the bits for a number in each of these.
#define W2W_BFLOAT16_BITS(name, Integer)                                                           \
    __host__ __device__ inline Integer __bfloat16_as_##name(__hip_bfloat16 value) W2W_PREFERRED {  \
        return static_cast<Integer>(value.operator __hip_bfloat16_raw().x);                        \
    }                                                                                              \
    __host__ __device__ inline __hip_bfloat16 __##name##_as_bfloat16(Integer bits) W2W_PREFERRED { \
        return __hip_bfloat16_raw{static_cast<unsigned short>(bits)};                              \
    }

W2W_BFLOAT16_BITS(short, short)
W2W_BFLOAT16_BITS(ushort, unsigned short)
#undef W2W_BFLOAT16_BITS

__host__ __device__ inline __hip_bfloat16 __low2bfloat16(__hip_bfloat162 pair) W2W_PREFERRED { return pair.x; }

__host__ __device__ inline __hip_bfloat162 __low2bfloat162(__hip_bfloat162 pair) W2W_PREFERRED {
    return __hip_bfloat162(pair.x, pair.x);
}
#else
#include "math/host_bfloat16.h"
#endif

namespace w2w {

// Both round to the nearest value, and ties to the even one.
__host__ __device__ inline __hip_bfloat162 floats2bfloat162_rn(float low, float high) {
    return __hip_bfloat162(__float2bfloat16(low), __float2bfloat16(high));
}

__host__ __device__ inline __hip_bfloat162 float2bfloat162_rn(float both) { return floats2bfloat162_rn(both, both); }

}  // namespace w2w
}  // extern "C++"
#endif
