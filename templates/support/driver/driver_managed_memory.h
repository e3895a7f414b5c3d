// The driver's calls on managed memory, with addresses as integers.
#pragma once

#include "device_pointer.h"
#include "managed_memory.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t w2wDrvStreamAttachMemAsync(hipStream_t stream, w2wDeviceptr_t address, size_t byteCount,
                                                    unsigned flags) {
    return hipStreamAttachMemAsync(stream, w2wToPointer(address), byteCount, flags);
}

static inline hipError_t w2wDrvMemRangeGetAttribute(void* value, size_t valueBytes, hipMemRangeAttribute attribute,
                                                    w2wDeviceptr_t address, size_t byteCount) {
    return hipMemRangeGetAttribute(value, valueBytes, attribute, w2wToPointer(address), byteCount);
}

static inline hipError_t w2wDrvMemRangeGetAttributes(void** values, size_t* valueBytes,
                                                     hipMemRangeAttribute* attributes, size_t attributeCount,
                                                     w2wDeviceptr_t address, size_t byteCount) {
    return hipMemRangeGetAttributes(values, valueBytes, attributes, attributeCount, w2wToPointer(address), byteCount);
}

// Macros, so that every form of the runtime's call is served.
#define w2wDrvMemPrefetchAsync(address, ...) w2wMemPrefetchAsync(w2wToPointer(address), __VA_ARGS__)
#define w2wDrvMemAdvise(address, ...) w2wMemAdvise(w2wToPointer(address), __VA_ARGS__)

W2W_END_HOST_CALLS
