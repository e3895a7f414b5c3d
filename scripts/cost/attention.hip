// The attention of attention.cu, written for gfx942: each of four wavefronts has 32 queries. Both products are
// transposed, so that the first's sums lie as the second's operand must, and a lane has one query in each tile.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cmath>
#include <cstdint>
#include <cstdio>

constexpr int kHead = 64, kQueries = 128, kKeys = 64, kPitch = kHead + 16;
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

// `scale` includes log2(e). Asking for two waves a SIMD keeps the sums in ordinary registers.
__global__ void __launch_bounds__(256, 2)
    attend(const __half* __restrict__ q, const __half* __restrict__ k, const __half* __restrict__ v,
           __half* __restrict__ out, int length, float scale) {
    __shared__ __align__(16) __half keys[kKeys][kPitch];
    // Four keys of two columns in each 16 bytes: columns 0 and 1 of every four, then 2 and 3.
    __shared__ Words values[kKeys / 4][2][kHead / 4];
    const unsigned thread = threadIdx.x, line = thread % 16, quad = thread % 64 / 16;
    const unsigned row = blockIdx.x * kQueries + thread / 64 * 32 + line;
    Operands query[2][2];
    for (int i = 0; i < 2; i++)
        for (int d = 0; d < 2; d++)
            query[i][d] =
                __builtin_bit_cast(Operands, *(const Words*)&q[row * kHead + 8 * quad + 16 * i * kHead + 32 * d]);
    k += thread * 8;
    v += thread / 16 * 4 * kHead + line * 4;
    Words next_keys[2];
    Pair next_values[4];
    const auto fetch = [&] {
        for (int i = 0; i < 2; i++) next_keys[i] = *(const Words*)&k[32 * i * kHead];
        for (int i = 0; i < 4; i++) next_values[i] = *(const Pair*)&v[i * kHead];
        k += kKeys * kHead, v += kKeys * kHead;
    };
    fetch();
    Sums sums[2][4] = {}, totals[2] = {};
    float most[2] = {-INFINITY, -INFINITY};
    __builtin_assume(length > 0);
    for (int first = 0; first < length; first += kKeys) {
        for (int i = 0; i < 2; i++) {
            *(Words*)&keys[thread / 8 + 32 * i][thread % 8 * 8] = next_keys[i];
            values[thread / 16][i][line] = two_columns(next_values, i);
        }
        __syncthreads();
        if (first + kKeys < length) fetch();
        Sums scores[2][4] = {};
#pragma unroll
        for (int d = 0; d < 2; d++)
#pragma unroll
            for (int j = 0; j < 4; j++) {
                const auto key = __builtin_bit_cast(Operands, *(Words*)&keys[16 * j + line][32 * d + 8 * quad]);
                for (int part = 0; part < 2; part++)
                    for (int i = 0; i < 2; i++) multiply(scores[i][j], key.part[part], query[i][d].part[part]);
            }
        Halves weights[2][4];
#pragma unroll
        for (int i = 0; i < 2; i++) {
            float peak = most[i];
            for (int j = 0; j < 4; j++)
                for (int r = 0; r < 4; r++) peak = fmaxf(peak, scores[i][j][r]);
            peak = fmaxf(peak, __shfl_xor(peak, 16));
            peak = fmaxf(peak, __shfl_xor(peak, 32));
            // v_exp_f32 alone flushes tiny results, which a half cannot hold either.
            const float shrink = __builtin_amdgcn_exp2f((most[i] - peak) * scale), offset = peak * scale;
            most[i] = peak;
            totals[i] *= shrink;
#pragma unroll
            for (int j = 0; j < 4; j++) {
                Sums powers = scores[i][j] * scale - offset;
                for (int r = 0; r < 4; r++) powers[r] = __builtin_amdgcn_exp2f(powers[r]);
                totals[i] += powers;
                weights[i][j] = __builtin_convertvector(powers, Halves);
                sums[i][j] *= shrink;
            }
        }
#pragma unroll
        for (int j = 0; j < 4; j++)
#pragma unroll
            for (int word = 0; word < 2; word++) {
                const auto value = __builtin_bit_cast(Operands, values[4 * j + quad][word][line]);
                for (int part = 0; part < 2; part++)
                    for (int i = 0; i < 2; i++) multiply(sums[i][2 * word + part], value.part[part], weights[i][j]);
            }
        __syncthreads();
    }
    out += row * kHead + 16 * quad;
#pragma unroll
    for (int i = 0; i < 2; i++) {
        float total = totals[i][0] + totals[i][1] + totals[i][2] + totals[i][3];
        total += __shfl_xor(total, 16);
        total += __shfl_xor(total, 32);
        const float share = 1.0f / total;
#pragma unroll
        for (int r = 0; r < 4; r++) {
            const Sums columns = {sums[i][0][r], sums[i][1][r], sums[i][2][r], sums[i][3][r]};
            *(Halves*)&out[16 * i * kHead + 4 * r] = __builtin_convertvector(columns * share, Halves);
        }
    }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int queries = 128, length = 512;
    __half *q, *k, *v, *out;
    hipMallocManaged(&q, queries * kHead * sizeof *q);
    hipMallocManaged(&k, length * kHead * sizeof *k);
    hipMallocManaged(&v, length * kHead * sizeof *v);
    hipMallocManaged(&out, queries * kHead * sizeof *out);
    const auto input = [](int which, int i) { return (int(noise(3 * i + which) % 65) - 32) / 16.0f; };
    for (int i = 0; i < queries * kHead; i++) q[i] = __float2half(input(0, i));
    for (int i = 0; i < length * kHead; i++) k[i] = __float2half(input(1, i)), v[i] = __float2half(input(2, i));
    attend<<<queries / kQueries, 256>>>(q, k, v, out, length, 1.44269504f / 8);
    bool right = hipDeviceSynchronize() == hipSuccess;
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
