// All that tells threads apart keeps CUDA's meaning in a kernel with tensor cores, in every shape of block.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdint>

#include "expect.h"

namespace cg = cooperative_groups;
using namespace nvcuda;

constexpr unsigned all = 0xffffffff;
constexpr uint4 plain_vector = {0};

__device__ __noinline__ unsigned rank_apart() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ __noinline__ unsigned neighbour_apart(unsigned value) { return __shfl_down_sync(all, value, 1); }

__device__ __forceinline__ void check_lanes(unsigned rank) {
    const unsigned lane = rank % 32, first = rank - lane;
    unsigned lane_id, below;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane_id));
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    EXPECT(lane_id == lane && below == (1u << lane) - 1);
    EXPECT(rank_apart() == rank && cg::this_thread_block().thread_rank() == rank);
    EXPECT(neighbour_apart(rank) == rank + (lane < 31));
#pragma unroll
    for (unsigned distance = 1; distance < 32; ++distance) {
        EXPECT(__shfl_xor_sync(all, rank, distance) == (rank ^ distance));
        EXPECT(__shfl_up_sync(all, rank, distance) == (lane < distance ? rank : rank - distance));
        EXPECT(__shfl_sync(all, rank, distance) == first + distance);
    }
    EXPECT(__shfl_down_sync(all, rank, 2, 8) == (lane % 8 < 6 ? rank + 2 : rank));
    EXPECT(__ballot_sync(all, (0x9e3779b9u * (first + 1)) >> lane & 1) == 0x9e3779b9u * (first + 1));
    EXPECT(__match_any_sync(all, lane / 8) == 0xffu << lane / 8 * 8);
    EXPECT(__reduce_add_sync(all, rank) == 32 * first + 496);
    EXPECT(cg::tiled_partition<4>(cg::this_thread_block()).shfl(rank, 1) == rank / 4 * 4 + 1);
}

__device__ inline void multiply(float (&c)[4], uint32_t a0, uint32_t a1, uint32_t b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a0), "r"(a1), "r"(b));
}

__device__ inline void load_two(uint32_t (&r)[2], const __half* row) {
    const uint32_t address = __cvta_generic_to_shared(row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "r"(address));
}

#define LOAD_TRANSPOSED(r, address) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1+16];" : "=r"(r) : "r"(address))

__host__ __device__ constexpr int entry(int row, int column) { return (row * 7 + column * 3) % 11 - 5; }

__device__ void check_sums(const float (&sums)[4], int rank, int turns) {
    for (int at = 0; at < 4; ++at) {
        int wanted = 0;
        for (int k = 0; k < 8; ++k)
            wanted += entry(rank / 32 * 16 + rank % 32 / 4 + at / 2 * 8, k) * entry(k, 8 + rank % 4 * 2 + at % 2);
        EXPECT(sums[at] == turns * wanted + at);
    }
}

__device__ void fill(__half (&tile)[96][24]) {
    for (int at = rank_apart(); at < 96 * 24; at += blockDim.x * blockDim.y * blockDim.z)
        tile[at / 24][at % 24] = __int2half_rn(entry(at / 24, at % 24));
    __syncthreads();
}

// Each warp multiplies 16 rows of the tile by a square of its first rows, `turns` times.
__global__ void in_step(int turns) {
    __shared__ __align__(16) __half tile[96][24];
    const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int warp = rank / 32, lane = rank % 32;
    fill(tile);
    float sums[4] = {0, 1, 2, 3};
    for (int turn = 0; turn < turns; ++turn) {
        uint32_t rows[2], column;
        load_two(rows, &tile[16 * warp + lane % 16][0]);
        const uint32_t address = __cvta_generic_to_shared(tile[lane % 8]);
        LOAD_TRANSPOSED(column, address);
        multiply(sums, rows[0], rows[1], column);
    }
    check_sums(sums, rank, turns);
    check_lanes(rank);
}

__global__ void apart(int turns) {
    __shared__ __align__(16) __half tile[96][24];
    const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    fill(tile);
    float sums[4] = {0, 1, 2, 3};
    for (int turn = 0; turn < turns + rank / 32; ++turn) {
        uint32_t rows[2], column;
        load_two(rows, &tile[rank / 32 * 16 + rank % 16][0]);
        const uint32_t address = __cvta_generic_to_shared(tile[rank % 8]);
        LOAD_TRANSPOSED(column, address);
        multiply(sums, rows[0], rows[1], column);
    }
    check_sums(sums, rank, turns + rank / 32);
    check_lanes(rank);
}

template <int size>
__device__ void fill_with(wmma::fragment<wmma::accumulator, size, size, size, float>& sums, float value) {
    wmma::fill_fragment(sums, value);
}

__global__ void fragments(int turns, float scale) {
    __shared__ __align__(32) __half tile[96][24];
    __shared__ __align__(32) float results[96][16];
    const int warp = threadIdx.x / 32;
    fill(tile);
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> rows;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::row_major> columns;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    fill_with(sums, warp);
    wmma::load_matrix_sync(rows, tile[16 * warp], 24);
    wmma::load_matrix_sync(columns, tile[0], 24);
    for (int turn = 0; turn < turns; ++turn) wmma::mma_sync(sums, rows, columns, sums);
    for (int at = 0; at < sums.num_elements; ++at) sums.x[at] *= scale + warp;
    wmma::store_matrix_sync(results[16 * warp], sums, 16, wmma::mem_row_major);
    for (int at = threadIdx.x % 32; at < 256; at += 32) {
        int wanted = 0;
        for (int k = 0; k < 16; ++k) wanted += entry(16 * warp + at / 16, k) * entry(k, at % 16);
        EXPECT(results[16 * warp + at / 16][at % 16] == (turns * wanted + warp) * (scale + warp));
    }
}

__global__ void lone() {
    __shared__ __align__(16) __half tile[96][24];
    const int rank = threadIdx.y * blockDim.x + threadIdx.x;
    fill(tile);
    float sums[4] = {0, 1, 2, 3};
    uint32_t rows[2], column;
    load_two(rows, &tile[rank / 32 * 16 + rank % 16][0]);
    const uint32_t address = __cvta_generic_to_shared(tile[rank % 8]);
    LOAD_TRANSPOSED(column, address);
    multiply(sums, rows[0], rows[1], column);
    check_sums(sums, rank, 1);
    check_lanes(rank);
}

__global__ void beside() { check_lanes(threadIdx.y * blockDim.x + threadIdx.x); }

int main() {
    in_step<<<2, 128>>>(3);
    in_step<<<1, dim3(32, 6)>>>(2);
    in_step<<<1, dim3(8, 4, 2)>>>(0);
    for (const dim3 block : {dim3(192), dim3(96), dim3(64, 2), dim3(12, 8, 2), dim3(16, 2)}) apart<<<1, block>>>(2);
    fragments<<<1, 192>>>(3, 0.5f);
    lone<<<2, 32>>>();
    lone<<<1, dim3(12, 8)>>>();
    beside<<<1, dim3(16, 8)>>>();
    return finish();
}
