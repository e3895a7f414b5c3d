// Driver contexts. In HIP a context is a name for a device, and several of its calls do less than CUDA's, or nothing.
#pragma once

#include "host_call.h"

W2W_BEGIN_HOST_CALLS

// HIP deprecates its context calls, but they are the only way to get or use a context.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static inline hipError_t w2wDrvContextDevice(hipDevice_t* device, hipCtx_t context) {
    int deviceCount = 0;
    hipError_t status = hipGetDeviceCount(&deviceCount);
    if (status != hipSuccess) return status;
    for (int candidate = 0; candidate < deviceCount; candidate++) {
        // Every context of a device is its primary one, and retaining that counts nothing.
        hipCtx_t primary = NULL;
        status = hipDevicePrimaryCtxRetain(&primary, candidate);
        if (status != hipSuccess) return status;
        if (primary != context) continue;
        *device = candidate;
        return hipSuccess;
    }
    return hipErrorInvalidContext;
}

// HIP pushes the new context without making its device current.
static inline hipError_t W2W_FORM(w2wDrvCtxCreate, 3)(hipCtx_t* context, unsigned flags, hipDevice_t device) {
    hipError_t status = hipCtxCreate(context, flags, device);
    return status == hipSuccess ? hipSetDevice(device) : status;
}

#pragma GCC diagnostic pop

// The first two members confine a context to some multiprocessors, and the last shares it with graphics.
typedef struct w2wDrvCtxCreateParams {
    void* execAffinityParams;
    int numExecAffinityParams;
    void* cigParams;
} w2wDrvCtxCreateParams;

static inline hipError_t W2W_FORM(w2wDrvCtxCreate, 4)(hipCtx_t* context, const w2wDrvCtxCreateParams* parameters,
                                                      unsigned flags, hipDevice_t device) {
    if (parameters && (parameters->numExecAffinityParams != 0 || parameters->cigParams)) return hipErrorNotSupported;
    return W2W_FORM(w2wDrvCtxCreate, 3)(context, flags, device);
}

#ifndef __cplusplus
#define w2wDrvCtxCreate(...) W2W_CALL_FORM(w2wDrvCtxCreate, __VA_ARGS__)
#endif

// HIP's two calls for peers succeed without doing anything.
static inline hipError_t w2wDrvCtxEnablePeerAccess(hipCtx_t peer, unsigned flags) {
    hipDevice_t device = 0;
    hipError_t status = w2wDrvContextDevice(&device, peer);
    return status == hipSuccess ? hipDeviceEnablePeerAccess(device, flags) : status;
}

static inline hipError_t w2wDrvCtxDisablePeerAccess(hipCtx_t peer) {
    hipDevice_t device = 0;
    hipError_t status = w2wDrvContextDevice(&device, peer);
    return status == hipSuccess ? hipDeviceDisablePeerAccess(device) : status;
}

// HIP's always answers that the context is in use.
static inline hipError_t w2wDrvDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
    int current = 0;
    hipError_t status = hipGetDevice(&current);
    if (status == hipSuccess) status = hipSetDevice(device);
    if (status != hipSuccess) return status;
    status = hipSetDeviceFlags(flags);
    hipError_t restored = hipSetDevice(current);
    return status == hipSuccess ? restored : status;
}

W2W_END_HOST_CALLS
