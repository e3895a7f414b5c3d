// Launching a kernel through a call. CUDA takes the kernel without a cast, and has more default arguments than HIP.
#pragma once

#include "host_call.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t w2wLaunchKernel(const void* kernel, dim3 gridShape, dim3 blockShape, void** arguments,
                                         size_t sharedBytes W2W_DEFAULT(0), hipStream_t stream W2W_DEFAULT(nullptr)) {
    return hipLaunchKernel(kernel, gridShape, blockShape, arguments, sharedBytes, stream);
}

static inline hipError_t w2wLaunchCooperativeKernel(const void* kernel, dim3 gridShape, dim3 blockShape,
                                                    void** arguments, size_t sharedBytes W2W_DEFAULT(0),
                                                    hipStream_t stream W2W_DEFAULT(nullptr)) {
    if (sharedBytes > UINT32_MAX) return w2wFailWith(hipErrorInvalidValue);
    return hipLaunchCooperativeKernel(kernel, gridShape, blockShape, arguments, (unsigned)sharedBytes, stream);
}

#ifdef __cplusplus

template <typename KernelType>
static inline hipError_t w2wLaunchKernel(KernelType* kernel, dim3 gridShape, dim3 blockShape, void** arguments,
                                         size_t sharedBytes = 0, hipStream_t stream = nullptr) {
    return w2wLaunchKernel((const void*)kernel, gridShape, blockShape, arguments, sharedBytes, stream);
}

template <typename KernelType>
static inline hipError_t w2wLaunchCooperativeKernel(KernelType* kernel, dim3 gridShape, dim3 blockShape,
                                                    void** arguments, size_t sharedBytes = 0,
                                                    hipStream_t stream = nullptr) {
    return w2wLaunchCooperativeKernel((const void*)kernel, gridShape, blockShape, arguments, sharedBytes, stream);
}

#endif

W2W_END_HOST_CALLS
