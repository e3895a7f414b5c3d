// Launches and streams that are configured by attributes, which HIP 6 does not have.
#pragma once

#include "launch.h"
#include "streams.h"

W2W_BEGIN_HOST_CALLS

// CUDA's numbers, which HIP uses too for the attributes that it has.
#define w2wLaunchAttributeIgnore ((hipLaunchAttributeID)0)
#define w2wLaunchAttributeClusterDimension ((hipLaunchAttributeID)4)
#define w2wLaunchAttributeProgrammaticStreamSerialization ((hipLaunchAttributeID)6)
#define w2wLaunchAttributeProgrammaticEvent ((hipLaunchAttributeID)7)
#define w2wLaunchAttributeLaunchCompletionEvent ((hipLaunchAttributeID)12)
#define w2wLaunchAttributePreferredSharedMemoryCarveout ((hipLaunchAttributeID)14)

typedef union w2wLaunchAttributeValue {
    char pad[64];
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative;
    int priority;
    struct {
        unsigned x, y, z;
    } clusterDim;
    int programmaticStreamSerializationAllowed;
    struct {
        hipEvent_t event;
        int flags, triggerAtBlockStart;
    } programmaticEvent;
    struct {
        hipEvent_t event;
        int flags;
    } launchCompletionEvent;
    unsigned sharedMemCarveout;
#if HIP_VERSION >= 70100000
    hipSynchronizationPolicy syncPolicy;
    hipLaunchMemSyncDomainMap memSyncDomainMap;
    hipLaunchMemSyncDomain memSyncDomain;
#endif
} w2wLaunchAttributeValue;

typedef struct w2wLaunchAttribute {
    hipLaunchAttributeID id;
    w2wLaunchAttributeValue val;
} w2wLaunchAttribute;

typedef struct w2wLaunchConfig_t {
    dim3 gridDim;
    dim3 blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    w2wLaunchAttribute* attrs;
    unsigned numAttrs;
} w2wLaunchConfig_t;

typedef struct w2wDrvLaunchAttribute {
    hipLaunchAttributeID id;
    w2wLaunchAttributeValue value;
} w2wDrvLaunchAttribute;

typedef struct w2wDrvLaunchConfig {
    unsigned gridDimX, gridDimY, gridDimZ;
    unsigned blockDimX, blockDimY, blockDimZ;
    unsigned sharedMemBytes;
    hipStream_t hStream;
    w2wDrvLaunchAttribute* attrs;
    unsigned numAttrs;
} w2wDrvLaunchConfig;

// Hints and permissions: a launch without them gives the same results.
static inline int w2wIsLaunchHint(hipLaunchAttributeID attribute) {
#if HIP_VERSION >= 70100000
    if (attribute == hipLaunchAttributeMemSyncDomain || attribute == hipLaunchAttributeMemSyncDomainMap) return 1;
#endif
    return attribute == w2wLaunchAttributeIgnore || attribute == hipLaunchAttributeAccessPolicyWindow ||
           attribute == hipLaunchAttributePriority || attribute == w2wLaunchAttributeProgrammaticStreamSerialization ||
           attribute == w2wLaunchAttributePreferredSharedMemoryCarveout;
}

// Events that CUDA may set off before the kernel's end. Here they are recorded after it.
static inline int w2wIsLaunchEvent(hipLaunchAttributeID attribute) {
    return attribute == w2wLaunchAttributeProgrammaticEvent || attribute == w2wLaunchAttributeLaunchCompletionEvent;
}

// A block is its own cluster.
static inline int w2wCanLaunchWith(hipLaunchAttributeID attribute, const w2wLaunchAttributeValue* value) {
    if (attribute != w2wLaunchAttributeClusterDimension)
        return w2wIsLaunchHint(attribute) || w2wIsLaunchEvent(attribute);
    return value->clusterDim.x == 1 && value->clusterDim.y == 1 && value->clusterDim.z == 1;
}

static inline hipError_t w2wRecordLaunchEvent(hipLaunchAttributeID attribute, const w2wLaunchAttributeValue* value,
                                              hipStream_t stream) {
    return w2wIsLaunchEvent(attribute) ? hipEventRecord(value->programmaticEvent.event, stream) : hipSuccess;
}

