// Qualifiers for a file that other compilers than hipcc may read.
#pragma once

// Those that clang needs, where nvcc did without.
#ifdef __HIP__
#define W2W_HOST __attribute__((host))
#define W2W_DEVICE __attribute__((device))
#else
#define W2W_HOST
#define W2W_DEVICE
#endif

// Those that CUDA's headers define for gcc and g++, and HIP's do not.
#if !defined(__align__) && !defined(__HIPCC__)
#define __align__(n) __attribute__((aligned(n)))
#endif
#if !defined(__managed__) && !defined(__HIPCC__)
#define __managed__
#endif
#ifndef __no_return__
#define __no_return__ __attribute__((noreturn))
#endif
#ifndef __inline_hint__
#define __inline_hint__
#endif
#ifndef __nv_pure__
#define __nv_pure__
#endif
