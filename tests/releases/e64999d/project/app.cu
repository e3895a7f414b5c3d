#include <cstdio>
#include <cuda_runtime.h>

// It keeps 160 values alive, and so spills without a bound.
__global__ void heavy(float* data, int rounds) {
    float own[160];
#pragma unroll
    for (int at = 0; at < 160; at++) own[at] = data[at * 3 + threadIdx.x];
#pragma nounroll
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int at = 0; at < 160; at++) own[at] = own[at] * 0.5f + own[(at + 7) % 160];
    }
    float sum = 0;
#pragma unroll
    for (int at = 0; at < 160; at++) sum += own[at];
    data[1024 + threadIdx.x] = sum;
}

__global__ void fill(float* data, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) data[at] = FILLING;
}

int main() {
    float* data;
    cudaMallocManaged(&data, 2048 * sizeof(float));
    fill<<<22, 96>>>(data, 2048);
    heavy<<<1, 128>>>(data, 0);
    cudaDeviceSynchronize();
    printf("sum %.1f\n", data[1030]);
    fputc(int(data[0]), fopen("first.bin", "wb"));
}
