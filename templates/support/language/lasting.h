// Storage for a variable whose address is returned. nvcc inlines such a function and keeps the values, while clang
// ends the variable's life with the call.
#pragma once

#include <type_traits>

namespace w2w {

#ifdef __HIP__

namespace detail {

template <typename T>
__attribute__((host, device, always_inline)) inline T& same(T& object) {
    return object;
}

}  // namespace detail

// A copy that lasts as long as the function into which this is inlined. A tail call leaves out the mark that ends a
// variable's life, and the inliner adds none to a variable whose start is marked.
template <typename T>
__attribute__((host, device, always_inline)) inline T& lasting(T& object) {
    static_assert(std::is_trivially_copyable<T>::value, "a view of this variable is returned, and it cannot be copied");
    alignas(T) unsigned char bytes[sizeof(T)];
    __builtin_memcpy(bytes, __builtin_addressof(object), sizeof(T));
    T* copy = reinterpret_cast<T*>(bytes);
    [[clang::musttail]] return detail::same<T>(*copy);
}

#else

template <typename T>
#ifdef __CUDACC__
__host__ __device__
#endif
    inline T& lasting(T& object) {
    return object;
}

#endif

}  // namespace w2w
