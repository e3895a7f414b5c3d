// Events and semaphores, where CUDA has an overload or a default argument that HIP lacks.
#pragma once

#include "host_call.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t W2W_FORM(w2wEventCreate, 1)(hipEvent_t* event) { return hipEventCreate(event); }

static inline hipError_t W2W_FORM(w2wEventCreate, 2)(hipEvent_t* event, unsigned flags) {
    return hipEventCreateWithFlags(event, flags);
}

#ifndef __cplusplus
#define w2wEventCreate(...) W2W_CALL_FORM(w2wEventCreate, __VA_ARGS__)
#endif

static inline hipError_t w2wEventRecordWithFlags(hipEvent_t event, hipStream_t stream W2W_DEFAULT(nullptr),
                                                 unsigned flags W2W_DEFAULT(0)) {
    if (flags == 0) return hipEventRecord(event, stream);
#if HIP_VERSION >= 60400000
    return hipEventRecordWithFlags(event, stream, flags);
#else
    return w2wFailWith(hipErrorNotSupported);
#endif
}

static inline hipError_t w2wSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                                          const hipExternalSemaphoreSignalParams* parameters,
                                                          unsigned semaphoreCount,
                                                          hipStream_t stream W2W_DEFAULT(nullptr)) {
    return hipSignalExternalSemaphoresAsync(semaphores, parameters, semaphoreCount, stream);
}

static inline hipError_t w2wWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                                        const hipExternalSemaphoreWaitParams* parameters,
                                                        unsigned semaphoreCount,
                                                        hipStream_t stream W2W_DEFAULT(nullptr)) {
    return hipWaitExternalSemaphoresAsync(semaphores, parameters, semaphoreCount, stream);
}

W2W_END_HOST_CALLS
