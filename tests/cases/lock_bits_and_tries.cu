// A lock that is one bit of a counter, and a warp's try of a lock that goes round with `continue`.
// expect: port
#include <cstdio>

constexpr unsigned kAll = 0xffffffff, kHeld = 0x80000000, kThreads = 128;

__global__ void by_threads(unsigned* word, volatile unsigned* total) {
    unsigned free;
    do {
        free = *(volatile unsigned*)word & ~kHeld;
    } while (atomicCAS(word, free, free | kHeld) != free);
    *total = *total + 1;
    __threadfence();
    atomicExch(word, free + 1);
}

__device__ bool try_lock(unsigned* word) {
    unsigned old = 0;
    if (threadIdx.x % 32 == 0) old = atomicOr(word, kHeld);
    return !(__shfl_sync(kAll, old, 0) & kHeld);
}

__global__ void by_warps(unsigned* word, volatile unsigned* total) {
    for (;;) {
        if (!try_lock(word)) continue;
        if (threadIdx.x % 32 == 0) *total = *total + 1;
        __threadfence();
        __syncwarp();
        if (threadIdx.x % 32 == 0) atomicAnd(word, ~kHeld);
        break;
    }
}

int main() {
    unsigned* words;
    cudaMallocManaged(&words, 4 * sizeof(unsigned));
    cudaMemset(words, 0, 4 * sizeof(unsigned));
    by_threads<<<1, kThreads>>>(words, words + 1);
    by_warps<<<1, kThreads>>>(words + 2, words + 3);
    const bool has_run = cudaDeviceSynchronize() == cudaSuccess;
    const bool is_right = words[0] == kThreads && words[1] == kThreads && words[2] == 0 && words[3] == kThreads / 32;
    printf("matches cpu: %s\n", has_run && is_right ? "yes" : "no");
}
