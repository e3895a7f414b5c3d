// Matrix products of mixed types. An algorithm is only a request for speed, and hipBLAS rejects all but its default.
#pragma once

#include "blas.h"

W2W_BEGIN_HOST_CALLS

#ifdef __cplusplus

// cuBLAS also takes a data type for the compute type, as it did before CUDA 11.
class w2wblasComputeType {
public:
    w2wblasComputeType(hipblasComputeType_t computeType) : computeType_(computeType) {}
    w2wblasComputeType(hipDataType dataType) : computeType_(computing(dataType)) {}
    operator hipblasComputeType_t() const { return computeType_; }

private:
    static hipblasComputeType_t computing(hipDataType dataType) {
        switch (dataType) {
            case HIP_R_16F:
                return HIPBLAS_COMPUTE_16F;
            case HIP_R_32F:
            case HIP_C_32F:
                return HIPBLAS_COMPUTE_32F;
            case HIP_R_64F:
            case HIP_C_64F:
                return HIPBLAS_COMPUTE_64F;
            case HIP_R_32I:
                return HIPBLAS_COMPUTE_32I;
            default:  // No compute type has this number, so hipBLAS answers "not supported", as cuBLAS does.
                return (hipblasComputeType_t)15;
        }
    }

    hipblasComputeType_t computeType_;
};

#else
typedef hipblasComputeType_t w2wblasComputeType;
#endif

static inline hipblasStatus_t w2wblasGemmEx(hipblasHandle_t handle, hipblasOperation_t transposeA,
                                            hipblasOperation_t transposeB, int rowCount, int columnCount,
                                            int innerCount, const void* alpha, const void* matrixA, hipDataType typeA,
                                            int leadingA, const void* matrixB, hipDataType typeB, int leadingB,
                                            const void* beta, void* matrixC, hipDataType typeC, int leadingC,
                                            w2wblasComputeType computeType, hipblasGemmAlgo_t algorithm) {
    (void)algorithm;
    return hipblasGemmEx(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha, matrixA, typeA,
                         leadingA, matrixB, typeB, leadingB, beta, matrixC, typeC, leadingC, computeType,
                         HIPBLAS_GEMM_DEFAULT);
}

static inline hipblasStatus_t w2wblasGemmStridedBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t transposeA, hipblasOperation_t transposeB, int rowCount, int columnCount,
    int innerCount, const void* alpha, const void* matrixA, hipDataType typeA, int leadingA, long long strideA,
    const void* matrixB, hipDataType typeB, int leadingB, long long strideB, const void* beta, void* matrixC,
    hipDataType typeC, int leadingC, long long strideC, int batchCount, w2wblasComputeType computeType,
    hipblasGemmAlgo_t algorithm) {
    (void)algorithm;
    return hipblasGemmStridedBatchedEx(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha,
                                       matrixA, typeA, leadingA, strideA, matrixB, typeB, leadingB, strideB, beta,
                                       matrixC, typeC, leadingC, strideC, batchCount, computeType,
                                       HIPBLAS_GEMM_DEFAULT);
}

// hipBLAS only reads the arrays of pointers, but does not declare them const.
static inline hipblasStatus_t w2wblasGemmBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t transposeA, hipblasOperation_t transposeB, int rowCount, int columnCount,
    int innerCount, const void* alpha, const void* const matricesA[], hipDataType typeA, int leadingA,
    const void* const matricesB[], hipDataType typeB, int leadingB, const void* beta, void* const matricesC[],
    hipDataType typeC, int leadingC, int batchCount, w2wblasComputeType computeType, hipblasGemmAlgo_t algorithm) {
    (void)algorithm;
    return hipblasGemmBatchedEx(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha,
                                (const void**)matricesA, typeA, leadingA, (const void**)matricesB, typeB, leadingB,
                                beta, (void**)matricesC, typeC, leadingC, batchCount, computeType,
                                HIPBLAS_GEMM_DEFAULT);
}

#if hipblasVersionMajor > 2 || hipblasVersionMinor >= 3
static inline hipblasStatus_t w2wblasGemmBatchedEx_64(
    hipblasHandle_t handle, hipblasOperation_t transposeA, hipblasOperation_t transposeB, int64_t rowCount,
    int64_t columnCount, int64_t innerCount, const void* alpha, const void* const matricesA[], hipDataType typeA,
    int64_t leadingA, const void* const matricesB[], hipDataType typeB, int64_t leadingB, const void* beta,
    void* const matricesC[], hipDataType typeC, int64_t leadingC, int64_t batchCount, w2wblasComputeType computeType,
    hipblasGemmAlgo_t algorithm) {
    (void)algorithm;
    return hipblasGemmBatchedEx_64(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha,
                                   (const void**)matricesA, typeA, leadingA, (const void**)matricesB, typeB, leadingB,
                                   beta, (void**)matricesC, typeC, leadingC, batchCount, computeType,
                                   HIPBLAS_GEMM_DEFAULT);
}
#endif

static inline hipblasStatus_t w2wblasSgemmEx(hipblasHandle_t handle, hipblasOperation_t transposeA,
                                             hipblasOperation_t transposeB, int rowCount, int columnCount,
                                             int innerCount, const float* alpha, const void* matrixA, hipDataType typeA,
                                             int leadingA, const void* matrixB, hipDataType typeB, int leadingB,
                                             const float* beta, void* matrixC, hipDataType typeC, int leadingC) {
    return hipblasGemmEx(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha, matrixA, typeA,
                         leadingA, matrixB, typeB, leadingB, beta, matrixC, typeC, leadingC, HIPBLAS_COMPUTE_32F,
                         HIPBLAS_GEMM_DEFAULT);
}

static inline hipblasStatus_t w2wblasCgemmEx(hipblasHandle_t handle, hipblasOperation_t transposeA,
                                             hipblasOperation_t transposeB, int rowCount, int columnCount,
                                             int innerCount, const hipComplex* alpha, const void* matrixA,
                                             hipDataType typeA, int leadingA, const void* matrixB, hipDataType typeB,
                                             int leadingB, const hipComplex* beta, void* matrixC, hipDataType typeC,
                                             int leadingC) {
    return hipblasGemmEx(handle, transposeA, transposeB, rowCount, columnCount, innerCount, alpha, matrixA, typeA,
                         leadingA, matrixB, typeB, leadingB, beta, matrixC, typeC, leadingC, HIPBLAS_COMPUTE_32F,
                         HIPBLAS_GEMM_DEFAULT);
}

W2W_END_HOST_CALLS
