// One thread draws a ticket, and hands it to others that have set nothing: through members, wrappers and PTX.
// expect: port
#include <cooperative_groups.h>

#include <cstdio>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

namespace cg = cooperative_groups;
constexpr int kThreads = 64, kForms = 10;

template <typename Value>
__device__ Value from_first(Value value) {
    return __shfl_sync(~0u, value, 0);
}

// A macro hides the declaration, so only the helpers can make these right.
#define DRAW(form, leader, ...)                                \
    {                                                          \
        int ticket;                                            \
        if (threadIdx.x == leader) ticket = draw(drawn, form); \
        seen[form * kThreads + threadIdx.x] = __VA_ARGS__;     \
    }

__device__ int draw(int* drawn, int form) { return atomicAdd(&drawn[form], 1) + 100; }

__global__ void share(int* drawn, int* seen) {
    const auto large = cg::tiled_partition<64>(cg::this_thread_block());
    DRAW(0, 0, large.shfl(ticket, 0))
    if (threadIdx.x >= 32) return;
    const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    __shared__ cub::WarpScan<int>::TempStorage scan;
    __shared__ cub::WarpReduce<int>::TempStorage reduce;
    DRAW(1, 0, tile.shfl(ticket, 0))
    DRAW(2, 1, tile.shfl_down(ticket, 1))
    DRAW(3, 2, tile.shfl_xor(ticket, 2))
    DRAW(4, 3, cg::coalesced_threads().shfl_down(ticket, 3))
    DRAW(5, 0, cub::WarpScan<int>(scan).Broadcast(ticket, 0))
    DRAW(6, 0, cub::WarpReduce<int>(reduce).Sum(ticket, 1))
    DRAW(7, 0, cub::ShuffleIndex<32>(ticket, 0, ~0u))
    int wrapped;
    int in_ptx;
    if (threadIdx.x == 0) wrapped = draw(drawn, 8);
    seen[8 * kThreads + threadIdx.x] = from_first(wrapped);
    if (threadIdx.x == 0) {
        in_ptx = draw(drawn, 9);
    }
    asm volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(seen[9 * kThreads + threadIdx.x]) : "r"(in_ptx));
}

int main() {
    int *drawn, *seen;
    cudaMallocManaged(&drawn, kForms * sizeof(int));
    cudaMallocManaged(&seen, kForms * kThreads * sizeof(int));
    cudaMemset(drawn, 0, kForms * sizeof(int));
    share<<<1, kThreads>>>(drawn, seen);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int form = 0; form < kForms; ++form) {
        if (drawn[form] == 1 && seen[form * kThreads] == 100) continue;
        printf("form %d drew %d tickets\n", form, drawn[form]);
        ok = false;
    }
    printf("matches cpu: %s\n", ok ? "yes" : "no");
}
