// 32 rows of halves times 4-bit weights, with a scale for each 128 of a column. The weights are packed beforehand in
// the order of the fragments, and lop3 turns them into halves for mma.sync. Each of eight warps has 64 columns.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kRows = 32, kColumns = 512, kGroup = 128, kPitch = kGroup + 8;

__device__ inline void multiply(float (&c)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ inline uint32_t shared_address(const void* pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ inline void load_matrices(uint32_t (&r)[4], const __half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
}

__device__ inline __half2 as_halves(uint32_t word) { return *reinterpret_cast<__half2*>(&word); }
__device__ inline uint32_t as_word(__half2 halves) { return *reinterpret_cast<uint32_t*>(&halves); }

__device__ inline uint32_t and_or(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"((0xf0 & 0xcc) | 0xaa));
    return result;
}

// Nibbles 0, 4, 1 and 5, less 8 and scaled. Under the exponent of 1024, a nibble is a half's lowest digits.
__device__ inline void dequantize(uint32_t (&b)[2], uint32_t word, __half2 scale) {
    const __half2 low = as_halves(and_or(word, 0x000f000f, 0x64006400)),
                  high = as_halves(and_or(word, 0x00f000f0, 0x64006400));
    b[0] = as_word(__hmul2(__hsub2(low, as_halves(0x64086408)), scale));
    b[1] = as_word(__hmul2(__hfma2(high, as_halves(0x2c002c00), as_halves(0xd480d480)), scale));
}

__global__ void __launch_bounds__(256)
    product(const __half* __restrict__ a, const uint32_t* __restrict__ packed, const __half* __restrict__ scales,
            __half* __restrict__ c, int n, int k) {
    __shared__ __align__(16) __half left[kRows][kPitch];
    const int thread = threadIdx.x, lane = thread % 32, edge = blockIdx.x * kColumns + thread / 32 * 64;
    const uint4* weights = (const uint4*)packed + edge / 64 * (k / 16) * 32 + lane;
    float sums[2][8][4] = {};
    for (int depth = 0; depth < k; depth += kGroup) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int row = thread / 16 + 16 * i, at = thread % 16 * 8;
            *(uint4*)&left[row][at] = *(const uint4*)&a[row * k + depth + at];
        }
        const uint4 scale_words = *(const uint4*)&scales[depth / kGroup * n + edge + lane / 4 * 8];
        const __half* scale = (const __half*)&scale_words;
        __syncthreads();
#pragma unroll
        for (int at = 0; at < kGroup; at += 16) {
            const uint4 loaded = weights[(depth + at) / 16 * 32];
            const uint32_t words[4] = {loaded.x, loaded.y, loaded.z, loaded.w};
            uint32_t rows[2][4];
#pragma unroll
            for (int i = 0; i < 2; i++) load_matrices(rows[i], &left[16 * i + lane % 16][at + lane / 16 * 8]);
#pragma unroll
            for (int j = 0; j < 8; j++) {
                uint32_t column[2];
                dequantize(column, words[j / 2] >> (j % 2 * 8), __half2half2(scale[j]));
#pragma unroll
                for (int i = 0; i < 2; i++) multiply(sums[i][j], rows[i], column[0], column[1]);
            }
        }
        __syncthreads();
    }
    c += lane / 4 * n + edge + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) {
            *(__half2*)&c[16 * i * n + 8 * j] = __floats2half2_rn(sums[i][j][0], sums[i][j][1]);
            *(__half2*)&c[(16 * i + 8) * n + 8 * j] = __floats2half2_rn(sums[i][j][2], sums[i][j][3]);
        }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int n = 512, k = 1024;
    __half *a, *scales, *c;
    uint32_t* packed;
    cudaMallocManaged(&a, kRows * k * sizeof *a);
    cudaMallocManaged(&packed, k * n / 2);
    cudaMallocManaged(&scales, k / kGroup * n * sizeof *scales);
    cudaMallocManaged(&c, kRows * n * sizeof *c);
    const auto weight = [](int depth, int column) { return noise(depth * n + column) % 16; };
    const auto scale = [](int group, int column) { return (1 + noise(~(group * n + column)) % 4) / 8.0f; };
    static float inputs[kRows * k], weights[n * k];
    for (int i = 0; i < kRows * k; i++) a[i] = __float2half(inputs[i] = int(noise(3 * i + 1) % 7) - 3);
    for (int i = 0; i < n * k; i++) weights[i] = (int(weight(i % k, i / k)) - 8) * scale(i % k / kGroup, i / k);
    for (int i = 0; i < k * n / 8; i++) {
        const int lane = i / 4 % 32, depth = i / 128 % (k / 16) * 16 + lane % 4 * 2;
        const int column = i / 128 / (k / 16) * 64 + i % 4 * 16 + lane / 4;
        packed[i] = 0;
        for (int at = 0; at < 8; at++)
            packed[i] |= weight(depth + at % 2 * 8 + at / 4, column + at / 2 % 2 * 8) << 4 * at;
    }
    for (int i = 0; i < k / kGroup * n; i++)
        scales[i] = __float2half(scale(i / n, i % n / 64 * 64 + i % 8 * 8 + i / 8 % 8));
    product<<<n / kColumns, 256>>>(a, packed, scales, c, n, k);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < kRows * n; i++) {
        float sum = 0;
        for (int d = 0; d < k; d++) sum += inputs[i / n * k + d] * weights[i % n * k + d];
        right &= __half2float(c[i]) == __half2float(__float2half(sum));
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
