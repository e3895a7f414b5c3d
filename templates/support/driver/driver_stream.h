// The driver's stream operations and graph nodes that act on an address.
#pragma once

#include "device_pointer.h"
#include "host_call.h"

W2W_BEGIN_HOST_CALLS

static inline hipError_t w2wDrvStreamWaitValue32(hipStream_t stream, w2wDeviceptr_t address, uint32_t value,
                                                 unsigned flags) {
    return hipStreamWaitValue32(stream, w2wToPointer(address), value, flags, UINT32_MAX);
}

static inline hipError_t w2wDrvStreamWaitValue64(hipStream_t stream, w2wDeviceptr_t address, uint64_t value,
                                                 unsigned flags) {
    return hipStreamWaitValue64(stream, w2wToPointer(address), value, flags, UINT64_MAX);
}

static inline hipError_t w2wDrvStreamWriteValue32(hipStream_t stream, w2wDeviceptr_t address, uint32_t value,
                                                  unsigned flags) {
    return hipStreamWriteValue32(stream, w2wToPointer(address), value, flags);
}

static inline hipError_t w2wDrvStreamWriteValue64(hipStream_t stream, w2wDeviceptr_t address, uint64_t value,
                                                  unsigned flags) {
    return hipStreamWriteValue64(stream, w2wToPointer(address), value, flags);
}

static inline hipError_t w2wDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                                   const hipGraphNode_t* dependencies, size_t dependencyCount,
                                                   w2wDeviceptr_t address) {
    return hipGraphAddMemFreeNode(node, graph, dependencies, dependencyCount, w2wToPointer(address));
}

// HIP's driver form takes another structure in HIP 6 than in 7. The runtime's finds the device from the address.
static inline hipError_t w2wDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                                  const hipGraphNode_t* dependencies, size_t dependencyCount,
                                                  const hipMemsetParams* parameters, hipCtx_t context) {
    (void)context;
    return hipGraphAddMemsetNode(node, graph, dependencies, dependencyCount, parameters);
}

static inline hipError_t w2wDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                            const hipMemsetParams* parameters, hipCtx_t context) {
    (void)context;
    return hipGraphExecMemsetNodeSetParams(executable, node, parameters);
}

W2W_END_HOST_CALLS
