// The product of ldmatrix.cu with both inputs row-major, so that the second goes through ldmatrix.trans.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>

constexpr int kTile = 128, kStep = 32, kStages = 3;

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

__device__ inline void load_transposed(uint32_t (&r)[4], const __half* row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
                 : "r"(shared_address(row)));
}

__device__ inline void copy_async(__half* to, const __half* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;"); }

template <int Pending>
__device__ inline void wait_for_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(Pending));
}

// Where the 16 bytes `chunk` of a row lie in a tile. The swizzle spreads eight rows over all banks.
__device__ inline int swizzled(int row, int chunk) { return row * kStep + (chunk ^ (row / 2 % 4)) * 8; }
__device__ inline int swizzled_wide(int row, int chunk) { return row * kTile + (chunk ^ (row % 8)) * 8; }

__global__ void __launch_bounds__(256)
    product(const __half* __restrict__ a, const __half* __restrict__ b, float* __restrict__ c, int n, int k) {
    __shared__ __align__(128) __half left[kStages][kTile * kStep], right[kStages][kTile * kStep];
    const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;
    const int top = warp / 4 * 64, edge = warp % 4 * 32, steps = k / kStep;
    a += blockIdx.y * kTile * k;
    b += blockIdx.x * kTile;
    const auto fetch = [&](int step) {
        const int stage = step % kStages;
#pragma unroll
        for (int i = 0; i < 2; i++) {
            const int piece = thread + 256 * i, row = piece / 4, chunk = piece % 4;
            copy_async(&left[stage][swizzled(row, chunk)], &a[row * k + step * kStep + chunk * 8]);
            copy_async(&right[stage][swizzled_wide(piece / 16, piece % 16)],
                       &b[(step * kStep + piece / 16) * n + piece % 16 * 8]);
        }
    };
#pragma unroll
    for (int step = 0; step < kStages - 1; step++) {
        fetch(step);
        commit_copies();
    }
    float sums[4][4][4] = {};
    for (int step = 0; step < steps; step++) {
        wait_for_copies<kStages - 2>();
        __syncthreads();
        if (step + kStages - 1 < steps) fetch(step + kStages - 1);
        commit_copies();
        const int stage = step % kStages;
#pragma unroll
        for (int slice = 0; slice < kStep / 16; slice++) {
            uint32_t rows[4][4], columns[2][4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                load_matrices(rows[i], &left[stage][swizzled(top + 16 * i + lane % 16, 2 * slice + lane / 16)]);
#pragma unroll
            for (int j = 0; j < 2; j++)
                load_transposed(columns[j],
                                &right[stage][swizzled_wide(16 * slice + lane % 16, edge / 8 + 2 * j + lane / 16)]);
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++)
                    multiply(sums[i][j], rows[i], columns[j / 2][j % 2 * 2], columns[j / 2][j % 2 * 2 + 1]);
        }
    }
    c += (blockIdx.y * kTile + top + lane / 4) * n + blockIdx.x * kTile + edge + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 4; j++) {
            *(float2*)&c[16 * i * n + 8 * j] = make_float2(sums[i][j][0], sums[i][j][1]);
            *(float2*)&c[(16 * i + 8) * n + 8 * j] = make_float2(sums[i][j][2], sums[i][j][3]);
        }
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
        for (int d = 0; d < k; d++) sum += first[i / n * k + d] * second[d * n + i % n];
        right &= c[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
