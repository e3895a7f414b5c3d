// The primitives of <cuda_pipeline.h>. Without a queue, a copy is complete on return.
#pragma once

#ifdef __HIP__
extern "C++" {

#include "memory/copy_queue.h"

namespace w2w {

// `size` is 4, 8 or 16, and both addresses are multiples of it. The last `zeros` bytes are not read, and become 0.
W2W_DEVICE_INLINE void pipeline_memcpy_async(copy_queue queue, void* target, const void* source, size_t size,
                                             size_t zeros = 0) {
    start_copy(queue, target, source, size, size - zeros);
}

W2W_DEVICE_INLINE void pipeline_memcpy_async(void* target, const void* source, size_t size, size_t zeros = 0) {
    pipeline_memcpy_async(copy_queue{}, target, source, size, zeros);
}

W2W_DEVICE_INLINE void pipeline_commit(copy_queue queue = {}) { commit_copies(queue); }
W2W_DEVICE_INLINE void pipeline_wait_prior(copy_queue queue, size_t batches) { wait_for_copies(queue, batches); }
W2W_DEVICE_INLINE void pipeline_wait_prior(size_t /*batches*/) {}

}  // namespace w2w

}  // extern "C++"
#endif
