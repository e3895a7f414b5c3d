// The driver's fills, with addresses as integers.
#pragma once

#include "device_pointer.h"
#include "host_call.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t w2wDrvMemsetD8(w2wDeviceptr_t address, unsigned char value, size_t elementCount) {
    return hipMemsetD8(w2wToPointer(address), value, elementCount);
}

static inline hipError_t w2wDrvMemsetD8Async(w2wDeviceptr_t address, unsigned char value, size_t elementCount,
                                             hipStream_t stream) {
    return hipMemsetD8Async(w2wToPointer(address), value, elementCount, stream);
}

static inline hipError_t w2wDrvMemsetD16(w2wDeviceptr_t address, unsigned short value, size_t elementCount) {
    return hipMemsetD16(w2wToPointer(address), value, elementCount);
}

static inline hipError_t w2wDrvMemsetD16Async(w2wDeviceptr_t address, unsigned short value, size_t elementCount,
                                              hipStream_t stream) {
    return hipMemsetD16Async(w2wToPointer(address), value, elementCount, stream);
}

static inline hipError_t w2wDrvMemsetD32(w2wDeviceptr_t address, unsigned value, size_t elementCount) {
    return hipMemsetD32(w2wToPointer(address), (int)value, elementCount);
}

static inline hipError_t w2wDrvMemsetD32Async(w2wDeviceptr_t address, unsigned value, size_t elementCount,
                                              hipStream_t stream) {
    return hipMemsetD32Async(w2wToPointer(address), (int)value, elementCount, stream);
}

static inline hipError_t w2wDrvMemsetD2D8(w2wDeviceptr_t address, size_t pitch, unsigned char value, size_t columnCount,
                                          size_t rowCount) {
    return hipMemset2D(w2wToPointer(address), pitch, value, columnCount, rowCount);
}

static inline hipError_t w2wDrvMemsetD2D8Async(w2wDeviceptr_t address, size_t pitch, unsigned char value,
                                               size_t columnCount, size_t rowCount, hipStream_t stream) {
    return hipMemset2DAsync(w2wToPointer(address), pitch, value, columnCount, rowCount, stream);
}

// HIP 6 fills a rectangle only with bytes, so wider values go row by row.
static inline hipError_t w2wDrvMemsetD2D16(w2wDeviceptr_t address, size_t pitch, unsigned short value,
                                           size_t columnCount, size_t rowCount) {
    hipError_t status = hipSuccess;
    for (size_t row = 0; row < rowCount && status == hipSuccess; row++) {
        status = w2wDrvMemsetD16(address + row * pitch, value, columnCount);
    }
    return status;
}

static inline hipError_t w2wDrvMemsetD2D16Async(w2wDeviceptr_t address, size_t pitch, unsigned short value,
                                                size_t columnCount, size_t rowCount, hipStream_t stream) {
    hipError_t status = hipSuccess;
    for (size_t row = 0; row < rowCount && status == hipSuccess; row++) {
        status = w2wDrvMemsetD16Async(address + row * pitch, value, columnCount, stream);
    }
    return status;
}

static inline hipError_t w2wDrvMemsetD2D32(w2wDeviceptr_t address, size_t pitch, unsigned value, size_t columnCount,
                                           size_t rowCount) {
    hipError_t status = hipSuccess;
    for (size_t row = 0; row < rowCount && status == hipSuccess; row++) {
        status = w2wDrvMemsetD32(address + row * pitch, value, columnCount);
    }
    return status;
}

static inline hipError_t w2wDrvMemsetD2D32Async(w2wDeviceptr_t address, size_t pitch, unsigned value,
                                                size_t columnCount, size_t rowCount, hipStream_t stream) {
    hipError_t status = hipSuccess;
    for (size_t row = 0; row < rowCount && status == hipSuccess; row++) {
        status = w2wDrvMemsetD32Async(address + row * pitch, value, columnCount, stream);
    }
    return status;
}

W2W_END_HOST_CALLS
