// Pipelines that refill a slot just before the barrier that ends its use, and sound ones, in each interface.
// expect: port
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>

#include <cstdio>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
constexpr int kSteps = 12, kThreads = 192, kStages = 4;

__device__ inline void copy4(void* target, const void* source, bool is_wanted = true) {
    const unsigned address = __cvta_generic_to_shared(target);
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p cp.async.ca.shared.global [%1], [%2], 4; }" ::"r"(int(is_wanted)),
                 "r"(address), "l"(source));
}
__device__ inline void commit() { asm volatile("cp.async.commit_group;"); }
template <int Pending>
__device__ inline void wait_group() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending));
}

// Two stages share one value, which lies in the first one's slot. That slot is refilled while the second is in use.
__global__ void grouped(const int* in, int* out) {
    extern __shared__ int pool[];
    int* values = pool + 8;
    int sum = 0, held = 0;
    auto fetch = [&](int step) {
        int* slot = values + step % kStages;
        if (step % 2 == 0) copy4(slot, &in[step], step < kSteps && threadIdx.x == 0);
        commit();
    };
    auto wait_for_stage = [&] {
        wait_group<kStages - 2>();
        __syncthreads();
    };
    auto to_registers = [&](int step) { held = values[step % kStages / 2 * 2]; };
    for (int step = 0; step < kStages - 1; ++step) fetch(step);
    wait_for_stage();
    for (int step = 0; step < kSteps;) {
#pragma unroll
        for (int k = 0; k < 2; ++k) {
            if (k == 0) to_registers(step);
            if (k == 1) {
                fetch(step + kStages - 1);
                ++step;
                wait_for_stage();
            }
        }
        sum += held;
    }
    out[threadIdx.x] = sum;
}

struct Ring {
    int* slots;
    const int* in;
    __device__ int take(int step) {
        const int value = slots[step % 2];
        if (threadIdx.x == 0 && step + 2 < kSteps) __pipeline_memcpy_async(slots + step % 2, in + step + 2, 4);
        __pipeline_commit();
        return value;
    }
};

// The barrier is in the caller, at the top of the loop.
__global__ void in_member(const int* in, int* out) {
    __shared__ int slots[2];
    if (threadIdx.x < 2) slots[threadIdx.x] = in[threadIdx.x];
    Ring ring{slots, in};
    int sum = 0;
    for (int step = 0; step < kSteps; ++step) {
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += ring.take(step);
    }
    out[threadIdx.x] = sum;
}

// The slot was read at the end of the turn before.
__global__ void by_group(const int* in, int* out) {
    __shared__ int slot[1];
    const cg::thread_block block = cg::this_thread_block();
    int sum = 0;
    for (int step = 0; step < kSteps; ++step) {
        cg::memcpy_async(block, slot, in + step, sizeof(int));
        cg::wait(block);
        sum += slot[0];
    }
    out[threadIdx.x] = sum;
}

#define REFILL(step) \
    if (threadIdx.x == 0 && step < kSteps) cuda::memcpy_async(&slots[step % 2], &in[step], sizeof(int), pipe)

__global__ void by_pipeline(const int* in, int* out) {
    __shared__ int slots[2];
    auto pipe = cuda::make_pipeline();
    if (threadIdx.x < 2) slots[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int sum = 0, step = 2;
    do {
        pipe.producer_acquire();
        sum += slots[step % 2];
        REFILL(step);
        pipe.producer_commit();
        cuda::pipeline_consumer_wait_prior<1>(pipe);
        asm volatile("bar.sync 0;");
    } while (++step < kSteps + 2);
    out[threadIdx.x] = sum;
}

// Sound: each thread has its own slot, and its own number of turns.
__global__ void by_thread(const int* in, int* out) {
    __shared__ int slots[kThreads];
    slots[threadIdx.x] = 0;
    __syncthreads();
    int sum = 0;
    for (int step = 0; step <= kSteps + threadIdx.x % 3; ++step) {
        sum += slots[threadIdx.x];
        __pipeline_memcpy_async(&slots[threadIdx.x], &in[min(step, kSteps)], 4);
        __pipeline_commit();
        __pipeline_wait_prior(0);
    }
    __syncthreads();
    out[threadIdx.x] = sum;
}

// Sound: the first wavefront copies and the others read, each at barriers of their own.
__global__ void by_role(const int* in, int* out) {
    __shared__ int slots[2], total;
    if (threadIdx.x < 64) {
        for (int step = 0; step < kSteps; ++step) {
            if (threadIdx.x == 0) copy4(&slots[step % 2], &in[step]);
            commit();
            wait_group<0>();
            __syncthreads();
        }
    } else {
        int sum = 0;
        for (int step = 0; step < kSteps; ++step) {
            __syncthreads();
            sum += slots[step % 2];
        }
        if (threadIdx.x == 64) total = sum;
    }
    __syncthreads();
    out[threadIdx.x] = total;
}

int main() {
    int *in, *out, want = 0;
    cudaMallocManaged(&in, (kSteps + kStages) * sizeof(int));
    cudaMallocManaged(&out, kThreads * sizeof(int));
    bool ok = true;
    for (auto kernel : {grouped, in_member, by_group, by_pipeline, by_thread, by_role}) {
        want = 0;
        for (int step = 0; step < kSteps + kStages; ++step) in[step] = step < kSteps ? step * step + 1 : 0;
        for (int step = 0; step < kSteps; ++step) want += in[kernel == grouped ? step / 2 * 2 : step];
        kernel<<<1, kThreads, 64>>>(in, out);
        ok = ok && cudaDeviceSynchronize() == cudaSuccess;
        for (int thread = 0; thread < kThreads; ++thread) ok = ok && out[thread] == want;
    }
    printf("matches cpu: %s\n", ok ? "yes" : "no");
}
