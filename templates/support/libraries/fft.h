// cuFFT's version queries, which agree with the version macros.
#pragma once

#include "host_call.h"
#include "library_versions.h"

W2W_BEGIN_HOST_CALLS

#include <hipfft/hipfft.h>

static inline hipfftResult w2wfftGetVersion(int* version) {
    if (!version) return HIPFFT_INVALID_VALUE;
    *version = W2W_CUFFT_VERSION;
    return HIPFFT_SUCCESS;
}

static inline hipfftResult w2wfftGetProperty(int property, int* value) {
    int stored = w2wStoreVersionPart(value, property, W2W_CUFFT_VER_MAJOR, W2W_CUFFT_VER_MINOR, W2W_CUFFT_VER_PATCH);
    return stored ? HIPFFT_SUCCESS : HIPFFT_INVALID_VALUE;
}

W2W_END_HOST_CALLS
