// A histogram of floats in 256 bins. Each block counts in shared memory, and adds its counts to the whole.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>

constexpr int kBins = 256;

__global__ void histogram(const float* __restrict__ values, int count, float lowest, float scale, unsigned* bins) {
    __shared__ unsigned counts[kBins];
    for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    const auto add = [&](float value) {
        const int bin = (int)((value - lowest) * scale);
        atomicAdd(&counts[min(max(bin, 0), kBins - 1)], 1);
    };
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count / 4; i += gridDim.x * blockDim.x) {
        const float4 four = ((const float4*)values)[i];
        add(four.x), add(four.y), add(four.z), add(four.w);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int count = 1 << 16;
    static unsigned expected[kBins];
    float* values;
    unsigned* bins;
    cudaMallocManaged(&values, count * sizeof *values);
    cudaMallocManaged(&bins, kBins * sizeof *bins);
    std::fill_n(bins, kBins, 0);
    for (int i = 0; i < count; i++) {
        values[i] = int(noise(i) % 1200) / 16.0f - 40;
        expected[std::min(std::max(int((values[i] + 32) * 4), 0), kBins - 1)]++;
    }
    histogram<<<4, 256>>>(values, count, -32.0f, 4.0f, bins);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    right &= std::equal(expected, expected + kBins, bins);
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
