// Spares `ldmatrix` from asking other lanes for the addresses of their rows.
//
//     const auto w2w_rows = W2W_ROWS((int lane = threadIdx.x % 32;), &tile[lane % 16][lane / 16 * 8]);
//
// It evaluates the address after the declarations, with the `threadIdx` of each lane that a load would ask. The
// optimiser can move such arithmetic out of a loop, as it cannot move a shuffle. All other variables in the arguments
// must be the same throughout the warp. A load uses the result only if the optimiser finds its own address to be a
// constant away from this one.
#pragma once

#include "../lane_maps.h"
#include "matrix_moves.h"

#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__) && defined(__OPTIMIZE__)
extern "C++" {

namespace w2w {
namespace ptx {

struct thread_index {
    unsigned x, y, z;
};

W2W_DEVICE_INLINE thread_index index_of_lane(unsigned lane) {
    using namespace detail;
    const unsigned rank = ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32 * 32 | lane;
    // An index that is seen to be small lets the optimiser part an address's constant from the rest.
    const auto along = [&](unsigned axis, unsigned in_same_row) {
        return (has_rows_of_warps() ? in_same_row : index_of_rank(rank, axis)) % 1024;
    };
    return {along(0, threadIdx.x / 32 * 32 | lane), along(1, threadIdx.y), along(2, threadIdx.z)};
}

template <typename Address>
W2W_DEVICE_INLINE uint32_t in_shared(Address address) {
    if constexpr (std::is_pointer_v<Address>)
        return to_shared((char*)address);
    else
        return as<uint32_t>(address);
}

template <typename Formula>
W2W_DEVICE_INLINE known_rows rows_by(uint32_t own, Formula address_in) {
    known_rows rows = {true, own};
#pragma unroll
    for (int matrix = 0; matrix < 4; ++matrix) {
        rows.plain[matrix] = in_shared(address_in(index_of_lane(lane_giving(matrix, row_to_load(false)))));
        rows.transposed[matrix] = in_shared(address_in(index_of_lane(lane_giving(matrix, row_to_load(true)))));
    }
    return rows;
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"

#define W2W_DECLARATIONS(...) __VA_ARGS__
#define W2W_ROWS(declarations, ...)                             \
    ::w2w::ptx::rows_by(::w2w::ptx::in_shared(__VA_ARGS__),     \
                        [&](::w2w::ptx::thread_index threadIdx) \
                            __attribute__((always_inline)) { W2W_DECLARATIONS declarations return __VA_ARGS__; })

#else
#define W2W_ROWS(declarations, ...) ::w2w::ptx::known_rows()
#endif
