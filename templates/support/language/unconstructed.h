// Room for a __shared__ object. nvcc runs no constructor or destructor for one, and clang refuses a type that has any.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

namespace w2w {

template <typename Object>
union unconstructed {
    Object value;

    __device__ unconstructed() {}
    __device__ ~unconstructed() {}
};

}  // namespace w2w
#endif
