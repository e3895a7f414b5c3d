// Stands for <cuda_bf16.h>: HIP's bfloat16, with CUDA's conversions and comparisons, and the functions that some
// release lacks or gets wrong. It must come before HIP's header.
#pragma once

#ifdef __cplusplus
extern "C++" {

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "math/half_members.h"
#include "math/host_routines.h"

#define W2W_TO_WHOLES(Signed) \
    W2W_TO_WHOLE(bfloat16_format, signed Signed) W2W_TO_WHOLE(bfloat16_format, unsigned Signed)

#pragma push_macro("protected")
#pragma push_macro("default")
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wkeyword-macro"
#undef protected
#undef default
// clang-format off
#define default default; W2W_FROM_BRACES(__hip_bfloat16, bfloat16_format) static_assert(true, "")
#define protected public:                                                                                     \
    W2W_INLINE constexpr __hip_bfloat16(const __hip_bfloat16_raw& raw) W2W_PREFERRED : __x(raw.x) {}          \
    W2W_FROM_NUMBERS(__hip_bfloat16, bfloat16_format)                                                         \
    W2W_FROM_OTHER_HALF(__hip_bfloat16, bfloat16_format, half_format)                                 \
    W2W_TO_WHOLE(bfloat16_format, char)                                                                       \
    W2W_TO_WHOLES(char) W2W_TO_WHOLES(short) W2W_TO_WHOLES(int) W2W_TO_WHOLES(long) W2W_TO_WHOLES(long long)  \
    protected
// clang-format on
#pragma clang diagnostic pop
#include <hip/hip_bf16.h>
#pragma pop_macro("default")
#pragma pop_macro("protected")
#undef W2W_TO_WHOLES

#if !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
W2W_PAIR_COMPARISONS(__hip_bfloat162, bfloat16_format)
#endif

W2W_INLINE __hip_bfloat16 __float2bfloat16(float value) W2W_PREFERRED {
    return w2w::detail::from_bits<__hip_bfloat16>(w2w::detail::bfloat16_format::encode(value));
}

W2W_INLINE __hip_bfloat16 __float2bfloat16_rn(float value) W2W_PREFERRED { return __float2bfloat16(value); }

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

w2w::detail::bfloat16_format w2w_held_format(const __hip_bfloat16_raw*);

namespace w2w {

// Both round to the nearest value, and ties to the even one.
__host__ __device__ inline __hip_bfloat162 floats2bfloat162_rn(float low, float high) {
    return __hip_bfloat162(__float2bfloat16(low), __float2bfloat16(high));
}

__host__ __device__ inline __hip_bfloat162 float2bfloat162_rn(float both) { return floats2bfloat162_rn(both, both); }

}  // namespace w2w
}  // extern "C++"
#endif