static inline hipError_t w2wLaunchKernelExC(const w2wLaunchConfig_t* config, const void* kernel, void** arguments) {
    int cooperative = 0;
    for (unsigned index = 0; index < config->numAttrs; index++) {
        const w2wLaunchAttribute* attribute = &config->attrs[index];
        if (attribute->id == hipLaunchAttributeCooperative) {
            cooperative = attribute->val.cooperative;
        } else if (!w2wCanLaunchWith(attribute->id, &attribute->val)) {
            return w2wFailWith(hipErrorNotSupported);
        }
    }
    hipError_t status = cooperative ? w2wLaunchCooperativeKernel(kernel, config->gridDim, config->blockDim, arguments,
                                                                 config->dynamicSmemBytes, config->stream)
                                    : w2wLaunchKernel(kernel, config->gridDim, config->blockDim, arguments,
                                                      config->dynamicSmemBytes, config->stream);
    for (unsigned index = 0; index < config->numAttrs && status == hipSuccess; index++)
        status = w2wRecordLaunchEvent(config->attrs[index].id, &config->attrs[index].val, config->stream);
    return status;
}

#ifdef __cplusplus

template <typename... ParameterTypes, typename... ArgumentTypes>
static inline hipError_t w2wLaunchKernelEx(const w2wLaunchConfig_t* config, void (*kernel)(ParameterTypes...),
                                           ArgumentTypes&&... arguments) {
    // Passing the arguments on converts them to the types that the kernel reads.
    auto launchWith = [&](ParameterTypes... converted) -> hipError_t {
        void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
        return w2wLaunchKernelExC(config, (const void*)kernel, addresses);
    };
    return launchWith(static_cast<ArgumentTypes&&>(arguments)...);
}

#endif

static inline hipError_t w2wDrvLaunchKernelEx(const w2wDrvLaunchConfig* config, hipFunction_t function,
                                              void** arguments, void** extra) {
    int cooperative = 0;
    for (unsigned index = 0; index < config->numAttrs; index++) {
        const w2wDrvLaunchAttribute* attribute = &config->attrs[index];
        if (attribute->id == hipLaunchAttributeCooperative) {
            cooperative = attribute->value.cooperative;
        } else if (!w2wCanLaunchWith(attribute->id, &attribute->value)) {
            return hipErrorNotSupported;
        }
    }
    if (cooperative && extra) return hipErrorNotSupported;
    hipError_t status =
        cooperative ? w2wDrvLaunchCooperativeKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                                                    config->blockDimX, config->blockDimY, config->blockDimZ,
                                                    config->sharedMemBytes, config->hStream, arguments)
                    : hipModuleLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                                            config->blockDimX, config->blockDimY, config->blockDimZ,
                                            config->sharedMemBytes, config->hStream, arguments, extra);
    for (unsigned index = 0; index < config->numAttrs && status == hipSuccess; index++)
        status = w2wRecordLaunchEvent(config->attrs[index].id, &config->attrs[index].value, config->hStream);
    return status;
}

static inline hipError_t w2wStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                               const w2wLaunchAttributeValue* value) {
    (void)stream;
    if (!value) return w2wFailWith(hipErrorInvalidValue);
#if HIP_VERSION >= 70100000
    if (attribute == hipLaunchAttributeSynchronizationPolicy) {
        return hipStreamSetAttribute(stream, attribute, (const hipLaunchAttributeValue*)value);
    }
#endif
    return w2wIsLaunchHint(attribute) ? hipSuccess : w2wFailWith(hipErrorNotSupported);
}

// A hint was dropped, so it reads as never set.
static inline hipError_t w2wStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                               w2wLaunchAttributeValue* value) {
    if (!value) return w2wFailWith(hipErrorInvalidValue);
    __builtin_memset(value, 0, sizeof *value);
    if (attribute == hipLaunchAttributePriority) return hipStreamGetPriority(stream, &value->priority);
#if HIP_VERSION >= 70100000
    if (attribute == hipLaunchAttributeSynchronizationPolicy) {
        return hipStreamGetAttribute(stream, attribute, (hipLaunchAttributeValue*)value);
    }
#endif
    return w2wIsLaunchHint(attribute) ? hipSuccess : w2wFailWith(hipErrorNotSupported);
}

// The way to wait is the one attribute that HIP lets a stream change.
static inline hipError_t w2wStreamCopyAttributes(hipStream_t destination, hipStream_t source) {
#if HIP_VERSION >= 70100000
    w2wLaunchAttributeValue value;
    hipError_t status = w2wStreamGetAttribute(source, hipLaunchAttributeSynchronizationPolicy, &value);
    if (status != hipSuccess) return status;
    return w2wStreamSetAttribute(destination, hipLaunchAttributeSynchronizationPolicy, &value);
#else
    (void)destination;
    (void)source;
    return hipSuccess;
#endif
}

W2W_END_HOST_CALLS
