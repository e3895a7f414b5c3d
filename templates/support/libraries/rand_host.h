// cuRAND's host calls that hipRAND declares differently, or answers with its own version.
#pragma once

#include "host_call.h"
#include "library_versions.h"

W2W_BEGIN_HOST_CALLS

// hipRAND's header uses this type, which HIP declares only for C++.
#ifndef __cplusplus
typedef struct w2wrandHalf {
    unsigned short bits;
} __half;
#endif

#include <hiprand/hiprand.h>

static inline hiprandStatus_t w2wrandGetVersion(int* version) {
    if (!version) return HIPRAND_STATUS_OUT_OF_RANGE;
    *version = W2W_CURAND_VERSION;
    return HIPRAND_STATUS_SUCCESS;
}

static inline hiprandStatus_t w2wrandGetProperty(int property, int* value) {
    int stored = w2wStoreVersionPart(value, property, W2W_CURAND_VER_MAJOR, W2W_CURAND_VER_MINOR, W2W_CURAND_VER_PATCH);
    return stored ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_OUT_OF_RANGE;
}

static inline hiprandStatus_t w2wrandGetScrambleConstants32(unsigned** constants) {
    return hiprandGetScrambleConstants32((const unsigned**)constants);
}

static inline hiprandStatus_t w2wrandGetScrambleConstants64(unsigned long long** constants) {
    return hiprandGetScrambleConstants64((const unsigned long long**)constants);
}

W2W_END_HOST_CALLS
