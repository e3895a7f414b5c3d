"""warp2wave: translates CUDA source to HIP."""
