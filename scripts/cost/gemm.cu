// A 128 x 128 x 512 product of halves on mma.sync: eight warps, each with a 64 x 32 tile.
// expect: port
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kSide = 128, kDepth = 512, kStep = 32, kPitch = kStep + 8;

__device__ inline void multiply(float (&c)[4], const uint32_t (&a)[4], const uint32_t (&b)[2]) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// Both inputs have the depth as their fast axis.
__global__ void __launch_bounds__(256) product(const __half* a, const __half* b, float* c) {
    __shared__ __align__(16) __half left[kSide][kPitch], right[kSide][kPitch];
    const int thread = threadIdx.x, warp = thread / 32, group = thread % 32 / 4, pair = thread % 4 * 2;
    const int top = warp / 4 * 64, edge = warp % 4 * 32;
    float sums[4][4][4] = {};
    for (int depth = 0; depth < kDepth; depth += kStep) {
        for (int piece = thread; piece < kSide * kStep / 8; piece += 256) {
            const int row = piece / 4, at = piece % 4 * 8;
            *(uint4*)&left[row][at] = *(const uint4*)&a[row * kDepth + depth + at];
            *(uint4*)&right[row][at] = *(const uint4*)&b[row * kDepth + depth + at];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < kStep; k += 16) {
            uint32_t rows[4][4], columns[4][2];
#pragma unroll
            for (int i = 0; i < 4; i++) {
#pragma unroll
                for (int r = 0; r < 4; r++)
                    rows[i][r] = *(uint32_t*)&left[top + 16 * i + group + r % 2 * 8][k + pair + r / 2 * 8];
#pragma unroll
                for (int r = 0; r < 2; r++) columns[i][r] = *(uint32_t*)&right[edge + 8 * i + group][k + pair + r * 8];
            }
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++) multiply(sums[i][j], rows[i], columns[j]);
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
#pragma unroll
            for (int r = 0; r < 4; r++)
                c[(top + 16 * i + group + r / 2 * 8) * kSide + edge + 8 * j + pair + r % 2] = sums[i][j][r];
}

int main() {
    __half *a, *b;
    float* c;
    cudaMallocManaged(&a, kSide * kDepth * sizeof *a);
    cudaMallocManaged(&b, kSide * kDepth * sizeof *b);
    cudaMallocManaged(&c, kSide * kSide * sizeof *c);
    const auto first = [](int i) { return i * 7 % 11 - 5; };
    const auto second = [](int i) { return i * 5 % 13 - 6; };
    for (int i = 0; i < kSide * kDepth; i++) a[i] = __float2half(first(i)), b[i] = __float2half(second(i));
    product<<<1, 256>>>(a, b, c);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < kSide * kSide; i++) {
        int sum = 0;
        for (int k = 0; k < kDepth; k++) sum += first(i / kSide * kDepth + k) * second(i % kSide * kDepth + k);
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
