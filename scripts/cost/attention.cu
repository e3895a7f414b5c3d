// Attention's forward pass in the manner of FlashAttention-2: each of eight warps has 16 queries, the softmax is
// updated for each 64 keys, and the weights stay in registers.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdint>
#include <cstdio>

constexpr int kHead = 64, kQueries = 128, kKeys = 64, kPitch = kHead + 8;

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

template <int Rows>
__device__ inline void fetch(__half (&tile)[Rows][kPitch], const __half* from) {
#pragma unroll
    for (int i = 0; i < Rows / 32; i++) {
        const int row = threadIdx.x / 8 + 32 * i, at = threadIdx.x % 8 * 8;
        copy_async(&tile[row][at], &from[row * kHead + at]);
    }
    commit_copies();
}

__device__ inline uint32_t pack(float low, float high) {
    const __half2 halves = __floats2half2_rn(low, high);
    return *reinterpret_cast<const uint32_t*>(&halves);
}

// `scale` includes log2(e).
__global__ void __launch_bounds__(256)
    attend(const __half* __restrict__ q, const __half* __restrict__ k, const __half* __restrict__ v,
           __half* __restrict__ out, int length, float scale) {
    __shared__ __align__(16) __half queries[kQueries][kPitch], keys[kKeys][kPitch], values[kKeys][kPitch];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    fetch(queries, q + blockIdx.x * kQueries * kHead);
    fetch(keys, k);
    wait_for_copies<1>();
    __syncthreads();
    uint32_t query[4][4];
#pragma unroll
    for (int d = 0; d < 4; d++) load_matrices(query[d], &queries[16 * warp + lane % 16][16 * d + lane / 16 * 8]);
    float sums[8][4] = {}, most[2] = {-INFINITY, -INFINITY}, total[2] = {};
    for (int first = 0; first < length; first += kKeys) {
        wait_for_copies<0>();
        __syncthreads();
        fetch(values, v + first * kHead);
        float scores[8][4] = {};
#pragma unroll
        for (int d = 0; d < 4; d++)
#pragma unroll
            for (int j = 0; j < 4; j++) {
                uint32_t key[4];
                load_matrices(key, &keys[16 * j + lane / 16 * 8 + lane % 8][16 * d + lane / 8 % 2 * 8]);
                multiply(scores[2 * j], query[d], key[0], key[1]);
                multiply(scores[2 * j + 1], query[d], key[2], key[3]);
            }
        wait_for_copies<0>();
        __syncthreads();
        if (first + kKeys < length) fetch(keys, k + (first + kKeys) * kHead);
#pragma unroll
        for (int row = 0; row < 2; row++) {
            float peak = most[row];
#pragma unroll
            for (int j = 0; j < 8; j++) peak = fmaxf(peak, fmaxf(scores[j][2 * row], scores[j][2 * row + 1]));
            peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, 1));
            peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, 2));
            const float shrink = exp2f((most[row] - peak) * scale), offset = peak * scale;
            most[row] = peak;
            total[row] *= shrink;
#pragma unroll
            for (int j = 0; j < 8; j++)
#pragma unroll
                for (int r = 2 * row; r < 2 * row + 2; r++) {
                    scores[j][r] = exp2f(scores[j][r] * scale - offset);
                    total[row] += scores[j][r];
                    sums[j][r] *= shrink;
                }
        }
#pragma unroll
        for (int j = 0; j < 4; j++) {
            const float *low = scores[2 * j], *high = scores[2 * j + 1];
            const uint32_t weights[4] = {pack(low[0], low[1]), pack(low[2], low[3]), pack(high[0], high[1]),
                                         pack(high[2], high[3])};
#pragma unroll
            for (int d = 0; d < 4; d++) {
                uint32_t value[4];
                load_transposed(value, &values[16 * j + lane % 16][16 * d + lane / 16 * 8]);
                multiply(sums[2 * d], weights, value[0], value[1]);
                multiply(sums[2 * d + 1], weights, value[2], value[3]);
            }
        }
    }
    out += (blockIdx.x * kQueries + 16 * warp + lane / 4) * kHead + lane % 4 * 2;
#pragma unroll
    for (int row = 0; row < 2; row++) {
        total[row] += __shfl_xor_sync(0xffffffff, total[row], 1);
        total[row] += __shfl_xor_sync(0xffffffff, total[row], 2);
        const float share = 1.0f / total[row];
#pragma unroll
        for (int d = 0; d < 8; d++)
            *(uint32_t*)&out[8 * row * kHead + 8 * d] = pack(sums[d][2 * row] * share, sums[d][2 * row + 1] * share);
    }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int queries = 128, length = 512;
    __half *q, *k, *v, *out;
    cudaMallocManaged(&q, queries * kHead * sizeof *q);
    cudaMallocManaged(&k, length * kHead * sizeof *k);
    cudaMallocManaged(&v, length * kHead * sizeof *v);
    cudaMallocManaged(&out, queries * kHead * sizeof *out);
    const auto input = [](int which, int i) { return (int(noise(3 * i + which) % 65) - 32) / 16.0f; };
    for (int i = 0; i < queries * kHead; i++) q[i] = __float2half(input(0, i));
    for (int i = 0; i < length * kHead; i++) k[i] = __float2half(input(1, i)), v[i] = __float2half(input(2, i));
    attend<<<queries / kQueries, 256>>>(q, k, v, out, length, 1.44269504f / 8);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int row = 0; row < queries; row++) {
        double total = 0, sums[kHead] = {};
        for (int key = 0; key < length; key++) {
            double score = 0;
            for (int d = 0; d < kHead; d++) score += input(0, row * kHead + d) * input(1, key * kHead + d);
            const double weight = std::exp(score / 8);
            total += weight;
            for (int d = 0; d < kHead; d++) sums[d] += weight * input(2, key * kHead + d);
        }
        for (int d = 0; d < kHead; d++) right &= std::fabs(__half2float(out[row * kHead + d]) - sums[d] / total) < 1e-3;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
