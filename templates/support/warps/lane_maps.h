// Which hardware lane runs which thread. Kernels are packed, unless they ask for the map of spread.h or interleaved.h.
//
// A function may serve kernels of several maps, so it asks in which section the running kernel's code lies.
#pragma once

#include "warp/wavefront.h"

#if defined(__HIP_DEVICE_COMPILE__) && defined(__GFX9__)

// The linker's bounds of those sections.
extern "C" __device__ __attribute__((weak, visibility("hidden"))) const char __start_w2w_spread[], __stop_w2w_spread[],
    __start_w2w_interleaved[], __stop_w2w_interleaved[], __start_w2w_lone[], __stop_w2w_lone[];

// Nothing defines it. Only the optimiser ever looks at its address: see `tell`.
extern "C" __device__ __attribute__((weak, visibility("hidden"))) const char w2w_told[];

extern "C++" {
namespace w2w {
namespace detail {

enum class fact { spread, interleaved, whole_wavefronts, rows_of_warps, rows_of_wavefronts, in_step };

W2W_WARP_INLINE bool bit_for(fact which) { return (uintptr_t)w2w_told >> static_cast<int>(which) & 1; }

// A kernel's opener hands a fact to all that is inlined into it, as an assumption about a bit that no code reads. One
// about the answer itself is lost in a large kernel, where the optimiser gives up on matching the loads behind it.
W2W_WARP_INLINE void tell(fact which, bool value) {
    const bool is_so = bit_for(which) == value;
    __builtin_assume(is_so);
}

W2W_WARP_INLINE bool told_or(fact which, bool otherwise) {
    const bool bit = bit_for(which);
    return __builtin_constant_p(bit) ? bit : otherwise;
}

template <typename Field>
W2W_WARP_INLINE Field constant_at(uintptr_t address) {
    return *(const __attribute__((address_space(4))) Field*)address;
}

// The dispatch packet leads to the kernel's descriptor, and that to its first instruction.
W2W_WARP_INLINE bool runs_kernel_between(const char* start, const char* stop) {
    const auto* packet = (const __attribute__((address_space(4))) uintptr_t*)__builtin_amdgcn_dispatch_ptr();
    const uintptr_t descriptor = packet[4], entry = descriptor + constant_at<uintptr_t>(descriptor + 16);
    return entry - (uintptr_t)start < (uintptr_t)stop - (uintptr_t)start;
}

// It has both maps: see lone_warps.h.
W2W_WARP_INLINE bool runs_lone_kernel() { return runs_kernel_between(__start_w2w_lone, __stop_w2w_lone); }

W2W_WARP_INLINE bool runs_spread_kernel() {
    const bool is_lone = runs_lone_kernel();
    return told_or(fact::spread, runs_kernel_between(__start_w2w_spread, __stop_w2w_spread) | is_lone);
}

W2W_WARP_INLINE bool runs_interleaved_kernel() {
    const bool is_lone = runs_lone_kernel();
    return told_or(fact::interleaved, runs_kernel_between(__start_w2w_interleaved, __stop_w2w_interleaved) | is_lone);
}

W2W_WARP_INLINE void tell_map(bool is_spread, bool is_interleaved) {
    tell(fact::spread, is_spread);
    tell(fact::interleaved, is_interleaved);
}

W2W_WARP_INLINE unsigned launched_size(unsigned axis) {
    return axis == 0   ? __builtin_amdgcn_workgroup_size_x()
           : axis == 1 ? __builtin_amdgcn_workgroup_size_y()
                       : __builtin_amdgcn_workgroup_size_z();
}

__attribute__((nodebug)) W2W_WARP_INLINE unsigned launched_index(unsigned axis) {
    return axis == 0   ? __builtin_amdgcn_workitem_id_x()
           : axis == 1 ? __builtin_amdgcn_workitem_id_y()
                       : __builtin_amdgcn_workitem_id_z();
}

W2W_WARP_INLINE unsigned launched_count() { return launched_size(0) * launched_size(1) * launched_size(2); }

W2W_WARP_INLINE unsigned launched_rank() {
    return (launched_index(2) * launched_size(1) + launched_index(1)) * launched_size(0) + launched_index(0);
}

// Exact for the numbers of a block, and a fifth of the instructions of a division.
W2W_WARP_INLINE unsigned small_quotient(unsigned dividend, unsigned divisor) {
    return static_cast<unsigned>((dividend + 0.5f) * __builtin_amdgcn_rcpf(divisor));
}

W2W_WARP_INLINE unsigned index_of_rank(unsigned rank, unsigned axis) {
    const unsigned row = small_quotient(rank, launched_size(0)), layer = small_quotient(row, launched_size(1));
    return (axis == 0 ? rank - row * launched_size(0) : axis == 1 ? row - layer * launched_size(1) : layer) % 1024;
}

W2W_WARP_INLINE unsigned interleaved_rank(unsigned launched) { return launched & ~63u | lane_on(launched); }

W2W_WARP_INLINE unsigned mapped_rank() {
    return is_interleaved() ? interleaved_rank(launched_rank()) : launched_rank();
}

W2W_WARP_INLINE unsigned spread_rank() { return mapped_rank() / 64 * 32 + mapped_rank() % 32; }

W2W_WARP_INLINE unsigned spread_index(unsigned axis) {
    const bool is_one_row = launched_size(1) * launched_size(2) == 2;
    return !is_one_row ? index_of_rank(spread_rank(), axis) : axis == 0 ? spread_rank() : 0;
}

W2W_WARP_INLINE bool has_rows_of_warps() { return told_or(fact::rows_of_warps, launched_size(0) % 32 == 0); }

W2W_WARP_INLINE bool has_rows_of_wavefronts() { return told_or(fact::rows_of_wavefronts, launched_size(0) % 64 == 0); }

W2W_WARP_INLINE unsigned interleaved_index(unsigned axis) {
    if (!has_rows_of_wavefronts()) return index_of_rank(interleaved_rank(launched_rank()), axis);
    return axis == 0 ? interleaved_rank(launched_index(0)) : launched_index(axis);
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

// HIP's `threadIdx` and `blockDim` call these. Defining them keeps the device library's out of this translation unit,
// and reaches the headers that were read earlier too. Only a function that calls no other may be `nodebug`: calls with
// no line give debug information that the link of relocatable code refuses.
extern "C" W2W_WARP_INLINE size_t __ockl_get_local_id(unsigned axis) {
    using namespace w2w::detail;
    return runs_with<spread_map>() ? spread_index(axis)
           : is_interleaved()      ? interleaved_index(axis)
                                   : launched_index(axis);
}

extern "C" W2W_WARP_INLINE size_t __ockl_get_local_size(unsigned axis) {
    using namespace w2w::detail;
    return launched_size(axis) >> (axis == 2 && runs_with<spread_map>());
}

// clang stops inlining into a kernel of many branches, and the result of a call counts as different in each lane.
extern "C" __attribute__((nodebug)) W2W_WARP_INLINE size_t __ockl_get_group_id(unsigned axis) {
    return axis == 0   ? __builtin_amdgcn_workgroup_id_x()
           : axis == 1 ? __builtin_amdgcn_workgroup_id_y()
                       : __builtin_amdgcn_workgroup_id_z();
}

// For the kernels beside those of another map, which then cost what they would alone.
#define W2W_PACKED_WARPS() ::w2w::detail::tell_map(false, false)

#else
#define W2W_PACKED_WARPS()
#endif
