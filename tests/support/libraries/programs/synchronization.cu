// libcu++'s atomics, barriers and pipelines, and every kind of asynchronous copy.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "expect.h"

namespace cg = cooperative_groups;

constexpr int threads = 96, rounds = 5;

struct alignas(8) Pair {
    int count, sum;
};

struct Totals {
    cuda::atomic<int, cuda::thread_scope_device> tickets{0};
    cuda::std::atomic<float> real{0};
    cuda::atomic<short> narrow{0};
    cuda::atomic<Pair> pair{Pair{0, 0}};
    cuda::atomic<int*> cursor{nullptr};
    float largest = -1;
    long long smallest = 0;
    unsigned bits = 0;
};

__global__ void atomics(Totals* totals) {
    __shared__ cuda::atomic<unsigned, cuda::thread_scope_block> in_block;
    const int t = threadIdx.x;
    if (t == 0) in_block = 0;
    __syncthreads();
    in_block += 2;
    EXPECT(++totals->tickets > 0);
    totals->real.fetch_sub(0.5f, cuda::std::memory_order_relaxed);
    totals->narrow--;
    totals->cursor.fetch_add(2);
    Pair seen = totals->pair.load(cuda::memory_order_acquire);
    while (!totals->pair.compare_exchange_weak(seen, Pair{seen.count + 1, seen.sum + t})) {
    }
    cuda::atomic_ref<float, cuda::thread_scope_device>(totals->largest).fetch_max(t);
    cuda::atomic_ref<long long>(totals->smallest).fetch_min(-t);
    cuda::std::atomic_ref<unsigned>{totals->bits} |= 1u << t % 31;
    cuda::atomic_thread_fence(cuda::memory_order_acq_rel, cuda::thread_scope_device);
    __syncthreads();
    EXPECT(in_block == 2 * threads);
}

__global__ void copies(const int* source) {
    __shared__ alignas(16) int tile[4 * threads];
    const auto block = cg::this_thread_block();
    const int t = threadIdx.x, other = threads - 1 - t;
    __pipeline_memcpy_async(tile + 4 * t, source + 4 * t, 16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    EXPECT(tile[4 * t + 2] == 4 * t + 2 && tile[4 * t + 3] == 0);
    block.sync();
    cg::memcpy_async(block, tile, source + 1, threads * sizeof(int));
    cg::wait(block);
    EXPECT(tile[other] == other + 1);
    block.sync();
    const auto warp = cg::tiled_partition<32>(block);
    cg::memcpy_async(warp, tile + t / 32 * 32, 5, source + 200, 9);
    cg::wait_prior<0>(warp);
    EXPECT(tile[t] == (t % 32 < 5 ? 200 + t % 32 : t + 1));
    block.sync();
    cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
    pipe.producer_acquire();
    cuda::memcpy_async(tile + 4 * t, source + 4 * other, cuda::aligned_size_t<16>(16), pipe);
    pipe.producer_commit();
    cuda::pipeline_consumer_wait_prior<0>(pipe);
    EXPECT(tile[4 * t + 3] == 4 * other + 3);
}

__global__ void barriers(const int* source) {
    __shared__ int tile[threads];
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    const auto block = cg::this_thread_block();
    const int other = threads - 1 - threadIdx.x;
    if (threadIdx.x == 0) init(&barrier, block.size());
    block.sync();
    for (int round = 0; round < rounds; ++round) {
        cuda::memcpy_async(block, tile, source + round * threads, sizeof tile, barrier);
        barrier.arrive_and_wait();
        EXPECT(tile[other] == round * threads + other);
        auto token = barrier.arrive();
        barrier.wait(cuda::std::move(token));
    }
}

__global__ void stages(const int* source) {
    __shared__ int tiles[2][threads];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const auto block = cg::this_thread_block();
    const int other = threads - 1 - threadIdx.x;
    auto pipe = cuda::make_pipeline(block, &state);
    for (int round = 0, fetched = 0; round < rounds; ++round) {
        for (; fetched < rounds && fetched < round + 2; ++fetched) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], source + fetched * threads, sizeof tiles[0], pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        EXPECT(tiles[round % 2][other] == round * threads + other);
        pipe.consumer_release();
    }
}

// The first 64 threads consume, so no wavefront has both roles.
__global__ void roles(const int* source) {
    __shared__ int tiles[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    const int lane = threadIdx.x % 32;
    const auto role = threadIdx.x < 64 ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, role);
    for (int round = 0; round < rounds; ++round) {
        if (threadIdx.x < 64) {
            pipe.consumer_wait();
            EXPECT(tiles[round % 2][lane] == round * 32 + lane);
            pipe.consumer_release();
        } else {
            pipe.producer_acquire();
            cuda::memcpy_async(&tiles[round % 2][lane], source + round * 32 + lane, sizeof(int), pipe);
            pipe.producer_commit();
        }
    }
}

int main() {
    int* source;
    Totals* totals;
    cudaMallocManaged(&source, rounds * threads * sizeof(int));
    cudaMallocManaged(&totals, sizeof(Totals));
    for (int i = 0; i < rounds * threads; ++i) source[i] = i;
    new (totals) Totals;
    totals->cursor = source;
    totals->real.fetch_add(1);
    atomics<<<2, threads>>>(totals);
    copies<<<1, threads>>>(source);
    barriers<<<2, threads>>>(source);
    stages<<<2, threads>>>(source);
    roles<<<1, threads>>>(source);
    cudaDeviceSynchronize();
    EXPECT(totals->tickets == 192 && totals->real == -95 && totals->narrow == -192 && totals->cursor == source + 384);
    EXPECT(totals->pair.load().count == 192 && totals->pair.load().sum == 95 * 96);
    EXPECT(totals->largest == 95 && totals->smallest == -95 && totals->bits == 0x7fffffff);
    return finish();
}
