// CUDA's uint3, dim3, threadIdx and its kin convert to both uint3 and dim3. In HIP, none converts to uint3, and a
// uint3 does not convert to dim3.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus
extern "C++" {
namespace w2w {
namespace detail {

struct coordinates {
    unsigned x, y, z;

    template <typename Triple, typename = decltype(Triple::z)>
    __host__ __device__ constexpr operator Triple() const {
        return {x, y, z};
    }
};

}  // namespace detail

template <typename Triple>
__host__ __device__ constexpr detail::coordinates coordinates(const Triple& triple) {
    return {triple.x, triple.y, triple.z};
}

}  // namespace w2w
}  // extern "C++"
#endif
