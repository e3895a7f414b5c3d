// Kernels that must be stopped. The first argument picks one, and the comment of that name marks its line.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>
#include <string>

__global__ void store(int* values, int shift) {
    values[int(threadIdx.x) + shift] = 1;  // overrun underrun freed host null
}

__global__ void overrunShared(int* values) {
    __shared__ int tile[48];
    tile[threadIdx.x] = 1;  // shared
    __syncthreads();
    values[0] = tile[values[1] & 15];
}

__global__ void overrunStack(int* values, int index) {
    volatile int local[40];
    local[index] = 1;  // stack
    values[0] = local[3];
}

__global__ void misaligned(int* values) {
    atomicAdd(reinterpret_cast<int*>(reinterpret_cast<char*>(values) + 2), 1);  // misaligned
}

__global__ void asserting(int limit) { assert(threadIdx.x < limit); }

// The lanes that lose the race keep the wavefront in the loop, so the winner never gets to unlock.
__global__ void spinLock(int* lock) {
    while (atomicCAS(lock, 0, 1) != 0) continue;
    lock[1] += 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void waitForLastBlock(volatile int* flag) {
    if (blockIdx.x == gridDim.x - 1) *flag = 1;
    while (*flag == 0) flag[1] = 5;
}

__global__ void waitForHost(volatile int* flag) {
    while (*flag == 0) continue;
}

__global__ void countTries(volatile int* flag, int* tries) {
    int own = 0;
    while (*flag == 0) own += 3, atomicAdd(tries, 1);
    tries[1] = own;
}

__global__ void countRounds(int* rounds) {
    __shared__ volatile int isDone;
    isDone = 0;
    for (int round = 0; !isDone; __syncthreads()) rounds[threadIdx.x] = ++round;
}

// Each takes one lock, fails to take the other, and lets go.
__global__ void retry(int* locks) {
    for (atomicExch(locks + 1, 1);; atomicExch(locks, 0))
        if (atomicCAS(locks, 0, 1) == 0 && atomicCAS(locks + 1, 0, 1) == 0) return;
}

__global__ void probeFullTable(int* table) {
    unsigned slot = threadIdx.x;
    while (atomicCAS(table + slot % 64, 7, 5) != 7) ++slot;  // ages
}

__global__ void tryForAges(volatile int* flag, long long tries) {
    while (*flag == 0 && --tries > 0) continue;
}

// Whether these go on is decided in memory, from values that pass barriers first.
__global__ void converge(int* out, int rounds) {
    __shared__ int isDone, values[128];
    values[threadIdx.x] = 0;
    do {
        __syncthreads();
        values[threadIdx.x] += 1;
        __syncthreads();
        if (threadIdx.x == 0) isDone = values[100] >= rounds;
        __syncthreads();
    } while (!isDone);
    int own = threadIdx.x;
    while (__syncthreads_or(own < rounds)) ++own;
    *out = own;
}

// One block counts, and the other tells it when to stop.
__global__ void countUntilTold(volatile int* flags, int rounds) {
    for (int round = 0; blockIdx.x == 0 && !flags[0]; ++round) flags[1] = round / rounds;
    while (!flags[1]) continue;
    flags[0] = 1;
}

__global__ void rank(const int* keys, int count, int* bins) {
    for (int at = 0; at < count; ++at) bins[64 + threadIdx.x % 8] = atomicAdd(bins + (keys[at % 64] & 7), 1);
}

__global__ void unknown() {
    asm volatile("s_sethalt 1");  // unknown
}

__global__ void undefinedModifier() {
    asm volatile("v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[0:1], 0 blgp:1" ::: "a0", "a1", "a2", "a3");  // modifier
}

int main(int, char** arguments) {
    std::string name = arguments[1];
    int *values, onHost[64];
    if (hipMalloc(&values, 400) || hipMemset(values, 0, 400)) return 1;
    hipStream_t other;
    if (hipStreamCreateWithFlags(&other, hipStreamNonBlocking)) return 1;
    std::puts("before");
    if (name == "overrun") store<<<1, 128>>>(values, 0);
    if (name == "underrun") store<<<1, 64>>>(values, -2);
    if (name == "freed" && !hipFree(values)) store<<<1, 64>>>(values, 0);
    if (name == "host") store<<<1, 64>>>(onHost, 0);
    if (name == "null") store<<<1, 64>>>(nullptr, 0);
    if (name == "shared") overrunShared<<<1, 64>>>(values);
    if (name == "stack") overrunStack<<<1, 1>>>(values, 90);
    if (name == "misaligned") misaligned<<<1, 1>>>(values);
    if (name == "assert") asserting<<<1, 64>>>(63);
    if (name == "lock") spinLock<<<2, 64>>>(values);
    for (hipStream_t stream : {hipStream_t(), other})
        if (name == "pair") spinLock<<<2, 64, 0, stream>>>(values);
    if (name == "residency") waitForLastBlock<<<305, 64, 64 << 10>>>(values);
    if (name == "tries") countTries<<<3, 128>>>(values, values + 1);
    if (name == "rounds") countRounds<<<1, 96>>>(values);
    if (name == "retry") retry<<<4, 1>>>(values);
    if (name == "ages") probeFullTable<<<1, 64>>>(values);
    if (name == "patient") tryForAges<<<1, 64>>>(values, 3'000'000);
    if (name == "converging") converge<<<1, 128>>>(values, 3'000'000);
    if (name == "told") countUntilTold<<<2, 1>>>(values, 20'000'000);
    if (int* keys; name == "ranking" && !hipHostMalloc(&keys, 256, hipHostMallocPortable))
        rank<<<1, 64>>>(keys, 200'000, values);
    if (name == "oversized") store<<<1, 64, 96 << 10>>>(values, 0);
    if (name == "portable" && !hipHostMalloc(&values, 4, hipHostMallocPortable)) {
        *values = 0;
        waitForHost<<<1, 1>>>(values);
        __atomic_store_n(values, 1, __ATOMIC_RELEASE);
    }
    if (name == "modifier") undefinedModifier<<<1, 64>>>();
    if (name == "unknown") unknown<<<1, 1>>>();
    return hipDeviceSynchronize();
}
