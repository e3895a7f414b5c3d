// Blocks, warps and tiles claim rows from a counter and sum them, in every form of loop.
// expect: port
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>

namespace cg = cooperative_groups;
constexpr int kRows = 12, kThreads = 128;

struct Queue {
    int next, sums[kRows];
};

// A team's leader claims a row at the start of a turn, and stores its sum at the end.
struct Block {
    static constexpr int size = kThreads;
    __device__ static bool leads() { return threadIdx.x == 0; }
    __device__ static int claim(Queue* queue) {
        __shared__ int row;
        if (leads()) row = atomicAdd(&queue->next, 1);
        __syncthreads();
        return row;
    }
    __device__ static int count(bool is_counted) { return __syncthreads_count(is_counted); }
};

struct Warp {
    static constexpr int size = 32;
    __device__ static bool leads() { return threadIdx.x % 32 == 0; }
    __device__ static int claim(Queue* queue) {
        int row = 0;
        if (leads()) row = atomicAdd(&queue->next, 1);
        asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(row));
        return row;
    }
    __device__ static int count(bool is_counted) { return __popc(__ballot_sync(~0u, is_counted)); }
};

struct Tile {
    static constexpr int size = 8;
    __device__ static auto tile() { return cg::tiled_partition<size>(cg::this_thread_block()); }
    __device__ static bool leads() { return tile().thread_rank() == 0; }
    __device__ static int claim(Queue* queue) {
        int row;
        if (leads()) row = atomicAdd(&queue->next, 1);
        return tile().shfl(row, 0);
    }
    __device__ static int count(bool is_counted) { return cg::reduce(tile(), int(is_counted), cg::plus<int>()); }
};

template <typename Team>
__device__ void work(Queue* queue, int row) {
    const int sum = Team::count(threadIdx.x % Team::size % (row + 1) == 0);
    if (Team::leads()) queue->sums[row] += sum;
}

template <typename Team>
__device__ bool turn(Queue* queue) {
    const int row = Team::claim(queue);
    if (row >= kRows) return false;
    work<Team>(queue, row);
    return true;
}

template <typename Step>
__device__ void repeat(Step step) {
    while (step()) {
    }
}

template <typename Team>
__device__ void recur(Queue* queue) {
    if (turn<Team>(queue)) recur<Team>(queue);
}

#define FOREVER for (;;)

template <typename Team, int Form>
__global__ void drain(Queue* queue) {
    int row = 0;
    if constexpr (Form == 0) {
        for (;;)
            if (!turn<Team>(queue)) return;
    } else if constexpr (Form == 1) {
        while ((row = Team::claim(queue)) < kRows) work<Team>(queue, row);
    } else if constexpr (Form == 2) {
        do {
            row = Team::claim(queue);
            if (row < kRows) work<Team>(queue, row);
        } while (row < kRows);
    } else if constexpr (Form == 3) {
    again:
        if (turn<Team>(queue)) goto again;
    } else if constexpr (Form == 4) {
        for (int turns = 0;; ++turns) {
            if ((row = Team::claim(queue)) >= kRows) break;
            const int sum = Team::count(threadIdx.x % Team::size % (row + 1) == 0);
            if (!Team::leads()) continue;
            queue->sums[row] += sum;
        }
    } else if constexpr (Form == 5) {
        repeat([&] { return turn<Team>(queue); });
    } else if constexpr (Form == 6) {
        const auto finish = [&] { return !turn<Team>(queue); };
        for (bool is_done = false; !is_done;) is_done = finish();
    } else if constexpr (Form == 7) {
        while (const int left = max(kRows - Team::claim(queue), 0)) work<Team>(queue, kRows - left);
    } else if constexpr (Form == 8) {
        FOREVER {
            if (!turn<Team>(queue)) break;
        }
    } else if constexpr (Form == 9) {
        recur<Team>(queue);
    } else {
        for (int turns = 0; turns <= kRows; ++turns) {
            if (!turn<Team>(queue)) break;
        }
    }
}

template <typename Team, int Form = 10>
bool drains(Queue* queue) {
    *queue = {};
    drain<Team, Form><<<2, kThreads>>>(queue);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int row = 0; row < kRows; ++row) ok = ok && queue->sums[row] == (Team::size + row) / (row + 1);
    if (!ok) printf("form %d fails for teams of %d\n", Form, Team::size);
    if constexpr (Form > 0) ok &= drains<Team, Form - 1>(queue);
    return ok;
}

int main() {
    Queue* queue;
    cudaMallocManaged(&queue, sizeof *queue);
    printf("matches cpu: %s\n", drains<Block>(queue) && drains<Warp>(queue) && drains<Tile>(queue) ? "yes" : "no");
}
