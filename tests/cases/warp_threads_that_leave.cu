// Threads leave through PTX's exit, from functions and lambdas, and the rest meet at barriers and collectives.
// expect: port
#include <cstdio>

constexpr int kThreads = 192, kRounds = 4;

struct Results {
    int counts[kRounds][kThreads], lanes[kThreads], votes[kThreads];
};

// The first wavefront leaves whole, and others thin out.
__host__ __device__ bool leaves(int thread, int round) { return round == 1 ? thread < 64 : thread % 7 == round; }

#define LEAVE_IF(condition) asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p exit; }" ::"r"(int(condition)))

__device__ __noinline__ void leave_in(int round) { LEAVE_IF(leaves(threadIdx.x, round)); }

struct Guard {
    int round;
    __device__ __attribute__((noinline)) void check() const { leave_in(round); }
};

__global__ void thin_out(Results* results, int rounds) {
    const auto check = [](int round) { Guard{round}.check(); };
    for (int round = 0; round < rounds; ++round) {
        if (threadIdx.x % 2) check(round);
        if (threadIdx.x % 2 == 0) check(round);
        results->counts[round][threadIdx.x] = __syncthreads_count(threadIdx.x % 3 == 0);
    }
    results->lanes[threadIdx.x] = __popc(__ballot_sync(~0u, true));
    int total;
    asm volatile("{ .reg .pred p; setp.ne.b32 p, 1, 0; bar.red.popc.u32 %0, 0, p; }" : "=r"(total));
    const int all = __syncthreads_and(threadIdx.x >= 64), any = __syncthreads_or(threadIdx.x < 64);
    results->votes[threadIdx.x] = total * 4 + (all != 0) * 2 + (any != 0);
    asm volatile("exit;");
    results->votes[threadIdx.x] = -1;
}

bool stays(int thread, int round) { return round < 0 || (!leaves(thread, round) && stays(thread, round - 1)); }

int main() {
    Results* results;
    cudaMallocManaged(&results, sizeof *results);
    *results = {};
    thin_out<<<1, kThreads>>>(results, kRounds);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int thread = 0; thread < kThreads; ++thread) {
        int lanes = 0, total = 0;
        for (int round = 0; round < kRounds; ++round) {
            int count = 0;
            for (int other = 0; other < kThreads; other += 3) count += stays(other, round);
            ok = ok && results->counts[round][thread] == count * stays(thread, round);
        }
        for (int other = 0; other < kThreads; ++other) {
            total += stays(other, kRounds - 1);
            lanes += stays(other, kRounds - 1) && other / 32 == thread / 32;
        }
        const bool is_left = stays(thread, kRounds - 1);
        ok = ok && results->lanes[thread] == lanes * is_left && results->votes[thread] == (total * 4 + 2) * is_left;
    }
    printf("matches cpu: %s\n", ok ? "yes" : "no");
}
