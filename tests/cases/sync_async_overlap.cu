// Pipelines of asynchronous copies in many spellings. In each, a thread sums what other threads have copied.
// expect: port
#include <cuda_pipeline.h>

#include <cstdint>
#include <cstdio>

constexpr int kThreads = 128, kTile = 2 * kThreads, kSteps = 9;

#define COPY(to, from) \
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(unsigned(__cvta_generic_to_shared(to))), "l"(from))
#define COMMIT() asm volatile("cp.async.commit_group;")
#define WAIT(groups) asm volatile("cp.async.wait_group %0;" ::"n"(groups))

namespace async {
__device__ void copy_if(void* to, const void* from, bool is_wanted = true) {
    const unsigned address = __cvta_generic_to_shared(to);
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async.cg.shared.global [%1], [%2], 16; }" ::"r"(int(is_wanted)),
                 "r"(address), "l"(from));
}
__device__ __forceinline__ void copy_bytes(void* to, const void* from, int bytes) {
    const unsigned address = __cvta_generic_to_shared(to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(bytes));
}
__device__ inline void commit(void) { COMMIT(); }
template <int Groups>
__device__ inline void wait_group() {
    WAIT(Groups);
}
template <>
__device__ inline void wait_group<0>() {
    asm volatile("cp.async.wait_all;");
}
}  // namespace async

__device__ inline unsigned mixed(unsigned sum, const uint4* tile) {
#pragma unroll
    for (int i = 0; i < 16; ++i) {
        const uint4 cell = tile[(threadIdx.x * 5 + i * 67) % kTile];
        sum = sum * 31 + cell.x + 3 * cell.y + 5 * cell.z + 7 * cell.w;
    }
    return sum;
}

// Every kernel reads the cells below `cells`, and zeros in place of the rest.
#define PARAMETERS const uint4 *__restrict__ in, unsigned *out, int steps, int cells

__global__ void double_buffer(PARAMETERS) {
    __shared__ uint4 tiles[2][kTile];
    unsigned sum = 0;
    COPY(&tiles[0][threadIdx.x], in + threadIdx.x);
    COPY(&tiles[0][threadIdx.x + kThreads], in + threadIdx.x + kThreads);
    COMMIT();
    for (int step = 0; step < steps; ++step) {
        if (step + 1 < steps) {
            for (int i = 0; i < 2; ++i) {
                const int at = threadIdx.x + i * kThreads;
                COPY(&tiles[(step + 1) % 2][at], in + (step + 1) * kTile + at);
            }
            COMMIT();
            WAIT(1);
        } else {
            WAIT(0);
        }
        __syncthreads();
        sum = mixed(sum, tiles[step % 2]);
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

template <int Stages>
__global__ void staged(PARAMETERS) {
    __shared__ uint4 tiles[Stages][kTile];
    const auto fetch = [&](int step) {
        if (step < steps) {
            async::copy_if(&tiles[step % Stages][threadIdx.x], in + step * kTile + threadIdx.x);
            async::copy_if(&tiles[step % Stages][threadIdx.x + kThreads], in + step * kTile + threadIdx.x + kThreads);
        }
        async::commit();
    };
    unsigned sum = 0;
    for (int step = 0; step < Stages - 1; ++step) fetch(step);
    for (int step = 0; step < steps; ++step) {
        async::wait_group<Stages - 2>();
        __syncthreads();
        fetch(step + Stages - 1);
        sum = mixed(sum, tiles[step % Stages]);
    }
    out[threadIdx.x] = sum;
}

// Each copy has a condition of its own, in C++ or in PTX.
__global__ void predicated(PARAMETERS) {
    __shared__ uint4 tiles[2][kTile];
    unsigned sum = 0;
    for (int step = -1; step < steps; ++step) {
        WAIT(0);
        __syncthreads();
        uint4* next = tiles[(step + 1) % 2] + threadIdx.x;
        const int at = (step + 1) * kTile + threadIdx.x;
        if (at < cells) COPY(next, in + at);
        else *next = {};
        if (at + kThreads >= cells) next[kThreads] = {};
        async::copy_if(next + kThreads, in + at + kThreads, at + kThreads < cells);
        COMMIT();
        if (step >= 0) sum = mixed(sum, tiles[step % 2]);
    }
    out[threadIdx.x] = sum;
}

__device__ void fetch_filling(uint4* tile, const uint4* in, int first, int cells) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
        const int at = threadIdx.x + i * kThreads;
        async::copy_bytes(tile + at, first + at < cells ? in + first + at : nullptr, first + at < cells ? 16 : 0);
    }
    async::commit();
}

