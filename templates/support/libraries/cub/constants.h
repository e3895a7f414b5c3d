// CUB's macros that describe the GPU.
#pragma once

#include "../target.h"

#ifdef W2W_CUDA_ARCH
#define W2W_CUB_PTX_ARCH W2W_CUDA_ARCH
#else
#define W2W_CUB_PTX_ARCH 0
#endif

#define W2W_CUB_WARP_THREADS(arch) 32
#define W2W_CUB_LOG_WARP_THREADS(arch) 5
#define W2W_CUB_PTX_LOG_WARP_THREADS 5

// For code that keeps the hardware's width.
#define W2W_CUB_WAVEFRONT_THREADS(arch) HIPCUB_WARP_THREADS
#define W2W_CUB_LOG_WAVEFRONT_THREADS(arch) W2W_CUB_PTX_LOG_WAVEFRONT_THREADS
#define W2W_CUB_PTX_LOG_WAVEFRONT_THREADS (HIPCUB_WARP_THREADS == 64 ? 6 : 5)

#define W2W_CUB_SMEM_BANKS(arch) 32
#define W2W_CUB_PTX_SMEM_BANKS 32
#define W2W_CUB_LOG_SMEM_BANKS(arch) 5
#define W2W_CUB_PTX_LOG_SMEM_BANKS 5
