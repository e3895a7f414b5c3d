// The driver's calls that map device memory or share it between processes, with addresses as integers.
#pragma once

#include "device_pointer.h"
#include "host_call.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t w2wDrvMemAddressReserve(w2wDeviceptr_t* address, size_t byteCount, size_t alignment,
                                                 w2wDeviceptr_t preferred, unsigned long long flags) {
    void* pointer = NULL;
    hipError_t status = hipMemAddressReserve(&pointer, byteCount, alignment, w2wToPointer(preferred), flags);
    if (status == hipSuccess) w2wStoreAddress(address, pointer);
    return status;
}

static inline hipError_t w2wDrvMemAddressFree(w2wDeviceptr_t address, size_t byteCount) {
    return hipMemAddressFree(w2wToPointer(address), byteCount);
}

static inline hipError_t w2wDrvMemMap(w2wDeviceptr_t address, size_t byteCount, size_t byteOffset,
                                      hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
    return hipMemMap(w2wToPointer(address), byteCount, byteOffset, handle, flags);
}

static inline hipError_t w2wDrvMemUnmap(w2wDeviceptr_t address, size_t byteCount) {
    return hipMemUnmap(w2wToPointer(address), byteCount);
}

static inline hipError_t w2wDrvMemSetAccess(w2wDeviceptr_t address, size_t byteCount, const hipMemAccessDesc* grants,
                                            size_t grantCount) {
    return hipMemSetAccess(w2wToPointer(address), byteCount, grants, grantCount);
}

static inline hipError_t w2wDrvMemGetAccess(unsigned long long* flags, const hipMemLocation* location,
                                            w2wDeviceptr_t address) {
    return hipMemGetAccess(flags, location, w2wToPointer(address));
}

static inline hipError_t w2wDrvIpcGetMemHandle(hipIpcMemHandle_t* handle, w2wDeviceptr_t address) {
    return hipIpcGetMemHandle(handle, w2wToPointer(address));
}

static inline hipError_t w2wDrvIpcOpenMemHandle(w2wDeviceptr_t* address, hipIpcMemHandle_t handle, unsigned flags) {
    void* pointer = NULL;
    hipError_t status = hipIpcOpenMemHandle(&pointer, handle, flags);
    if (status == hipSuccess) w2wStoreAddress(address, pointer);
    return status;
}

static inline hipError_t w2wDrvIpcCloseMemHandle(w2wDeviceptr_t address) {
    return hipIpcCloseMemHandle(w2wToPointer(address));
}

static inline hipError_t w2wDrvMemPoolExportPointer(hipMemPoolPtrExportData* exported, w2wDeviceptr_t address) {
    return hipMemPoolExportPointer(exported, w2wToPointer(address));
}

static inline hipError_t w2wDrvMemPoolImportPointer(w2wDeviceptr_t* address, hipMemPool_t pool,
                                                    hipMemPoolPtrExportData* exported) {
    void* pointer = NULL;
    hipError_t status = hipMemPoolImportPointer(&pointer, pool, exported);
    if (status == hipSuccess) w2wStoreAddress(address, pointer);
    return status;
}

static inline hipError_t w2wDrvExternalMemoryGetMappedBuffer(w2wDeviceptr_t* address, hipExternalMemory_t external,
                                                             const hipExternalMemoryBufferDesc* description) {
    void* pointer = NULL;
    hipError_t status = hipExternalMemoryGetMappedBuffer(&pointer, external, description);
    if (status == hipSuccess) w2wStoreAddress(address, pointer);
    return status;
}

#if HIP_VERSION >= 70000000
static inline hipError_t w2wDrvMemGetHandleForAddressRange(void* handle, w2wDeviceptr_t address, size_t byteCount,
                                                           hipMemRangeHandleType type, unsigned long long flags) {
    return hipMemGetHandleForAddressRange(handle, w2wToPointer(address), byteCount, type, flags);
}
#endif

W2W_END_HOST_CALLS
