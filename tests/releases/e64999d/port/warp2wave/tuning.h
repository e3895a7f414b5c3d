// Launch configurations, chosen by `warp2wave tune` from what the compiler produced. It writes this file anew each
// time, so pin a value under [tune] in warp2wave.toml.
#pragma once

#include "launch_shapes.h"

// fill
#define W2W_SHAPE_fill(...) W2W_REBLOCKED(128, __VA_ARGS__)

// heavy
#define W2W_BLOCK_heavy(...) W2W_AT_MOST(128, __VA_ARGS__)

// Host code is compiled once for all targets, so a grid that fills the GPU is sized for this many.
#ifndef W2W_COMPUTE_UNITS
#define W2W_COMPUTE_UNITS 304
#endif

#if defined(__gfx942__)
#define W2W_BOUNDS_heavy __launch_bounds__(128, 2)  // pinned; registers 128 to 166, spilled bytes 484 to 0, waves 4 to 3
#else  // the host, and targets that are not tuned
#define W2W_BOUNDS_heavy
#endif
