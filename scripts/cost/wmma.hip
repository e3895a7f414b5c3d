// The product of wmma.cu, written for gfx942: four wavefronts, each with a 64 x 64 tile.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kTile = 128, kStep = 32;
using Halves = _Float16 __attribute__((ext_vector_type(4)));
using Sums = float __attribute__((ext_vector_type(4)));
using Words = uint32_t __attribute__((ext_vector_type(4)));

// What one 16-byte read of LDS gives.
struct alignas(16) Operands {
    Halves part[2];
};

__device__ inline void multiply(Sums& c, Halves a, Halves b) {
    c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
}

// Where the 16 bytes `chunk` of a row lie in a tile. The swizzle spreads eight rows over all banks.
__device__ inline unsigned swizzled(unsigned row, unsigned chunk) { return row * 4 + (chunk ^ (row / 2 % 4)); }

// Asking for two waves a SIMD keeps the sums in ordinary registers.
__global__ void __launch_bounds__(256, 2)
    product(const __half* __restrict__ a, const __half* __restrict__ b, float* __restrict__ c, int n, int k) {
    __shared__ Words left[kTile * 4], right[kTile * 4];
    const unsigned thread = threadIdx.x, wave = thread / 64, line = thread % 16, quad = thread % 64 / 16;
    const unsigned top = wave / 2 * 64, edge = wave % 2 * 64, row = thread / 4, chunk = thread % 4;
    a += (blockIdx.y * kTile + row) * k + 8 * chunk;
    b += (blockIdx.x * kTile + row) * k + 8 * chunk;
    Sums sums[4][4] = {};
    __builtin_assume(k > 0);
    for (int depth = 0; depth < k; depth += kStep, a += kStep, b += kStep) {
        for (int i = 0; i < 2; i++) {
            left[swizzled(row, chunk) + 256 * i] = *(const Words*)&a[64 * i * k];
            right[swizzled(row, chunk) + 256 * i] = *(const Words*)&b[64 * i * k];
        }
        __syncthreads();
        Operands rows[4], columns[4];
        for (int i = 0; i < 4; i++) {
            rows[i] = __builtin_bit_cast(Operands, left[swizzled(top + line, quad) + 64 * i]);
            columns[i] = __builtin_bit_cast(Operands, right[swizzled(edge + line, quad) + 64 * i]);
        }
        __syncthreads();
        // With the operands exchanged, a lane's four sums are neighbours in a row.
#pragma unroll
        for (int part = 0; part < 2; part++)
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++) multiply(sums[i][j], columns[j].part[part], rows[i].part[part]);
    }
    c += (blockIdx.y * kTile + top + line) * n + blockIdx.x * kTile + edge + 4 * quad;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) *(Sums*)&c[16 * i * n + 16 * j] = sums[i][j];
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int m = 256, n = 128, k = 512;
    __half *a, *b;
    float* c;
    hipMallocManaged(&a, m * k * sizeof *a);
    hipMallocManaged(&b, n * k * sizeof *b);
    hipMallocManaged(&c, m * n * sizeof *c);
    static int first[m * k], second[n * k];
    for (int i = 0; i < m * k; i++) a[i] = __float2half(first[i] = int(noise(i) % 11) - 5);
    for (int i = 0; i < n * k; i++) b[i] = __float2half(second[i] = int(noise(~i) % 13) - 6);
    product<<<dim3(n / kTile, m / kTile), 256>>>(a, b, c, n, k);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int i = 0; i < m * n; i++) {
        int sum = 0;
        for (int d = 0; d < k; d++) sum += first[i / n * k + d] * second[i % n * k + d];
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
