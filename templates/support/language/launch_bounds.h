// __launch_bounds__ with CUDA's meaning. Its second argument counts blocks on a multiprocessor; HIP's counts
// wavefronts on one of a compute unit's four SIMDs.
#pragma once

#ifdef __HIPCC__
extern "C++" {
namespace w2w {
namespace detail {

#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
constexpr unsigned lanes_per_wave = 32, most_waves_per_simd = 16;
#else
constexpr unsigned lanes_per_wave = 64, most_waves_per_simd = 8;
#endif

constexpr unsigned divide_rounding_up(unsigned dividend, unsigned divisor) {
    return (dividend + divisor - 1) / divisor;
}

constexpr unsigned possible_waves(unsigned wanted) {
    return wanted < 1 ? 1 : wanted > most_waves_per_simd ? most_waves_per_simd : wanted;
}

constexpr unsigned most_block_threads = 1024;

// CUDA ignores a size that no block can have.
constexpr bool is_bound(unsigned block_threads) { return 0 < block_threads && block_threads <= most_block_threads; }

// CUDA's third argument limits the size of a cluster, and means nothing without clusters.
constexpr unsigned bound_threads(unsigned block_threads, unsigned = 0, unsigned = 0) {
    return is_bound(block_threads) ? block_threads : most_block_threads;
}

constexpr unsigned bound_waves(unsigned block_threads, unsigned resident_blocks = 0, unsigned = 0) {
    return is_bound(block_threads) ? possible_waves(divide_rounding_up(
                                         resident_blocks * divide_rounding_up(block_threads, lanes_per_wave), 4))
                                   : 1;
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

#define W2W_LAUNCH_BOUNDS(...)                                                                \
    __attribute__((amdgpu_flat_work_group_size(1, ::w2w::detail::bound_threads(__VA_ARGS__)), \
                   amdgpu_waves_per_eu(::w2w::detail::bound_waves(__VA_ARGS__))))
#else
#define W2W_LAUNCH_BOUNDS(...)
#endif
