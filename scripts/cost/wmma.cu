// A product of halves on wmma, through shared memory: eight warps, each with a 64 x 32 tile.
// Both inputs have the depth as their fast axis.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <cstdint>
#include <cstdio>

using namespace nvcuda;

constexpr int kTile = 128, kStep = 32, kPitch = kStep + 8;

__global__ void __launch_bounds__(256)
    product(const __half* __restrict__ a, const __half* __restrict__ b, float* __restrict__ c, int n, int k) {
    __shared__ __align__(32) __half left[kTile][kPitch], right[kTile][kPitch];
    const int thread = threadIdx.x, warp = thread / 32, top = warp / 4 * 64, edge = warp % 4 * 32;
    a += blockIdx.y * kTile * k;
    b += blockIdx.x * kTile * k;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4][2];
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 2; j++) wmma::fill_fragment(sums[i][j], 0.0f);
    for (int depth = 0; depth < k; depth += kStep) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int row = thread / 4 + 64 * i, at = thread % 4 * 8;
            *(uint4*)&left[row][at] = *(const uint4*)&a[row * k + depth + at];
            *(uint4*)&right[row][at] = *(const uint4*)&b[row * k + depth + at];
        }
        __syncthreads();
#pragma unroll
        for (int at = 0; at < kStep; at += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> rows[4];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> columns[2];
#pragma unroll
            for (int i = 0; i < 4; i++) wmma::load_matrix_sync(rows[i], &left[top + 16 * i][at], kPitch);
#pragma unroll
            for (int j = 0; j < 2; j++) wmma::load_matrix_sync(columns[j], &right[edge + 16 * j][at], kPitch);
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 2; j++) wmma::mma_sync(sums[i][j], rows[i], columns[j], sums[i][j]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * kTile + top) * n + blockIdx.x * kTile + edge;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 2; j++)
            wmma::store_matrix_sync(&c[16 * i * n + 16 * j], sums[i][j], n, wmma::mem_row_major);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int m = 256, n = 128, k = 512;
    __half *a, *b;
    float* c;
    cudaMallocManaged(&a, m * k * sizeof *a);
    cudaMallocManaged(&b, n * k * sizeof *b);
    cudaMallocManaged(&c, m * n * sizeof *c);
    static int first[m * k], second[n * k];
    for (int i = 0; i < m * k; i++) a[i] = __float2half(first[i] = int(noise(i) % 11) - 5);
    for (int i = 0; i < n * k; i++) b[i] = __float2half(second[i] = int(noise(~i) % 13) - 6);
    product<<<dim3(n / kTile, m / kTile), 256>>>(a, b, c, n, k);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < m * n; i++) {
        int sum = 0;
        for (int d = 0; d < k; d++) sum += first[i / n * k + d] * second[i % n * k + d];
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
