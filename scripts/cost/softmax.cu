// A softmax of rows of 512 floats: a warp holds a row in registers, and reduces it with shuffles.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int kColumns = 512, kPieces = kColumns / 4 / 32;

__global__ void softmax(const float* __restrict__ in, float* __restrict__ out, int rows) {
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    float4 x[kPieces];
    float peak = -INFINITY, total = 0;
#pragma unroll
    for (int i = 0; i < kPieces; i++) {
        x[i] = ((const float4*)&in[row * kColumns])[lane + 32 * i];
        peak = fmaxf(peak, fmaxf(fmaxf(x[i].x, x[i].y), fmaxf(x[i].z, x[i].w)));
    }
    for (int offset = 16; offset > 0; offset /= 2) peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, offset));
#pragma unroll
    for (int i = 0; i < kPieces; i++) {
        x[i] = make_float4(__expf(x[i].x - peak), __expf(x[i].y - peak), __expf(x[i].z - peak), __expf(x[i].w - peak));
        total += x[i].x + x[i].y + x[i].z + x[i].w;
    }
    for (int offset = 16; offset > 0; offset /= 2) total += __shfl_xor_sync(0xffffffff, total, offset);
    const float share = __fdividef(1.0f, total);
#pragma unroll
    for (int i = 0; i < kPieces; i++)
        ((float4*)&out[row * kColumns])[lane + 32 * i] =
            make_float4(x[i].x * share, x[i].y * share, x[i].z * share, x[i].w * share);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 64;
    float *in, *out;
    cudaMallocManaged(&in, rows * kColumns * sizeof *in);
    cudaMallocManaged(&out, rows * kColumns * sizeof *out);
    for (int i = 0; i < rows * kColumns; i++) in[i] = noise(i) % 1000 / 100.0f + 10 * (i / kColumns);
    softmax<<<rows / 8, 256>>>(in, out, rows);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int first = 0; first < rows * kColumns; first += kColumns) {
        double total = 0;
        for (int i = first; i < first + kColumns; i++) total += std::exp(double(in[i]));
        for (int i = first; i < first + kColumns; i++)
            right &= std::fabs(out[i] * total / std::exp(double(in[i])) - 1) < 1e-5;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
