// CUB's grid of shared memory for one warp to rake. hipCUB's is cut for 64 raking threads, and this one for 32.
#pragma once

#include "../target.h"

#ifdef __HIP__
extern "C++" {

#include <hipcub/util_type.hpp>

namespace w2w::cub {

template <typename T, int Threads, int /*Architecture*/ = 0>
struct BlockRakingLayout {
    enum {
        SHARED_ELEMENTS = Threads,
        MAX_RAKING_THREADS = Threads < 32 ? Threads : 32,
        SEGMENT_LENGTH = (Threads + 31) / 32,
        RAKING_THREADS = (Threads - 1) / SEGMENT_LENGTH + 1,
        HAS_CONFLICTS = 32 % SEGMENT_LENGTH == 0,
        CONFLICT_DEGREE = HAS_CONFLICTS ? MAX_RAKING_THREADS * SEGMENT_LENGTH / 32 : 1,
        USE_SEGMENT_PADDING = SEGMENT_LENGTH > 2 && SEGMENT_LENGTH % 2 == 0,
        GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING),
        UNGUARDED = Threads % RAKING_THREADS == 0,
    };

    struct alignas(16) alignas(T) _TempStorage {
        T buff[GRID_ELEMENTS];
    };

    struct TempStorage : ::hipcub::Uninitialized<_TempStorage> {};

    static __device__ T* RakingPtr(TempStorage& storage, unsigned segment) {
        return storage.Alias().buff + segment * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
    }

    static __device__ T* PlacementPtr(TempStorage& storage, unsigned thread) {
        return RakingPtr(storage, thread / SEGMENT_LENGTH) + thread % SEGMENT_LENGTH;
    }
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
