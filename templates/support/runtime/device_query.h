// Host queries that agree with what the translated device code assumes: warp size, compute capability and version.
#pragma once

#include "host_call.h"
#include "target.h"
#include "texture/size_limits.h"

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
#ifdef W2W_REPORTED_PROCESSOR_SHARED_BYTES
    properties->sharedMemPerBlockOptin = W2W_MOST_SHARED_BYTES;
    properties->sharedMemPerMultiprocessor = W2W_REPORTED_PROCESSOR_SHARED_BYTES;
#endif
    // HIP uses this member for direct access to host pages. Its address space is always unified.
    properties->unifiedAddressing = 1;
    // HIP leaves this 0, and programs divide by it.
    if (properties->singleToDoublePrecisionPerfRatio == 0) properties->singleToDoublePrecisionPerfRatio = 2;
    w2wSetTextureLimits(properties);
    return hipSuccess;
}

static inline hipError_t w2wGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    hipError_t status = w2wGetDevicePropertiesHardwareWidth(properties, device);
    if (status == hipSuccess) properties->warpSize = W2W_WARP_SIZE;
    return status;
}

#define W2W_FROM_PROPERTY(name, member)                   \
    case hipDeviceAttribute##name:                        \
        if (properties) *value = (int)properties->member; \
        return 1;

// Whether the properties answer for the attribute, which some HIP refuses or gets wrong. Given them, it stores that.
static inline int w2wAttributeFromProperties(int* value, hipDeviceAttribute_t attribute,
                                             const hipDeviceProp_t* properties) {
    switch (attribute) {
        W2W_FROM_PROPERTY(AsyncEngineCount, asyncEngineCount)
        W2W_FROM_PROPERTY(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem)
        W2W_FROM_PROPERTY(ComputePreemptionSupported, computePreemptionSupported)
        W2W_FROM_PROPERTY(DeviceOverlap, deviceOverlap)
        W2W_FROM_PROPERTY(GlobalL1CacheSupported, globalL1CacheSupported)
        W2W_FROM_PROPERTY(HostNativeAtomicSupported, hostNativeAtomicSupported)
        W2W_FROM_PROPERTY(HostRegisterSupported, hostRegisterSupported)
        W2W_FROM_PROPERTY(LocalL1CacheSupported, localL1CacheSupported)
        W2W_FROM_PROPERTY(MaxBlocksPerMultiProcessor, maxBlocksPerMultiProcessor)
        W2W_FROM_PROPERTY(MaxRegistersPerMultiprocessor, regsPerMultiprocessor)
        W2W_FROM_PROPERTY(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor)
        W2W_FROM_PROPERTY(MultiGpuBoardGroupID, multiGpuBoardGroupID)
        W2W_FROM_PROPERTY(PciDomainID, pciDomainID)
        W2W_FROM_PROPERTY(SharedMemPerBlockOptin, sharedMemPerBlockOptin)
        W2W_FROM_PROPERTY(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio)
        W2W_FROM_PROPERTY(StreamPrioritiesSupported, streamPrioritiesSupported)
        W2W_FROM_PROPERTY(SurfaceAlignment, surfaceAlignment)
        W2W_FROM_PROPERTY(TccDriver, tccDriver)
        W2W_FROM_PROPERTY(UnifiedAddressing, unifiedAddressing)
        default:
            return w2wTextureLimit(value, attribute, properties);
    }
}

#undef W2W_FROM_PROPERTY

static inline hipError_t w2wDeviceGetAttributeHardwareWidth(int* value, hipDeviceAttribute_t attribute, int device) {
    if (value && w2wAttributeFromProperties(value, attribute, NULL)) {
        hipDeviceProp_t properties;
        hipError_t found = w2wGetDevicePropertiesHardwareWidth(&properties, device);
        if (found == hipSuccess) w2wAttributeFromProperties(value, attribute, &properties);
        return found;
    }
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
