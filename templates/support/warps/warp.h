// CUDA's warp intrinsics on AMD GPUs, under CUDA's names without the underscores.
//
// A warp stays 32 lanes wide. A 64-lane wavefront (gfx942) holds two warps, and each function acts on the caller's half
// alone, so the other half may be idle, absent or in another branch. A 32-lane wavefront (RDNA) is one warp.
//
// One thing cannot be kept: a wavefront runs one branch at a time, so lanes meet only at the same call. A lane that a
// mask names, but that is in another branch, counts as having exited.
#pragma once

#include "warp/lanes.h"
#include "warp/match.h"
#include "warp/reduce.h"
#include "warp/shuffle.h"
#include "warp/vote.h"
