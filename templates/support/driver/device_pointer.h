// The driver's device pointer is an integer, on which programs do arithmetic. HIP's is a `void*`.
#pragma once

#include <stdint.h>

typedef unsigned long long w2wDeviceptr_t;

static inline void* w2wToPointer(w2wDeviceptr_t address) { return (void*)(uintptr_t)address; }

// Some calls let the caller pass null for an address that it does not want.
static inline void w2wStoreAddress(w2wDeviceptr_t* address, const void* pointer) {
    if (address) *address = (uintptr_t)pointer;
}
