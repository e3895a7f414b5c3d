// cuBLAS's calls that hipBLAS lacks or declares differently, apart from the matrix products in blas_gemm.h.
#pragma once

// The types that hipBLAS 3 always uses, which are cuBLAS's.
#ifndef HIPBLAS_V2
#define HIPBLAS_V2 1
#endif
#ifndef HIPBLAS_USE_HIP_HALF
#define HIPBLAS_USE_HIP_HALF 1
#endif

#include "host_call.h"
#include "library_versions.h"

W2W_BEGIN_HOST_CALLS

#include <hipblas/hipblas.h>

static inline hipblasStatus_t w2wblasGetVersion(hipblasHandle_t handle, int* version) {
    (void)handle;
    if (!version) return HIPBLAS_STATUS_INVALID_VALUE;
    *version = W2W_CUBLAS_VERSION;
    return HIPBLAS_STATUS_SUCCESS;
}

static inline hipblasStatus_t w2wblasGetProperty(int property, int* value) {
    int stored = w2wStoreVersionPart(value, property, W2W_CUBLAS_VER_MAJOR, W2W_CUBLAS_VER_MINOR, W2W_CUBLAS_VER_PATCH);
    return stored ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INVALID_VALUE;
}

// Before hipBLAS 3 a handle cannot be given a workspace, and allocates its own.
static inline hipblasStatus_t w2wblasSetWorkspace(hipblasHandle_t handle, void* workspace, size_t workspaceBytes) {
    if (!handle) return HIPBLAS_STATUS_NOT_INITIALIZED;
#if hipblasVersionMajor >= 3
    return hipblasSetWorkspace(handle, workspace, workspaceBytes);
#else
    (void)workspace;
    (void)workspaceBytes;
    return HIPBLAS_STATUS_SUCCESS;
#endif
}

// hipBLAS only reads the factors and the pivots, but does not declare them const.
#define W2W_BATCHED_SOLVERS(letter, ValueType)                                                                      \
    static inline hipblasStatus_t w2wblas##letter##getriBatched(                                                    \
        hipblasHandle_t handle, int order, const ValueType* const factors[], int factorStride, const int* pivots,   \
        ValueType* const inverses[], int inverseStride, int* outcomes, int batchCount) {                            \
        return hipblas##letter##getriBatched(handle, order, (ValueType* const*)factors, factorStride, (int*)pivots, \
                                             inverses, inverseStride, outcomes, batchCount);                        \
    }                                                                                                               \
    static inline hipblasStatus_t w2wblas##letter##getrsBatched(                                                    \
        hipblasHandle_t handle, hipblasOperation_t operation, int order, int solutionCount,                         \
        const ValueType* const factors[], int factorStride, const int* pivots, ValueType* const solutions[],        \
        int solutionStride, int* outcome, int batchCount) {                                                         \
        return hipblas##letter##getrsBatched(handle, operation, order, solutionCount, (ValueType* const*)factors,   \
                                             factorStride, pivots, solutions, solutionStride, outcome, batchCount); \
    }

W2W_BATCHED_SOLVERS(S, float)
W2W_BATCHED_SOLVERS(D, double)
W2W_BATCHED_SOLVERS(C, hipComplex)
W2W_BATCHED_SOLVERS(Z, hipDoubleComplex)

#undef W2W_BATCHED_SOLVERS

W2W_END_HOST_CALLS
