// The product of int4.cu, written for gfx942, with the weights packed for MFMA. Each of four wavefronts has 128
// columns.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kRows = 32, kColumns = 512, kGroup = 128, kPitch = kGroup + 16;
using Halves = _Float16 __attribute__((ext_vector_type(4)));
using Sums = float __attribute__((ext_vector_type(4)));
using Words = uint32_t __attribute__((ext_vector_type(4)));
using Two = _Float16 __attribute__((ext_vector_type(2)));
using Eight = _Float16 __attribute__((ext_vector_type(8)));

// What one 16-byte read of LDS gives.
struct alignas(16) Operands {
    Halves part[2];
};

__device__ inline void multiply(Sums& c, Halves a, Halves b) {
    c = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
}

// Nibbles 0, 4, 1 and 5, less 8 and scaled. Under the exponent of 1024, a nibble is a half's lowest digits.
__device__ inline Halves dequantize(uint32_t word, uint32_t exponent, _Float16 scale) {
    const Two low = __builtin_bit_cast(Two, (word & 0x000f000f) | exponent),
              high = __builtin_bit_cast(Two, (word & 0x00f000f0) | exponent);
    return __builtin_shufflevector((low - 1032.0f16) * scale, (high * 0.0625f16 - 72.0f16) * scale, 0, 1, 2, 3);
}

// Asking for two waves a SIMD keeps the sums in ordinary registers.
__global__ void __launch_bounds__(256, 2)
    product(const __half* __restrict__ a, const uint32_t* __restrict__ packed, const __half* __restrict__ scales,
            __half* __restrict__ c, int n, int k) {
    __shared__ __align__(16) __half left[kRows][kPitch];
    const unsigned thread = threadIdx.x, line = thread % 16, quad = thread % 64 / 16,
                   edge = blockIdx.x * kColumns + thread / 64 * 128;
    const Words* weights = (const Words*)packed + edge / 128 * (k / 16) * 64 + thread % 64;
    a += thread / 16 * k + line * 8;
    scales += edge + line * 8;
    // v_and_or_b32 takes one scalar, so the compiler uses it only if the other constant is in a vector register.
    uint32_t exponent = 0x64006400;
    asm("" : "+v"(exponent));
    Sums sums[2][8] = {};
    __builtin_assume(k > 0);
    for (int depth = 0; depth < k; depth += kGroup, a += kGroup, scales += n, weights += kGroup / 16 * 64) {
        for (int i = 0; i < 2; i++) *(Words*)&left[thread / 16 + 16 * i][line * 8] = *(const Words*)&a[16 * i * k];
        const Eight scale = *(const Eight*)scales;
        __syncthreads();
#pragma unroll
        for (int at = 0; at < kGroup; at += 32) {
            Operands rows[2];
            for (int i = 0; i < 2; i++)
                rows[i] = __builtin_bit_cast(Operands, *(Words*)&left[16 * i + line][at + 8 * quad]);
#pragma unroll
            for (int part = 0; part < 2; part++) {
                const Words words = weights[(at / 16 + part) * 64];
#pragma unroll
                for (int j = 0; j < 8; j++) {
                    const Halves column = dequantize(words[j / 2] >> (j % 2 * 8), exponent, scale[j]);
                    for (int i = 0; i < 2; i++) multiply(sums[i][j], column, rows[i].part[part]);
                }
            }
        }
        __syncthreads();
    }
    c += line * n + edge + 4 * quad;
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) *(Halves*)&c[16 * i * n + 16 * j] = __builtin_convertvector(sums[i][j], Halves);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int n = 512, k = 1024;
    __half *a, *scales, *c;
    uint32_t* packed;
    hipMallocManaged(&a, kRows * k * sizeof *a);
    hipMallocManaged(&packed, k * n / 2);
    hipMallocManaged(&scales, k / kGroup * n * sizeof *scales);
    hipMallocManaged(&c, kRows * n * sizeof *c);
    const auto weight = [](int depth, int column) { return noise(depth * n + column) % 16; };
    const auto scale = [](int group, int column) { return (1 + noise(~(group * n + column)) % 4) / 8.0f; };
    static float inputs[kRows * k], weights[n * k];
    for (int i = 0; i < kRows * k; i++) a[i] = __float2half(inputs[i] = int(noise(3 * i + 1) % 7) - 3);
    for (int i = 0; i < n * k; i++) weights[i] = (int(weight(i % k, i / k)) - 8) * scale(i % k / kGroup, i / k);
    for (int i = 0; i < k * n / 8; i++) {
        const int lane = i / 4 % 64, slice = i / 256 % (k / 16), depth = slice / 2 * 32 + lane / 16 * 8 + slice % 2 * 4;
        const int column = i / 256 / (k / 16) * 128 + i % 4 * 32 + lane % 16;
        packed[i] = 0;
        for (int at = 0; at < 8; at++)
            packed[i] |= weight(depth + at % 2 * 2 + at / 4, column + at / 2 % 2 * 16) << 4 * at;
    }
    for (int i = 0; i < k / kGroup * n; i++)
        scales[i] = __float2half(scale(i / n, i % n / 128 * 128 + i % 8 * 16 + i / 8 % 16));
    product<<<n / kColumns, 256>>>(a, packed, scales, c, n, k);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int i = 0; i < kRows * n; i++) {
        float sum = 0;
        for (int d = 0; d < k; d++) sum += inputs[i / n * k + d] * weights[i % n * k + d];
        right &= __half2float(c[i]) == __half2float(__float2half(sum));
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
