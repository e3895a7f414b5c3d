// bfloat16 for host compilers, which can read CUDA's header and cannot read HIP's.
#pragma once

#include "host_halves.h"

// With its guard defined, HIP's header is passed over from here on.
#ifndef HIP_INCLUDE_HIP_HIP_BF16_H
#define HIP_INCLUDE_HIP_HIP_BF16_H

extern "C++" {

typedef struct alignas(2) {
    unsigned short x;
} __hip_bfloat16_raw;

typedef struct alignas(4) {
    unsigned short x, y;
} __hip_bfloat162_raw;

struct alignas(2) __hip_bfloat16 {
    W2W_HOST_HALF_MEMBERS(__hip_bfloat16, __hip_bfloat16_raw, bfloat16_format)
    W2W_HOST_HALF_CASTS(__hip_bfloat16, bfloat16_format)
    W2W_FROM_OTHER_HALF(__hip_bfloat16, bfloat16_format, half_format)

protected:
    unsigned short __x;
};

struct alignas(4) __hip_bfloat162 {
    W2W_HOST_PAIR_MEMBERS(__hip_bfloat16, __hip_bfloat162, __hip_bfloat16_raw, __hip_bfloat162_raw)
    // HIP's is not trivial either, so a pair is passed by address.
    __hip_bfloat162(const __hip_bfloat162& other) : x(other.x), y(other.y) {}
    __hip_bfloat162& operator=(const __hip_bfloat162&) = default;
};

W2W_HOST_HALF_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, __hip_bfloat16_raw, bfloat16, bfloat16_format)
W2W_HOST_HALF_AND_PAIR_OPERATORS(__hip_bfloat16, __hip_bfloat162, bfloat16, bfloat16_format)

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)

}  // extern "C++"
#endif
