// The backed form of a kernel that has the lane map of spread.h.
#pragma once

#ifdef __HIP__
extern "C++" {

#include "../spread.h"
#include "large_shared.h"

namespace w2w {
W2W_BLOCKS_OF(spread, W2W_SPREAD W2W_SPREAD_BOUNDS(MostThreads));
}

}  // extern "C++"
#endif
