// cuSPARSE's calls that hipSPARSE declares differently, or answers with its own version.
#pragma once

#include "host_call.h"
#include "library_versions.h"

W2W_BEGIN_HOST_CALLS

#include <hipsparse/hipsparse.h>

static inline hipsparseStatus_t w2wsparseGetVersion(hipsparseHandle_t handle, int* version) {
    (void)handle;
    if (!version) return HIPSPARSE_STATUS_INVALID_VALUE;
    *version = W2W_CUSPARSE_VERSION;
    return HIPSPARSE_STATUS_SUCCESS;
}

static inline hipsparseStatus_t w2wsparseGetProperty(int property, int* value) {
    int stored =
        w2wStoreVersionPart(value, property, W2W_CUSPARSE_VER_MAJOR, W2W_CUSPARSE_VER_MINOR, W2W_CUSPARSE_VER_PATCH);
    return stored ? HIPSPARSE_STATUS_SUCCESS : HIPSPARSE_STATUS_INVALID_VALUE;
}

static inline hipsparseStatus_t w2wsparseSpVV_bufferSize(hipsparseHandle_t handle, hipsparseOperation_t operation,
                                                         hipsparseConstSpVecDescr_t sparseVector,
                                                         hipsparseConstDnVecDescr_t denseVector, const void* result,
                                                         hipDataType computeType, size_t* bufferBytes) {
    return hipsparseSpVV_bufferSize(handle, operation, sparseVector, denseVector, (void*)result, computeType,
                                    bufferBytes);
}

// cuSPARSE reports the size of the following buffers in an int, and hipSPARSE in a size_t.
static inline hipsparseStatus_t w2wsparseStoreSize(hipsparseStatus_t status, int* bufferBytes, size_t needed) {
    if (status != HIPSPARSE_STATUS_SUCCESS) return status;
    if (needed > INT32_MAX) return HIPSPARSE_STATUS_NOT_SUPPORTED;
    *bufferBytes = (int)needed;
    return status;
}

#define W2W_BLOCK_BUFFER_SIZES(letter, ValueType)                                                                     \
    static inline hipsparseStatus_t w2wsparse##letter##csr2gebsr_bufferSize(                                          \
        hipsparseHandle_t handle, hipsparseDirection_t direction, int rowCount, int columnCount,                      \
        hipsparseMatDescr_t description, const ValueType* values, const int* rowStarts, const int* columns,           \
        int blockHeight, int blockWidth, int* bufferBytes) {                                                          \
        size_t needed = 0;                                                                                            \
        hipsparseStatus_t status =                                                                                    \
            hipsparse##letter##csr2gebsr_bufferSize(handle, direction, rowCount, columnCount, description, values,    \
                                                    rowStarts, columns, blockHeight, blockWidth, &needed);            \
        return w2wsparseStoreSize(status, bufferBytes, needed);                                                       \
    }                                                                                                                 \
    static inline hipsparseStatus_t w2wsparse##letter##gebsr2gebsc_bufferSize(                                        \
        hipsparseHandle_t handle, int rowCount, int columnCount, int blockCount, const ValueType* values,             \
        const int* rowStarts, const int* columns, int blockHeight, int blockWidth, int* bufferBytes) {                \
        size_t needed = 0;                                                                                            \
        hipsparseStatus_t status = hipsparse##letter##gebsr2gebsc_bufferSize(                                         \
            handle, rowCount, columnCount, blockCount, values, rowStarts, columns, blockHeight, blockWidth, &needed); \
        return w2wsparseStoreSize(status, bufferBytes, needed);                                                       \
    }

W2W_BLOCK_BUFFER_SIZES(S, float)
W2W_BLOCK_BUFFER_SIZES(D, double)
W2W_BLOCK_BUFFER_SIZES(C, hipComplex)
W2W_BLOCK_BUFFER_SIZES(Z, hipDoubleComplex)

#undef W2W_BLOCK_BUFFER_SIZES

W2W_END_HOST_CALLS
