// The copy behind every `memcpy_async`. It is complete on return, which an asynchronous copy may also be.
#pragma once

#include "namespaces.h"

#ifdef __cplusplus
extern "C++" {

#include <cstdint>
#include <type_traits>

namespace w2w::cuda {

template <::std::size_t Alignment>
struct aligned_size_t {
    static constexpr ::std::size_t align = Alignment;
    ::std::size_t value;

    constexpr explicit aligned_size_t(::std::size_t size) : value(size) {}
    constexpr operator ::std::size_t() const { return value; }
};

}  // namespace w2w::cuda

namespace w2w::detail {

template <typename Size>
inline constexpr ::std::size_t promised_alignment = 1;

template <::std::size_t Alignment>
inline constexpr ::std::size_t promised_alignment<cuda::aligned_size_t<Alignment>> = Alignment;

template <::std::size_t Chunk>
W2W_ANYWHERE inline void copy_chunks(char* target, const char* source, ::std::size_t size, ::std::size_t rank,
                                     ::std::size_t threads) {
    for (::std::size_t at = rank * Chunk; at < size; at += threads * Chunk) {
        __builtin_memcpy(__builtin_assume_aligned(target + at, Chunk), __builtin_assume_aligned(source + at, Chunk),
                         Chunk);
    }
}

// The part of a copy that falls to one of `threads`, in the widest chunks that the addresses and the size allow.
template <typename Size>
W2W_ANYWHERE inline void copy_share(void* to, const void* from, Size size, ::std::size_t rank = 0,
                                    ::std::size_t threads = 1) {
    char* const target = static_cast<char*>(to);
    const char* const source = static_cast<const char*>(from);
    const ::std::size_t bytes = static_cast<::std::size_t>(size);
    const auto bits = reinterpret_cast<::std::uintptr_t>(to) | reinterpret_cast<::std::uintptr_t>(from) | bytes;
    const auto allows = [&](::std::size_t chunk) {
        return bytes % chunk == 0 && (promised_alignment<Size> >= chunk || bits % chunk == 0);
    };
    if (allows(16)) return copy_chunks<16>(target, source, bytes, rank, threads);
    if (allows(4)) return copy_chunks<4>(target, source, bytes, rank, threads);
    copy_chunks<1>(target, source, bytes, rank, threads);
}

}  // namespace w2w::detail

}  // extern "C++"
#endif