__global__ void zero_filled(PARAMETERS) {
    __shared__ uint4 tiles[2][kTile];
    unsigned sum = 0;
    fetch_filling(tiles[0], in, 0, cells);
    for (int step = 0; step < steps; ++step) {
        fetch_filling(tiles[(step + 1) % 2], in, (step + 1) * kTile, cells);
        async::wait_group<1>();
        __syncthreads();
        sum = mixed(sum, tiles[step % 2]);
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

// Copies of three sizes. Its last turns commit nothing, so only time completes the last group on NVIDIA.
__global__ void primitives(PARAMETERS) {
    __shared__ uint4 tiles[3][kTile];
    const auto fetch = [=](int step) {
        uint4* to = tiles[step % 3] + threadIdx.x;
        const uint4* from = in + step * kTile + threadIdx.x;
        __pipeline_memcpy_async(to, from, sizeof *to);
        __pipeline_memcpy_async(&to[kThreads].x, &from[kThreads].x, 8);
        __pipeline_memcpy_async(&to[kThreads].z, &from[kThreads].z, 4, 0);
        __pipeline_memcpy_async(&to[kThreads].w, &from[kThreads].w, 4);
        __pipeline_commit();
    };
    unsigned sum = 0;
    fetch(0);
    fetch(1);
    for (int step = 0; step < steps; ++step) {
        __pipeline_wait_prior(1);
        __syncthreads();
        if (step + 2 < steps) fetch(step + 2);
        sum = mixed(sum, tiles[step % 3]);
    }
    out[threadIdx.x] = sum;
}

// A group is started a part at a time, between stretches of work.
__global__ void interleaved(PARAMETERS) {
    __shared__ uint4 tiles[3][kTile];
    unsigned sum = 0, discarded = 0;
    fetch_filling(tiles[0], in, 0, cells);
    fetch_filling(tiles[1], in, kTile, cells);
    WAIT(1);
    __syncthreads();
    for (int step = 0; step < steps; ++step) {
#pragma unroll
        for (int part = 0; part < 2; ++part) {
            const int at = threadIdx.x + part * kThreads, cell = (step + 2) * kTile + at;
            async::copy_bytes(&tiles[(step + 2) % 3][at], in + cell, cell < cells ? 16 : 0);
            (part ? sum : discarded) = mixed(part ? sum : discarded, tiles[step % 3]);
            if (part == 1) COMMIT();
        }
        WAIT(1);
        __syncthreads();
    }
    out[threadIdx.x] = discarded == sum ? sum : 0;
}

// More copies than a queue holds, and then some in a loop whose length the compiler does not know.
__global__ void crowded(PARAMETERS) {
    __shared__ uint4 tiles[kSteps][kTile];
#pragma unroll
    for (int i = 0; i < 11; ++i) COPY(&tiles[0][0] + i * kThreads + threadIdx.x, in + i * kThreads + threadIdx.x);
    for (int at = 11 * kThreads + threadIdx.x; at < steps * kTile; at += blockDim.x) COPY(&tiles[0][0] + at, in + at);
    async::wait_group<0>();
    __syncthreads();
    unsigned sum = 0;
    for (int step = 0; step < steps; ++step) sum = mixed(sum, tiles[step]);
    out[threadIdx.x] = sum;
}

__device__ unsigned sum_fetching_ahead(uint4 (*tiles)[kTile], const uint4* in, int steps, int cells) {
    unsigned sum = 0;
    fetch_filling(tiles[0], in, 0, cells);
    for (int step = 0; step < steps; ++step) {
        WAIT(0);
        __syncthreads();
        fetch_filling(tiles[(step + 1) % 2], in, (step + 1) * kTile, cells);
        sum = mixed(sum, tiles[step % 2]);
    }
    return sum;
}

// Nothing waits for the last turn's copies. On NVIDIA they have arrived by the time that their slots get another use.
__global__ void reused(PARAMETERS) {
    __shared__ uint4 tiles[2][kTile];
    const unsigned sum = sum_fetching_ahead(tiles, in, steps, cells);
    __syncthreads();
    tiles[steps % 2][threadIdx.x ^ 64].x = sum;
    __syncthreads();
    out[threadIdx.x ^ 64] = tiles[steps % 2][threadIdx.x].x;
}

struct Waiter {
    __device__ void finish() const { async::wait_group<0>(); }
};

// It shares the wrappers with the kernels above, and waits where no queue can follow.
__global__ void through_member(PARAMETERS) {
    __shared__ uint4 tile[kTile];
    unsigned sum = 0;
    for (int step = 0; step < steps; ++step) {
        fetch_filling(tile, in, step * kTile, cells);
        Waiter{}.finish();
        __syncthreads();
        sum = mixed(sum, tile);
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

int main() {
    uint4* in;
    unsigned* out;
    cudaMallocManaged(&in, (kSteps + 2) * kTile * sizeof *in);
    cudaMallocManaged(&out, kThreads * sizeof *out);
    for (unsigned i = 0; i < (kSteps + 2) * kTile; ++i) in[i] = {i * i, i + 7, ~i, i * 2654435761u};
    const auto is_right = [&](auto kernel, int cells) {
        kernel<<<1, kThreads>>>(in, out, kSteps, cells);
        bool right = cudaDeviceSynchronize() == cudaSuccess;
        for (int thread = 0; thread < kThreads; ++thread) {
            unsigned sum = 0;
            for (int i = 0; i < 16 * kSteps; ++i) {
                const int at = i / 16 * kTile + (thread * 5 + i % 16 * 67) % kTile;
                sum = sum * 31 + (at < cells ? in[at].x + 3 * in[at].y + 5 * in[at].z + 7 * in[at].w : 0);
            }
            right = right && out[thread] == sum;
        }
        return right;
    };
    bool ok = true;
    for (auto kernel : {double_buffer, staged<2>, staged<3>, staged<4>, primitives, crowded})
        ok = is_right(kernel, kSteps * kTile) && ok;
    for (auto kernel : {predicated, zero_filled, interleaved, reused, through_member})
        ok = is_right(kernel, kSteps * kTile - 170) && ok;
    printf("matches cpu: %s\n", ok ? "yes" : "no");
}
