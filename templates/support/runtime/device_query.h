// Host queries that agree with what the translated device code assumes: warp size, compute capability and version.
#pragma once

#include "host_call.h"
#include "target.h"

W2W_BEGIN_HOST_CALLS

// The `HardwareWidth` forms leave the warp size alone, for projects that are written for the wavefront's width.
static inline hipError_t w2wGetDevicePropertiesHardwareWidth(hipDeviceProp_t* properties, int device) {
    hipError_t status = hipGetDeviceProperties(properties, device);
    if (status != hipSuccess) return status;
    properties->major = W2W_COMPUTE_CAPABILITY / 10;
    properties->minor = W2W_COMPUTE_CAPABILITY % 10;
    // HIP 6 multiplies this member by a count of compute units, and keeps the size for one under another name.
    properties->sharedMemPerMultiprocessor = properties->maxSharedMemoryPerMultiProcessor;
    // HIP 6.2 reports 0. All of a block's shared memory is there without opting in.
    if (properties->sharedMemPerBlockOptin == 0) properties->sharedMemPerBlockOptin = properties->sharedMemPerBlock;
    // HIP uses this member for direct access to host pages. Its address space is always unified.
    properties->unifiedAddressing = 1;
    return hipSuccess;
}

static inline hipError_t w2wGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    hipError_t status = w2wGetDevicePropertiesHardwareWidth(properties, device);
    if (status == hipSuccess) properties->warpSize = W2W_WARP_SIZE;
    return status;
}

static inline hipError_t w2wDeviceGetAttributeHardwareWidth(int* value, hipDeviceAttribute_t attribute, int device) {
    if (attribute == hipDeviceAttributeSharedMemPerBlockOptin) attribute = hipDeviceAttributeMaxSharedMemoryPerBlock;
    hipError_t status = hipDeviceGetAttribute(value, attribute, device);
    if (status != hipSuccess) return status;
    if (attribute == hipDeviceAttributeComputeCapabilityMajor) *value = W2W_COMPUTE_CAPABILITY / 10;
    if (attribute == hipDeviceAttributeComputeCapabilityMinor) *value = W2W_COMPUTE_CAPABILITY % 10;
    return hipSuccess;
}

static inline hipError_t w2wDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    hipError_t status = w2wDeviceGetAttributeHardwareWidth(value, attribute, device);
    if (status == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = W2W_WARP_SIZE;
    return status;
}

static inline hipError_t w2wDeviceComputeCapability(int* majorVersion, int* minorVersion, hipDevice_t device) {
    hipError_t status = w2wDeviceGetAttribute(majorVersion, hipDeviceAttributeComputeCapabilityMajor, device);
    if (status != hipSuccess) return status;
    return w2wDeviceGetAttribute(minorVersion, hipDeviceAttributeComputeCapabilityMinor, device);
}

static inline hipError_t w2wRuntimeGetVersion(int* version) {
    if (!version) return w2wFailWith(hipErrorInvalidValue);
    *version = W2W_CUDA_VERSION;
    return hipSuccess;
}

static inline hipError_t w2wDriverGetVersion(int* version) { return w2wRuntimeGetVersion(version); }

W2W_END_HOST_CALLS
