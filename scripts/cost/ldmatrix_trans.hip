// The product of ldmatrix_trans.cu, written for gfx942. The second input is transposed once, on its way to LDS.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kTile = 128, kStep = 32;
using Halves = _Float16 __attribute__((ext_vector_type(4)));
using Sums = float __attribute__((ext_vector_type(4)));
using Words = uint32_t __attribute__((ext_vector_type(4)));
using Pair = uint32_t __attribute__((ext_vector_type(2)));

// What one 16-byte read of LDS gives.
struct alignas(16) Operands {
    Halves part[2];
};

__device__ inline void multiply(Sums& c, Halves a, Halves b) {
    c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
}

// Columns `2 * word` and `2 * word + 1` of four rows of four halves.
__device__ inline Words two_columns(const Pair (&rows)[4], int word) {
    constexpr uint32_t low = 0x05040100, high = 0x07060302;
    return {__builtin_amdgcn_perm(rows[1][word], rows[0][word], low),
            __builtin_amdgcn_perm(rows[3][word], rows[2][word], low),
            __builtin_amdgcn_perm(rows[1][word], rows[0][word], high),
            __builtin_amdgcn_perm(rows[3][word], rows[2][word], high)};
}

// Where the 16 bytes `chunk` of a row lie in a tile. The swizzle spreads eight rows over all banks.
__device__ inline unsigned swizzled(unsigned row, unsigned chunk) { return row * 4 + (chunk ^ (row / 2 % 4)); }

// The second tile holds four depths of two columns in each 16 bytes: columns 0 and 1 of every four, then 2 and 3.
__device__ inline unsigned transposed(unsigned four_depths, unsigned four_columns, unsigned word) {
    return four_depths * 64 + word * 32 + four_columns;
}

// Asking for two waves a SIMD keeps the sums in ordinary registers.
__global__ void __launch_bounds__(256, 2)
    product(const __half* __restrict__ a, const __half* __restrict__ b, float* __restrict__ c, int n, int k) {
    __shared__ Words left[2][kTile * 4], right[2][kTile * 4];
    const unsigned thread = threadIdx.x, wave = thread / 64, line = thread % 16, quad = thread % 64 / 16;
    const unsigned top = wave / 2 * 64, edge = wave % 2 * 64;
    a += (blockIdx.y * kTile + thread / 4) * k + thread % 4 * 8;
    b += thread / 32 * 4 * n + blockIdx.x * kTile + thread % 32 * 4;
    Words next_left[2];
    Pair next_right[4];
    const auto fetch = [&] {
        for (int i = 0; i < 2; i++) next_left[i] = *(const Words*)&a[64 * i * k];
        for (int i = 0; i < 4; i++) next_right[i] = *(const Pair*)&b[i * n];
        a += kStep, b += kStep * n;
    };
    Sums sums[4][4] = {};
    const auto step = [&](int stage, bool is_last) {
        for (int i = 0; i < 2; i++) {
            left[stage][swizzled(thread / 4, thread % 4) + 256 * i] = next_left[i];
            right[stage][transposed(thread / 32, thread % 32, i)] = two_columns(next_right, i);
        }
        __syncthreads();
        if (!is_last) fetch();
        Operands rows[4], columns[4];
        for (int i = 0; i < 4; i++) {
            rows[i] = __builtin_bit_cast(Operands, left[stage][swizzled(top + line, quad) + 64 * i]);
            columns[i] =
                __builtin_bit_cast(Operands, right[stage][transposed(2 * quad + i / 2, edge / 4 + line, i % 2)]);
        }
#pragma unroll
        for (int part = 0; part < 2; part++)
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++)
                    multiply(sums[i][j], rows[i].part[part], columns[2 * part + j / 2].part[j % 2]);
    };
    fetch();
    for (int depth = 2 * kStep; depth < k; depth += 2 * kStep) step(0, false), step(1, false);
    step(0, false), step(1, true);
    c += (blockIdx.y * kTile + top + 4 * quad) * n + blockIdx.x * kTile + edge + 4 * line;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int r = 0; r < 4; r++)
            *(Sums*)&c[(16 * i + r) * n] = Sums{sums[i][0][r], sums[i][1][r], sums[i][2][r], sums[i][3][r]};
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
        for (int d = 0; d < k; d++) sum += first[i / n * k + d] * second[d * n + i % n];
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
