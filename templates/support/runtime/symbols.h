// Copies to and from device variables. CUDA's templates take the variable itself. Without them HIP would take the
// value of a pointer variable for its address.
#pragma once

#include "host_call.h"

#ifdef __cplusplus

W2W_BEGIN_HOST_CALLS

// As in CUDA, a `const void*` is taken for the address, and anything else for the variable.
static inline const void* w2wSymbolAddress(const void* address) { return address; }

template <typename SymbolType>
static inline const void* w2wSymbolAddress(const SymbolType& symbol) {
    return (const void*)__builtin_addressof(symbol);
}

template <typename SymbolType>
static inline hipError_t w2wMemcpyToSymbolAsync(const SymbolType& symbol, const void* source, size_t byteCount,
                                                size_t byteOffset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice,
                                                hipStream_t stream = nullptr) {
    return hipMemcpyToSymbolAsync(w2wSymbolAddress(symbol), source, byteCount, byteOffset, kind, stream);
}

template <typename SymbolType>
static inline hipError_t w2wMemcpyFromSymbolAsync(void* destination, const SymbolType& symbol, size_t byteCount,
                                                  size_t byteOffset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost,
                                                  hipStream_t stream = nullptr) {
    return hipMemcpyFromSymbolAsync(destination, w2wSymbolAddress(symbol), byteCount, byteOffset, kind, stream);
}

template <typename SymbolType>
static inline hipError_t w2wGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                       const hipGraphNode_t* dependencies, size_t dependencyCount,
                                                       const SymbolType& symbol, const void* source, size_t byteCount,
                                                       size_t byteOffset, hipMemcpyKind kind) {
    return hipGraphAddMemcpyNodeToSymbol(node, graph, dependencies, dependencyCount, w2wSymbolAddress(symbol), source,
                                         byteCount, byteOffset, kind);
}

template <typename SymbolType>
static inline hipError_t w2wGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                         const hipGraphNode_t* dependencies, size_t dependencyCount,
                                                         void* destination, const SymbolType& symbol, size_t byteCount,
                                                         size_t byteOffset, hipMemcpyKind kind) {
    return hipGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, dependencyCount, destination,
                                           w2wSymbolAddress(symbol), byteCount, byteOffset, kind);
}

template <typename SymbolType>
static inline hipError_t w2wGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const SymbolType& symbol,
                                                             const void* source, size_t byteCount, size_t byteOffset,
                                                             hipMemcpyKind kind) {
    return hipGraphMemcpyNodeSetParamsToSymbol(node, w2wSymbolAddress(symbol), source, byteCount, byteOffset, kind);
}

template <typename SymbolType>
static inline hipError_t w2wGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* destination,
                                                               const SymbolType& symbol, size_t byteCount,
                                                               size_t byteOffset, hipMemcpyKind kind) {
    return hipGraphMemcpyNodeSetParamsFromSymbol(node, destination, w2wSymbolAddress(symbol), byteCount, byteOffset,
                                                 kind);
}

template <typename SymbolType>
static inline hipError_t w2wGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node,
                                                                 const SymbolType& symbol, const void* source,
                                                                 size_t byteCount, size_t byteOffset,
                                                                 hipMemcpyKind kind) {
    return hipGraphExecMemcpyNodeSetParamsToSymbol(executable, node, w2wSymbolAddress(symbol), source, byteCount,
                                                   byteOffset, kind);
}

template <typename SymbolType>
static inline hipError_t w2wGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node,
                                                                   void* destination, const SymbolType& symbol,
                                                                   size_t byteCount, size_t byteOffset,
                                                                   hipMemcpyKind kind) {
    return hipGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, destination, w2wSymbolAddress(symbol), byteCount,
                                                     byteOffset, kind);
}

W2W_END_HOST_CALLS

#else

// C passes the address and every argument, which is what HIP takes.
#define w2wMemcpyToSymbolAsync hipMemcpyToSymbolAsync
#define w2wMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync
#define w2wGraphAddMemcpyNodeToSymbol hipGraphAddMemcpyNodeToSymbol
#define w2wGraphAddMemcpyNodeFromSymbol hipGraphAddMemcpyNodeFromSymbol
#define w2wGraphMemcpyNodeSetParamsToSymbol hipGraphMemcpyNodeSetParamsToSymbol
#define w2wGraphMemcpyNodeSetParamsFromSymbol hipGraphMemcpyNodeSetParamsFromSymbol
#define w2wGraphExecMemcpyNodeSetParamsToSymbol hipGraphExecMemcpyNodeSetParamsToSymbol
#define w2wGraphExecMemcpyNodeSetParamsFromSymbol hipGraphExecMemcpyNodeSetParamsFromSymbol

#endif
