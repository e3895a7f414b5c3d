// The backed form of a kernel that has the interleaved lane map. Its functions know that map by where the kernel's code
// lies.
#pragma once

#ifdef __HIP__
extern "C++" {

#include "../interleaved.h"
#include "large_shared.h"

namespace w2w {
namespace detail {

template <auto Kernel, unsigned MostThreads, typename... Parameters>
W2W_INTERLEAVED __global__ __attribute__((amdgpu_flat_work_group_size(1, MostThreads))) void backed_interleaved(
    Parameters... parameters, backed_arguments pool) {
    run_backed<Kernel>(pool, parameters...);
}

}  // namespace detail

template <unsigned MostThreads>
struct interleaved_blocks_of {
    template <auto Kernel, typename... Parameters>
    static const void* backed_form() {
        return (const void*)detail::backed_interleaved<Kernel, MostThreads, Parameters...>;
    }
};

}  // namespace w2w

}  // extern "C++"
#endif
