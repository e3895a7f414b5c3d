// The histogram of histogram.cu, written for gfx942.
#include <hip/hip_runtime.h>
#include <algorithm>
#include <cstdio>

constexpr int kBins = 256;
using Four = float __attribute__((ext_vector_type(4)));

__global__ void __launch_bounds__(kBins)
    histogram(const float* __restrict__ values, int count, float lowest, float scale, unsigned* bins) {
    __shared__ unsigned counts[kBins];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * kBins + threadIdx.x; i < unsigned(count) / 4; i += gridDim.x * kBins) {
        const Four places = (((const Four*)values)[i] - lowest) * scale;
        for (int j = 0; j < 4; j++) atomicAdd(&counts[unsigned(__builtin_amdgcn_fmed3f(places[j], 0, kBins - 1))], 1);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int count = 1 << 16;
    static unsigned expected[kBins];
    float* values;
    unsigned* bins;
    hipMallocManaged(&values, count * sizeof *values);
    hipMallocManaged(&bins, kBins * sizeof *bins);
    std::fill_n(bins, kBins, 0);
    for (int i = 0; i < count; i++) {
        values[i] = int(noise(i) % 1200) / 16.0f - 40;
        expected[std::min(std::max(int((values[i] + 32) * 4), 0), kBins - 1)]++;
    }
    histogram<<<4, 256>>>(values, count, -32.0f, 4.0f, bins);
    bool right = hipDeviceSynchronize() == hipSuccess;
    right &= std::equal(expected, expected + kBins, bins);
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
