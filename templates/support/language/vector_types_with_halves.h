// vector_types.h, for code that also reads HIP's headers of 16-bit and 8-bit floats. Their functions that take or give
// a float2 are adapted. It may come before or after vector_types.h.
#pragma once

#ifdef __HIPCC__
#include "halves.h"
#endif
#include "vector_types.h"

#ifdef __HIPCC__
extern "C++" {

__host__ __device__ inline __half2 __float22half2_rn(float2 pair) { return __floats2half2_rn(pair.x, pair.y); }

__host__ __device__ inline __hip_bfloat162 __float22bfloat162_rn(float2 pair) {
    return __hip_bfloat162(__float2bfloat16(pair.x), __float2bfloat16(pair.y));
}

__host__ __device__ inline float2 w2w_half22float2(__half2 pair) { return {__low2float(pair), __high2float(pair)}; }

__host__ __device__ inline float2 w2w_bfloat1622float2(__hip_bfloat162 pair) {
    return {__bfloat162float(pair.x), __bfloat162float(pair.y)};
}

#define __half22float2 w2w_half22float2
#define __bfloat1622float2 w2w_bfloat1622float2

}  // extern "C++"
#endif
