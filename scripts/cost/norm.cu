// A layer norm of rows of 2,048 halves: a block holds a row, and sums it with shuffles and shared memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int kColumns = 2048;

struct alignas(16) Eight {
    __half2 pairs[4];
};

__device__ inline float warp_sum(float value) {
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

__device__ inline float block_sum(float value) {
    __shared__ float partial[32], total;
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    value = warp_sum(value);
    if (lane == 0) partial[warp] = value;
    __syncthreads();
    if (warp == 0) {
        value = warp_sum(lane < blockDim.x / 32 ? partial[lane] : 0.0f);
        if (lane == 0) total = value;
    }
    __syncthreads();
    return total;
}

__global__ void normalize(const __half* __restrict__ in, const __half* __restrict__ gain,
                          const __half* __restrict__ bias, __half* __restrict__ out, float epsilon) {
    const Eight loaded = ((const Eight*)&in[blockIdx.x * kColumns])[threadIdx.x];
    float2 x[4];
    float sum = 0, squares = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        x[i] = __half22float2(loaded.pairs[i]);
        sum += x[i].x + x[i].y;
    }
    const float mean = block_sum(sum) / kColumns;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        x[i].x -= mean, x[i].y -= mean;
        squares += x[i].x * x[i].x + x[i].y * x[i].y;
    }
    const float scale = rsqrtf(block_sum(squares) / kColumns + epsilon);
    const Eight gains = ((const Eight*)gain)[threadIdx.x], biases = ((const Eight*)bias)[threadIdx.x];
    Eight result;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float2 g = __half22float2(gains.pairs[i]), b = __half22float2(biases.pairs[i]);
        result.pairs[i] = __floats2half2_rn(x[i].x * scale * g.x + b.x, x[i].y * scale * g.y + b.y);
    }
    ((Eight*)&out[blockIdx.x * kColumns])[threadIdx.x] = result;
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 32;
    __half *in, *gain, *bias, *out;
    cudaMallocManaged(&in, rows * kColumns * sizeof *in);
    cudaMallocManaged(&gain, kColumns * sizeof *gain);
    cudaMallocManaged(&bias, kColumns * sizeof *bias);
    cudaMallocManaged(&out, rows * kColumns * sizeof *out);
    const auto input = [](int i) { return int(noise(i) % 257) / 64.0 - i / kColumns % 5; };
    for (int i = 0; i < rows * kColumns; i++) in[i] = __float2half(input(i));
    for (int i = 0; i < kColumns; i++)
        gain[i] = __float2half(0.5f + i % 7 / 8.0f), bias[i] = __float2half(i % 5 / 4.0f);
    normalize<<<rows, 256>>>(in, gain, bias, out, 1e-5f);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int first = 0; first < rows * kColumns; first += kColumns) {
        double mean = 0, variance = 0;
        for (int i = 0; i < kColumns; i++) mean += input(first + i) / kColumns;
        for (int i = 0; i < kColumns; i++) variance += std::pow(input(first + i) - mean, 2) / kColumns;
        for (int i = 0; i < kColumns; i++) {
            const double normal = (input(first + i) - mean) / std::sqrt(variance + 1e-5);
            right &=
                std::fabs(__half2float(out[first + i]) - normal * __half2float(gain[i]) - __half2float(bias[i])) < 2e-3;
        }
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
