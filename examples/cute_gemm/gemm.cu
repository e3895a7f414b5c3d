// C = A * B^T with CuTe's atoms for sm_80: asynchronous copies, `ldmatrix` and `mma.sync`. It checks itself on the CPU.
#include <cstdio>
#include <cute/tensor.hpp>

using namespace cute;

constexpr int kTile = 32, kThreads = 128;
constexpr int kRows = 64, kColumns = 96, kDepth = 128;

using Square = Shape<Int<kTile>, Int<kTile>>;
using SharedLayout = decltype(composition(Swizzle<2, 3, 3>{}, Layout<Square, Stride<Int<kTile>, _1>>{}));
using Loader = decltype(make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
                                        Layout<Shape<_32, _4>, Stride<_4, _1>>{}, Layout<Shape<_1, _8>>{}));
using Mma = TiledMMA<MMA_Atom<SM80_16x8x16_F32F16F16F32_TN>, Layout<Shape<_2, _2, _1>>, Tile<_32, _32, _16>>;
using MatrixLoad = Copy_Atom<SM75_U32x4_LDSM_N, half_t>;

template <typename Element>
__device__ auto row_major(Element* first, int rows, int columns) {
    return make_tensor(make_gmem_ptr(first), make_shape(rows, columns), make_stride(columns, _1{}));
}

__global__ __launch_bounds__(kThreads) void multiply(const half_t* a, const half_t* b, float* c) {
    __shared__ __align__(16) half_t a_tile[cosize_v<SharedLayout>], b_tile[cosize_v<SharedLayout>];
    Tensor shared_a = make_tensor(make_smem_ptr(a_tile), SharedLayout{});
    Tensor shared_b = make_tensor(make_smem_ptr(b_tile), SharedLayout{});
    Tensor own_a = local_tile(row_major(a, kRows, kDepth), Square{}, make_coord(blockIdx.x, _));
    Tensor own_b = local_tile(row_major(b, kColumns, kDepth), Square{}, make_coord(blockIdx.y, _));
    Tensor own_c = local_tile(row_major(c, kRows, kColumns), Square{}, make_coord(blockIdx.x, blockIdx.y));

    const auto loader = Loader{}.get_slice(threadIdx.x);
    const auto product = Mma{}.get_slice(threadIdx.x);
    const auto reader_a = make_tiled_copy_A(MatrixLoad{}, Mma{}).get_slice(threadIdx.x);
    const auto reader_b = make_tiled_copy_B(MatrixLoad{}, Mma{}).get_slice(threadIdx.x);
    Tensor held_a = product.partition_fragment_A(shared_a);
    Tensor held_b = product.partition_fragment_B(shared_b);
    Tensor sums = product.partition_fragment_C(own_c);
    clear(sums);

    for (int step = 0; step < kDepth / kTile; ++step) {
        copy(Loader{}, loader.partition_S(own_a(_, _, step)), loader.partition_D(shared_a));
        copy(Loader{}, loader.partition_S(own_b(_, _, step)), loader.partition_D(shared_b));
        cp_async_fence();
        cp_async_wait<0>();
        __syncthreads();
        copy(MatrixLoad{}, reader_a.partition_S(shared_a), reader_a.retile_D(held_a));
        copy(MatrixLoad{}, reader_b.partition_S(shared_b), reader_b.retile_D(held_b));
        gemm(Mma{}, held_a, held_b, sums);
        __syncthreads();
    }
    copy(sums, product.partition_C(own_c));
}

// Small whole numbers, so that every sum is exact.
half_t* filled(int count, int step) {
    half_t* values;
    cudaMallocManaged(&values, count * sizeof(half_t));
    for (int at = 0; at < count; ++at) values[at] = half_t(float(at * step % 13 - 6));
    return values;
}

int main() {
    const half_t *a = filled(kRows * kDepth, 5), *b = filled(kColumns * kDepth, 7);
    float* c;
    cudaMallocManaged(&c, kRows * kColumns * sizeof(float));
    multiply<<<dim3(kRows / kTile, kColumns / kTile), kThreads>>>(a, b, c);
    if (cudaDeviceSynchronize() != cudaSuccess) return 2;

    int wrong = 0;
    for (int at = 0; at < kRows * kColumns; ++at) {
        float sum = 0;
        for (int k = 0; k < kDepth; ++k)
            sum += float(a[at / kColumns * kDepth + k]) * float(b[at % kColumns * kDepth + k]);
        wrong += sum != c[at];
    }
    std::printf("%d of %d results are wrong\n", wrong, kRows * kColumns);
    return wrong != 0;
}
