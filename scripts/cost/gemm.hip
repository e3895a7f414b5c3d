// The product of gemm.cu, written for gfx942: four wavefronts, each with a 64 x 64 tile.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstdio>

constexpr int kSide = 128, kDepth = 512, kStep = 32, kPitch = kStep + 8;
using Halves = _Float16 __attribute__((ext_vector_type(4)));
using Sums = float __attribute__((ext_vector_type(4)));

__global__ void __launch_bounds__(256) product(const __half* a, const __half* b, float* c) {
    __shared__ __align__(16) __half left[kSide][kPitch], right[kSide][kPitch];
    const int thread = threadIdx.x, wave = thread / 64, line = thread % 16, quad = thread % 64 / 16 * 4;
    const int top = wave / 2 * 64, edge = wave % 2 * 64;
    Sums sums[4][4] = {};
    for (int depth = 0; depth < kDepth; depth += kStep) {
        for (int piece = thread; piece < kSide * kStep / 8; piece += 256) {
            const int row = piece / 4, at = piece % 4 * 8;
            *(uint4*)&left[row][at] = *(const uint4*)&a[row * kDepth + depth + at];
            *(uint4*)&right[row][at] = *(const uint4*)&b[row * kDepth + depth + at];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < kStep; k += 16) {
            Halves rows[4], columns[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                rows[i] = *(Halves*)&left[top + 16 * i + line][k + quad];
                columns[i] = *(Halves*)&right[edge + 16 * i + line][k + quad];
            }
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++)
                    sums[i][j] = __builtin_amdgcn_mfma_f32_16x16x16f16(rows[i], columns[j], sums[i][j], 0, 0, 0);
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
#pragma unroll
            for (int r = 0; r < 4; r++) c[(top + 16 * i + quad + r) * kSide + edge + 16 * j + line] = sums[i][j][r];
}

int main() {
    __half *a, *b;
    float* c;
    hipMallocManaged(&a, kSide * kDepth * sizeof *a);
    hipMallocManaged(&b, kSide * kDepth * sizeof *b);
    hipMallocManaged(&c, kSide * kSide * sizeof *c);
    const auto first = [](int i) { return i * 7 % 11 - 5; };
    const auto second = [](int i) { return i * 5 % 13 - 6; };
    for (int i = 0; i < kSide * kDepth; i++) a[i] = __float2half(first(i)), b[i] = __float2half(second(i));
    product<<<1, 256>>>(a, b, c);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int i = 0; i < kSide * kSide; i++) {
        int sum = 0;
        for (int k = 0; k < kDepth; k++) sum += first(i / kSide * kDepth + k) * second(i % kSide * kDepth + k);
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
