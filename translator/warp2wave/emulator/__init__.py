"""gfx942 on a CPU: a replacement for HIP's runtime library. It knows nothing of CUDA or of the translator."""
