// CUDA's cooperative groups on AMD GPUs, as `w2w::cooperative_groups`.
//
// HIP's own groups span the wavefront, which has 64 lanes on gfx942. These are built on the 32-lane warps of warp.h, so
// sizes, ranks and masks are CUDA's. As in CUDA, `reduce` and the scans have headers of their own, and a host compiler
// sees nothing.
#pragma once

#include "cooperative_groups/coalesced_group.h"
#include "cooperative_groups/grid_group.h"
#include "cooperative_groups/invoke.h"
#include "cooperative_groups/partition.h"
#include "cooperative_groups/thread_block.h"
#include "cooperative_groups/thread_block_tile.h"
#include "cooperative_groups/thread_group.h"
