// cuSOLVER's version queries, which agree with the version macros.
#pragma once

#include "host_call.h"
#include "library_versions.h"

W2W_BEGIN_HOST_CALLS

#include <hipsolver/hipsolver.h>

static inline hipsolverStatus_t w2wsolverGetVersion(int* version) {
    if (!version) return HIPSOLVER_STATUS_INVALID_VALUE;
    *version = W2W_CUSOLVER_VERSION;
    return HIPSOLVER_STATUS_SUCCESS;
}

static inline hipsolverStatus_t w2wsolverGetProperty(int property, int* value) {
    int stored =
        w2wStoreVersionPart(value, property, W2W_CUSOLVER_VER_MAJOR, W2W_CUSOLVER_VER_MINOR, W2W_CUSOLVER_VER_PATCH);
    return stored ? HIPSOLVER_STATUS_SUCCESS : HIPSOLVER_STATUS_INVALID_VALUE;
}

W2W_END_HOST_CALLS
