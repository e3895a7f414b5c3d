// Tells which vendor a file is built for, and defines the macros that a portable source uses in place of CUDA's own
// words. For NVIDIA each expands to what the source had before, so the compiler reads the same program.
#pragma once

#if defined(__has_include) && !defined(__CUDACC__)
#if __has_include(<w2w_builds_for_amd.h>)
#include <w2w_builds_for_amd.h>
#endif
#endif

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP__)

#define W2W_AMD 1
#define W2W_PICK(nvidia, amd) amd
#define W2W_ON_NVIDIA(...)
#define W2W_ON_AMD(...) __VA_ARGS__

#define w2wWarpSize W2W_WARP_SIZE
#define W2W_CUDART_VERSION W2W_CUDA_VERSION
#define W2W_CLAMPED(...) w2w::clamped(__VA_ARGS__)
#define W2W_COORDINATES(...) w2w::coordinates(__VA_ARGS__)
#define W2W_DEVICE_POINTER(...) (hipDeviceptr_t)(__VA_ARGS__)
#define W2W_SHARED(...) w2w::shared(__VA_ARGS__)
#define W2W_BEGIN_OVERLOAD namespace w2w {
#define W2W_END_OVERLOAD }

#else

#define W2W_AMD 0
#define W2W_PICK(nvidia, amd) nvidia
#define W2W_ON_NVIDIA(...) __VA_ARGS__
#define W2W_ON_AMD(...)

#define w2wWarpSize warpSize
#define W2W_WARP_SIZE 32
#define W2W_CLAMPED(...) (__VA_ARGS__)
#define W2W_CLAMPING
#define W2W_ROTATING
#define W2W_SATURATING
#define W2W_SATURATING_TO(...)
#define W2W_COORDINATES(...) __VA_ARGS__
#define W2W_DEVICE_POINTER(...) __VA_ARGS__
#define W2W_SHARED(...) __VA_ARGS__
#define W2W_LARGE_SHARED(...)
#define W2W_END_LARGE_SHARED(...)
#define W2W_BEGIN_OVERLOAD
#define W2W_END_OVERLOAD
#define W2W_LAUNCH_BOUNDS __launch_bounds__
#define W2W_PREFERRED
#define W2W_ORIGINAL(...) __VA_ARGS__
#define W2W_ONLY_IF_USED
#define W2W_UNAVAILABLE(reason)
#define W2W_NOT_PORTED(reason)
#define W2W_MISSING_TYPE(...) __VA_ARGS__
#define W2W_MISSING_ENUM(...) __VA_ARGS__
#define W2W_MISSING_VALUE(...) __VA_ARGS__
#define W2W_MISSING_CALL(...) __VA_ARGS__
#define W2W_HOST
#define W2W_DEVICE
#define W2W_DEVICE_LAUNCH(...) __VA_ARGS__ W2W_CHEVRONS
#define W2W_CHEVRONS(...) <<<__VA_ARGS__>>>

// Sources ask whether these are defined.
#ifdef __CUDA_ARCH__
#define W2W_CUDA_ARCH __CUDA_ARCH__
#endif
#ifdef __CUDA_ARCH_LIST__
#define W2W_CUDA_ARCH_LIST __CUDA_ARCH_LIST__
#endif
#ifdef __CUDACC_VER_MAJOR__
#define W2W_CUDACC_VER_MAJOR __CUDACC_VER_MAJOR__
#define W2W_CUDACC_VER_MINOR __CUDACC_VER_MINOR__
#define W2W_CUDACC_VER_BUILD __CUDACC_VER_BUILD__
#endif

// The headers that define these may come later.
#define W2W_CUDA_VERSION CUDA_VERSION
#define W2W_CUDART_VERSION CUDART_VERSION
#define W2W_CUB_VERSION CUB_VERSION
#define W2W_CUB_MAJOR_VERSION CUB_MAJOR_VERSION
#define W2W_CUB_MINOR_VERSION CUB_MINOR_VERSION
#define W2W_CUB_SUBMINOR_VERSION CUB_SUBMINOR_VERSION
#define W2W_CUB_PATCH_NUMBER CUB_PATCH_NUMBER
#define W2W_CCCL_VERSION CCCL_VERSION
#define W2W_CCCL_MAJOR_VERSION CCCL_MAJOR_VERSION
#define W2W_CCCL_MINOR_VERSION CCCL_MINOR_VERSION
#define W2W_CCCL_PATCH_VERSION CCCL_PATCH_VERSION

#endif

// Only a wavefront takes turns. See turns.h.
#ifndef __HIP__
#define W2W_TURNS_BEGIN(...)
#define W2W_TURNS_END(...)
#define W2W_TURNS_YIELD
#define W2W_TURNS_WAIT(atomic, ...) (atomic).wait(__VA_ARGS__)
#define W2W_TURNS_ACQUIRE(semaphore) (semaphore).acquire()
#define W2W_TURNS_UNDO(name)
#define W2W_TURNS_PARAMETER
#define W2W_TURNS_GIVE_UP(...)
#define W2W_TURNS_ARGUMENT
#define W2W_TURNS_CHECK
#define W2W_TURNS_TRY
#define W2W_TURNS_TRIED
#define W2W_TURNS_KEEP(...)
#define W2W_TURNS_SAVE(name)
#define W2W_TURNS_RESTORE(name)
#endif
