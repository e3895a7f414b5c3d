// With a default stream in each thread, HIP's macros rename its calls, and the new names lack the overloads that take
// a device variable. A pointer variable would then pass for its own address. These go through the same macros.
#pragma once

#include <hip/hip_runtime_api.h>

#ifdef hipMemcpyToSymbol

extern "C++" {

template <typename SymbolType>
inline hipError_t hipMemcpyToSymbol(const SymbolType& symbol, const void* source, size_t byteCount,
                                    size_t byteOffset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
    return hipMemcpyToSymbol((const void*)__builtin_addressof(symbol), source, byteCount, byteOffset, kind);
}

template <typename SymbolType>
inline hipError_t hipMemcpyFromSymbol(void* destination, const SymbolType& symbol, size_t byteCount,
                                      size_t byteOffset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    return hipMemcpyFromSymbol(destination, (const void*)__builtin_addressof(symbol), byteCount, byteOffset, kind);
}

template <typename SymbolType>
inline hipError_t hipMemcpyToSymbolAsync(const SymbolType& symbol, const void* source, size_t byteCount,
                                         size_t byteOffset, hipMemcpyKind kind, hipStream_t stream = nullptr) {
    return hipMemcpyToSymbolAsync((const void*)__builtin_addressof(symbol), source, byteCount, byteOffset, kind,
                                  stream);
}

template <typename SymbolType>
inline hipError_t hipMemcpyFromSymbolAsync(void* destination, const SymbolType& symbol, size_t byteCount,
                                           size_t byteOffset, hipMemcpyKind kind, hipStream_t stream = nullptr) {
    return hipMemcpyFromSymbolAsync(destination, (const void*)__builtin_addressof(symbol), byteCount, byteOffset, kind,
                                    stream);
}
}

#endif
