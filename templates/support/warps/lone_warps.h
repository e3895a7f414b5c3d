// Both lane maps at once, for a kernel with tensor cores whose warps cannot go in pairs. Each warp has a wavefront, and
// in it the lanes that the first warp of an interleaved kernel has. The other lanes hold nothing that MFMA could spoil.
//
//     W2W_LONE __global__ void product(const half* a) { W2W_LONE_WARPS(); W2W_SPREAD_WARPS(product); ...
#pragma once

#include "interleaved.h"
#include "spread.h"

#ifdef W2W_HAS_MFMA
#define W2W_LONE __attribute__((section("w2w_lone")))
#define W2W_LONE_WARPS() ::w2w::detail::tell_map(true, true)
#else
#define W2W_LONE W2W_SPREAD
#define W2W_LONE_WARPS()
#endif
