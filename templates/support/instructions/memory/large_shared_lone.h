// The backed form of a kernel that has the lane map of lone_warps.h.
#pragma once

#ifdef __HIP__
extern "C++" {

#include "../lone_warps.h"
#include "large_shared.h"

namespace w2w {
W2W_BLOCKS_OF(lone, W2W_LONE W2W_SPREAD_BOUNDS(MostThreads));
}

}  // extern "C++"
#endif
