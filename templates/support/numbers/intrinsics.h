// Small device facilities of CUDA that HIP lacks.
#pragma once

#ifdef __HIPCC__
#include <hip/hip_runtime.h>

extern "C++" {
namespace w2w {

// CUDA promises only a pause of at most twice the duration. One step is about 64 clock cycles.
__device__ inline void nanosleep(unsigned nanoseconds) {
    constexpr unsigned longest = 1000000, per_step = 64;
    for (unsigned slept = per_step; slept <= nanoseconds && slept <= longest; slept += per_step) {
        __builtin_amdgcn_s_sleep(1);
    }
}

// Hints on how long to cache data. They change no result, so an ordinary access stands for each.
template <typename Value>
__device__ Value load_hinted(const Value* address) {
    return *address;
}

template <typename Value, typename Stored>
__device__ void store_hinted(Value* address, const Stored& stored) {
    *address = stored;
}

}  // namespace w2w
}  // extern "C++"
#endif
