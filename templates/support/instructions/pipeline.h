// The primitives of <cuda_pipeline.h>. A copy is complete on return, so there is nothing to commit or wait for.
#pragma once

#ifdef __HIP__
extern "C++" {

#include <hip/hip_runtime.h>

namespace w2w {

// `size` is 4, 8 or 16, and both addresses are multiples of it. The last `zeros` bytes are not read, and become 0.
__device__ inline __attribute__((always_inline)) void pipeline_memcpy_async(void* target, const void* source,
                                                                            size_t size, size_t zeros = 0) {
    if (zeros != 0) {
        for (size_t at = 0; at < size; ++at)
            static_cast<char*>(target)[at] = at + zeros < size ? static_cast<const char*>(source)[at] : 0;
    } else if (size == 16) {
        __builtin_memcpy(__builtin_assume_aligned(target, 16), __builtin_assume_aligned(source, 16), 16);
    } else if (size == 8) {
        __builtin_memcpy(__builtin_assume_aligned(target, 8), __builtin_assume_aligned(source, 8), 8);
    } else {
        __builtin_memcpy(__builtin_assume_aligned(target, 4), __builtin_assume_aligned(source, 4), 4);
    }
}

__device__ inline void pipeline_commit() {}
__device__ inline void pipeline_wait_prior(size_t /*batches*/) {}

}  // namespace w2w

}  // extern "C++"
#endif
