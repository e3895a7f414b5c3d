// The sort of sort.cu, written for gfx942. Each merge starts with mirrored partners, which DPP reaches, so all runs
// ascend. The median of two keys and a bound is their minimum or maximum in one instruction.
#include <hip/hip_runtime.h>
#include <algorithm>
#include <cstdio>

constexpr int kKeys = 256;

// The key of the thread whose index differs by the bits of `Flip`.
template <int Flip>
__device__ inline unsigned partner(unsigned key) {
    constexpr int quad = Flip | (1 ^ Flip) << 2 | (2 ^ Flip) << 4 | (3 ^ Flip) << 6;
    constexpr int control = Flip < 4 ? quad : Flip == 7 ? 0x141 : Flip == 8 ? 0x128 : Flip == 15 ? 0x140 : 0;
    if constexpr (control != 0) {
        return __builtin_amdgcn_mov_dpp(key, control, 15, 15, true);
    } else if constexpr (Flip < 32) {
        return __builtin_amdgcn_ds_swizzle(key, Flip << 10 | 31);
    } else if constexpr (Flip < 64) {
        return __builtin_amdgcn_ds_bpermute((threadIdx.x ^ Flip) * 4, key);
    } else {
        // Each distance has its own array, so no barrier is needed after the read.
        __shared__ unsigned shared[kKeys];
        shared[threadIdx.x] = key;
        __syncthreads();
        return shared[threadIdx.x ^ Flip];
    }
}

template <int Bit, int Flip = 1 << Bit>
__device__ inline unsigned merge(unsigned key) {
    const unsigned other = partner<Flip>(key), bound = __builtin_amdgcn_sbfe(threadIdx.x, Bit, 1);
    key = max(min(key, other), min(max(key, other), bound));
    if constexpr (Bit > 0) key = merge<Bit - 1>(key);
    return key;
}

template <int Bits>
__device__ inline unsigned sort_runs(unsigned key) {
    if constexpr (Bits > 1) key = sort_runs<Bits - 1>(key);
    return merge<Bits - 1, (1 << Bits) - 1>(key);
}

__global__ void __launch_bounds__(kKeys) sort_keys(unsigned* keys) {
    keys += blockIdx.x * kKeys;
    keys[threadIdx.x] = sort_runs<8>(keys[threadIdx.x]);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int count = 32 * kKeys;
    static unsigned sorted[count];
    unsigned* keys;
    hipMallocManaged(&keys, count * sizeof *keys);
    for (int i = 0; i < count; i++) keys[i] = sorted[i] = noise(i) * 509;
    sort_keys<<<count / kKeys, kKeys>>>(keys);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int first = 0; first < count; first += kKeys) std::sort(sorted + first, sorted + first + kKeys);
    right &= std::equal(sorted, sorted + count, keys);
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
