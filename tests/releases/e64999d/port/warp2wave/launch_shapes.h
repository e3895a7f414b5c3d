// What tuning.h is built on. It includes nothing, so it can come before any other header.
#pragma once

#define W2W_FIRST(first, ...) first

#ifndef __HIP__

#define W2W_AT_MOST(bound, ...) __VA_ARGS__
#define W2W_REBLOCKED(size, grid, ...) grid, W2W_FIRST(__VA_ARGS__, )
#define W2W_RESTRIDED(size, filling, ...) __VA_ARGS__

#else

// A block within its kernel's bound. Where the size is a constant, a larger one does not compile.
#define W2W_AT_MOST(bound, ...) \
    (::w2w::tuning::at_most<bound, W2W_IF_CONSTANT(W2W_THREADS(__VA_ARGS__))>(dim3(__VA_ARGS__)))
#define W2W_THREADS(...) ::w2w::tuning::count(dim3(__VA_ARGS__))
#define W2W_IF_CONSTANT(value) (__builtin_constant_p(value) ? (value) : 0)

// A new grid and block, from the old ones.
#define W2W_REBLOCKED(size, ...) W2W_GRID_AND_BLOCK(::w2w::tuning::reblocked<dim3>(size, __VA_ARGS__))
#define W2W_RESTRIDED(size, filling, ...) W2W_GRID_AND_BLOCK(::w2w::tuning::restrided<dim3>(size, filling, __VA_ARGS__))
#define W2W_GRID_AND_BLOCK(...) (__VA_ARGS__).grid, (__VA_ARGS__).block

extern "C++" {
namespace w2w {
namespace tuning {

template <typename Dim3>
constexpr long long count(Dim3 size) {
    return 1ll * size.x * size.y * size.z;
}

// The optimiser also knows the values of plain variables. A call that it cannot remove is an error.
[[noreturn]] __attribute__((error("this block is larger than the kernel's bound: run warp2wave tune again"))) void
block_is_too_large();

template <int Bound, long long Threads, typename Dim3>
inline __attribute__((always_inline)) Dim3 at_most(Dim3 block) {
    static_assert(Threads <= Bound, "this block is larger than the kernel's bound: run warp2wave tune again");
    const long long threads = 1ll * block.x * block.y * block.z;
    if (__builtin_constant_p(threads) && threads > Bound) block_is_too_large();
    if (threads > Bound) {
        __builtin_printf("a block of %lld threads is larger than its kernel's bound: run warp2wave tune again\n",
                         threads);
        __builtin_abort();
    }
    return block;
}

template <typename Dim3>
struct Shape {
    Dim3 grid, block;

    long long threads() const { return count(grid) * count(block); }

    // A launch that would fail must still fail, and no index may pass what an int holds.
    bool can_change() const {
        return count(grid) == grid.x && count(block) == block.x && block.x <= 1024 && 0 < threads() &&
               threads() < 0x7fff0000;
    }

    Shape in_blocks_of(unsigned size) const { return {Dim3((threads() + size - 1) / size), Dim3(size)}; }
};

// For a kernel that uses only its global index, and does nothing from `limit` on. Threads are added only beyond that.
template <typename Dim3>
Shape<Dim3> reblocked(unsigned size, Dim3 grid, Dim3 block, double limit = -1) {
    const Shape<Dim3> old{grid, block};
    if (!old.can_change()) return old;
    if (0 <= limit && limit <= old.threads()) return old.in_blocks_of(size);
    for (; size >= 64; size -= 64) {
        if (old.threads() % size == 0) return old.in_blocks_of(size);
    }
    return old;
}

// For a grid-stride loop, which covers the same indices with any grid. `filling` is the grid to take, if not 0.
template <typename Dim3>
Shape<Dim3> restrided(unsigned size, unsigned filling, Dim3 grid, Dim3 block) {
    const Shape<Dim3> old{grid, block};
    if (!old.can_change()) return old;
    return filling ? Shape<Dim3>{Dim3(filling), Dim3(size)} : old.in_blocks_of(size);
}

}  // namespace tuning
}  // namespace w2w
}  // extern "C++"

#endif
