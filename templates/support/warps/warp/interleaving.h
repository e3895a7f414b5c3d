// Where threads lie in a wavefront of a kernel that has the interleaved lane map. See interleaved.h.
//
// Lane 4g + t of warp w runs on hardware lane 16t + 4(g / 2) + 2w + g % 2, which is where MFMA looks for its operands.
#pragma once

#ifdef __cplusplus
extern "C++" {

namespace w2w {
namespace detail {

// Both move single bits, so they serve for the operand of an exclusive or too.
constexpr unsigned hardware_lane_of(unsigned lane) {
    return (lane & 3) << 4 | (lane & 24) >> 1 | (lane & 32) >> 4 | (lane & 4) >> 2;
}

constexpr unsigned lane_on(unsigned hardware) {
    return (hardware & 48) >> 4 | (hardware & 12) << 1 | (hardware & 2) << 4 | (hardware & 1) << 2;
}

// Exchanges two bits of the number of each bit in a mask.
constexpr unsigned long long with_axes_swapped(unsigned long long mask, unsigned distance, unsigned long long lower) {
    return mask ^ ((mask ^ mask >> distance) & lower) ^ ((mask ^ mask >> distance) & lower) << distance;
}

// From a bit for each hardware lane to a bit for each thread.
constexpr unsigned long long in_thread_order(unsigned long long mask) {
    return with_axes_swapped(with_axes_swapped(with_axes_swapped(with_axes_swapped(mask, 32 - 2, 0x00000000ccccccccull),
                                                                 16 - 1, 0x0000aaaa0000aaaaull),
                                               16 - 4, 0x0000f0f00000f0f0ull),
                             16 - 8, 0x0000ff000000ff00ull);
}

struct spread_map {};
struct interleaved_kernel {};  // it asks for the map
struct interleaved_map {};     // and has it, as its blocks are whole wavefronts
struct warps_in_step {};       // and both warps of a wavefront are sure to reach each product together

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
