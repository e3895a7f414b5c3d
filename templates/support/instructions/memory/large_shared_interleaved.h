// The backed form of a kernel that has the lane map of interleaved.h.
#pragma once

#ifdef __HIP__
extern "C++" {

#include "../interleaved.h"
#include "large_shared.h"

namespace w2w {
W2W_BLOCKS_OF(interleaved,
              W2W_INTERLEAVED __attribute__((amdgpu_flat_work_group_size(1, detail::bound_threads(MostThreads)))));
}

}  // extern "C++"
#endif
