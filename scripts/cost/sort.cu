// A bitonic sort of each 256 keys, one a thread. Partners in one warp use shuffles, and the others shared memory.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>

constexpr int kKeys = 256;

__global__ void sort_keys(unsigned* keys) {
    __shared__ unsigned shared[kKeys];
    const int thread = threadIdx.x;
    unsigned key = keys[blockIdx.x * kKeys + thread];
#pragma unroll
    for (int size = 2; size <= kKeys; size *= 2) {
#pragma unroll
        for (int stride = size / 2; stride > 0; stride /= 2) {
            unsigned other;
            if (stride < 32) {
                other = __shfl_xor_sync(0xffffffff, key, stride);
            } else {
                shared[thread] = key;
                __syncthreads();
                other = shared[thread ^ stride];
                __syncthreads();
            }
            const bool ascends = (thread & size) == 0, is_lower = (thread & stride) == 0;
            key = ascends == is_lower ? min(key, other) : max(key, other);
        }
    }
    keys[blockIdx.x * kKeys + thread] = key;
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int count = 32 * kKeys;
    static unsigned sorted[count];
    unsigned* keys;
    cudaMallocManaged(&keys, count * sizeof *keys);
    for (int i = 0; i < count; i++) keys[i] = sorted[i] = noise(i) * 509;
    sort_keys<<<count / kKeys, kKeys>>>(keys);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int first = 0; first < count; first += kKeys) std::sort(sorted + first, sorted + first + kKeys);
    right &= std::equal(sorted, sorted + count, keys);
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
