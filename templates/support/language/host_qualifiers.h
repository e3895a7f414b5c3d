// The qualifiers that CUDA's headers define for gcc and g++, and HIP's do not.
#pragma once

#if !defined(__align__) && !defined(__HIPCC__)
#define __align__(bytes) __attribute__((aligned(bytes)))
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
