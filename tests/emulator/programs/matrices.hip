// Matrix instructions against the host's products. The places of elements are those of AMD's calculator.
#include "expect.h"

template <class Element, int count>
using Vector = Element __attribute__((ext_vector_type(count)));

struct Place {
    int lane, index;
};

static int left(int block, int row, int k) { return (3 * row + 5 * k + block) % 7 - 3; }
static int right(int block, int k, int column) { return (2 * column + k * k + block) % 5 - 2; }

template <class Source, class Other, class Sums, class Multiply>
__global__ void apply(const Source* a, const Other* b, Sums* sums, Multiply multiply) {
    sums[threadIdx.x] = multiply(a[threadIdx.x], b[threadIdx.x], sums[threadIdx.x]);
}

template <class Source, class Sums, class Other = Source, class Multiply, class SourcePlace, class SumPlace>
void check(int size, int depth, int blocks, Multiply multiply, SourcePlace sourcePlace, SumPlace sumPlace) {
    struct Registers {
        Source a[64];
        Other b[64];
        Sums sums[64];
    }* all;
    OK(hipMallocManaged(&all, sizeof *all));
    for (Sums& each : all->sums) each = 1;
    for (int at = 0; at < blocks * size * depth; ++at) {
        const int block = at / size / depth, line = at / depth % size, k = at % depth;
        const Place place = sourcePlace(block, line, k);
        all->a[place.lane][place.index] = left(block, line, k);
        all->b[place.lane][place.index] = right(block, k, line);
    }
    apply<<<1, 64>>>(all->a, all->b, all->sums, multiply);
    OK(hipDeviceSynchronize());
    for (int at = 0; at < blocks * size * size; ++at) {
        const int block = at / size / size, row = at / size % size, column = at % size;
        int wanted = 1;
        for (int k = 0; k < depth; ++k) wanted += left(block, row, k) * right(block, k, column);
        const Place place = sumPlace(block, row, column);
        EXPECT(all->sums[place.lane][place.index] == wanted, true);
    }
}

#define MFMA(name, ...) [](auto a, auto b, auto c) { return __builtin_amdgcn_mfma_##name(__VA_ARGS__, c, 0, 0, 0); }
#define PLACE(...) [](int block, int i, int j) { return Place{__VA_ARGS__}; }

using Halves = Vector<_Float16, 4>;

CASE(halvesInOneBlock) {
    check<Halves, Vector<float, 4>>(16, 16, 1, MFMA(f32_16x16x16f16, a, b), PLACE(j / 4 * 16 + i, j % 4),
                                    PLACE(i / 4 * 16 + j, i % 4));
    check<Halves, Vector<float, 16>>(32, 8, 1, MFMA(f32_32x32x8f16, a, b), PLACE(j / 4 * 32 + i, j % 4),
                                     PLACE(i / 4 * 32 % 64 + j, i / 8 * 4 + i % 4));
}

CASE(halvesInSeveralBlocks) {
    check<Halves, Vector<float, 32>>(32, 4, 2, MFMA(f32_32x32x4f16, a, b), PLACE(32 * block + i, j),
                                     PLACE(i / 4 * 32 % 64 + j, 16 * block + i / 8 * 4 + i % 4));
    check<Halves, Vector<float, 16>>(16, 4, 4, MFMA(f32_16x16x4f16, a, b), PLACE(16 * block + i, j),
                                     PLACE(i / 4 * 16 + j, 4 * block + i % 4));
    check<Halves, Vector<float, 4>>(4, 4, 16, MFMA(f32_4x4x4f16, a, b), PLACE(4 * block + i, j),
                                    PLACE(4 * block + j, i));
}

CASE(otherTypes) {
    check<Vector<double, 1>, Vector<double, 4>>(16, 4, 1, MFMA(f64_16x16x4f64, a[0], b[0]), PLACE(16 * j + i, 0),
                                                PLACE(i % 4 * 16 + j, i / 4));
    check<Vector<float, 1>, Vector<float, 4>>(16, 4, 1, MFMA(f32_16x16x4f32, a[0], b[0]), PLACE(16 * j + i, 0),
                                              PLACE(i / 4 * 16 + j, i % 4));
    check<Vector<signed char, 8>, Vector<int, 4>>(
        16, 32, 1, MFMA(i32_16x16x32_i8, __builtin_bit_cast(long, a), __builtin_bit_cast(long, b)),
        PLACE(j / 8 * 16 + i, j % 8), PLACE(i / 4 * 16 + j, i % 4));
}

// A whole number from -3 to 3, in a format that the host lacks.
template <class Bits, int fractionBits, int bias>
struct Encoded {
    void operator=(int value) {
        const int size = std::abs(value), magnitude = (bias + size / 2) << fractionBits | (size == 3)
                                                                                              << (fractionBits - 1);
        bits = value ? magnitude | (value < 0) << (8 * sizeof(Bits) - 1) : 0;
    }

    Bits bits;
};

template <class Element>
struct Packed {
    Element& operator[](int index) { return elements[index]; }
    __device__ long whole() const { return __builtin_bit_cast(long, elements); }

    Element elements[8 / sizeof(Element)];
};

using Fp8 = Packed<Encoded<unsigned char, 3, 8>>;
using Bf8 = Packed<Encoded<unsigned char, 2, 16>>;

template <class Left, class Right, class Narrow, class Wide>
void checkSmallFloats(Narrow narrow, Wide wide) {
    check<Left, Vector<float, 4>, Right>(16, 32, 1, narrow, PLACE(j / 8 * 16 + i, j % 8), PLACE(i / 4 * 16 + j, i % 4));
    check<Left, Vector<float, 16>, Right>(32, 16, 1, wide, PLACE(j / 8 * 32 + i, j % 8),
                                          PLACE(i / 4 * 32 % 64 + j, i / 8 * 4 + i % 4));
}

#define BOTH_SIZES(types) \
    MFMA(f32_16x16x32_##types, a.whole(), b.whole()), MFMA(f32_32x32x16_##types, a.whole(), b.whole())

CASE(smallFloats) {
    checkSmallFloats<Fp8, Fp8>(BOTH_SIZES(fp8_fp8));
    checkSmallFloats<Fp8, Bf8>(BOTH_SIZES(fp8_bf8));
    checkSmallFloats<Bf8, Fp8>(BOTH_SIZES(bf8_fp8));
    checkSmallFloats<Bf8, Bf8>(BOTH_SIZES(bf8_bf8));
}

CASE(shortenedFloats) {
    using Shorts = Vector<short, 4>;
    check<Packed<Encoded<unsigned short, 7, 127>>, Vector<float, 4>>(
        16, 16, 1, MFMA(f32_16x16x16bf16_1k, __builtin_bit_cast(Shorts, a), __builtin_bit_cast(Shorts, b)),
        PLACE(j / 4 * 16 + i, j % 4), PLACE(i / 4 * 16 + j, i % 4));
    // What lies below xf32's ten bits of fraction is dropped.
    check<Vector<float, 2>, Vector<float, 4>>(16, 8, 1, MFMA(f32_16x16x8_xf32, a * 1.0003f, b * 1.0003f),
                                              PLACE(j / 2 * 16 + i, j % 2), PLACE(i / 4 * 16 + j, i % 4));
}

CASE(negatedDoubles) {
    auto checkNegated = [](auto multiply) {
        check<Vector<double, 1>, Vector<double, 4>>(16, 4, 1, multiply, PLACE(16 * j + i, 0),
                                                    PLACE(i % 4 * 16 + j, i / 4));
    };
    checkNegated([](auto a, auto b, auto c) { return __builtin_amdgcn_mfma_f64_16x16x4f64(-a[0], b[0], -c, 0, 0, 5); });
    checkNegated([](auto a, auto b, auto c) { return __builtin_amdgcn_mfma_f64_16x16x4f64(a[0], -b[0], c, 0, 0, 2); });
}

CASE(floatsInSeveralBlocks) {
    check<Vector<float, 1>, Vector<float, 32>>(32, 1, 2, MFMA(f32_32x32x1f32, a[0], b[0]), PLACE(32 * block + i, 0),
                                               PLACE(i / 4 * 32 % 64 + j, 16 * block + i / 8 * 4 + i % 4));
    auto fourByFour = [](auto a, auto b, auto c) {
        return __builtin_amdgcn_mfma_f64_4x4x4f64(a[0], b[0], c[0], 0, 0, 0);
    };
    check<Vector<double, 1>, Vector<double, 1>>(4, 4, 4, fourByFour, PLACE(16 * j + 4 * block + i, 0),
                                                PLACE(16 * i + 4 * block + j, 0));
}

// Every block takes A from block 1, and B from the lanes of block 3. The sums start as a constant.
__global__ void broadcast(Vector<float, 16>* sums) {
    sums[threadIdx.x] =
        __builtin_amdgcn_mfma_f32_16x16x1f32(threadIdx.x, 100 + threadIdx.x, Vector<float, 16>(2), 2, 1, 7);
}

CASE(broadcastSources) {
    Vector<float, 16>* sums;
    OK(hipMallocManaged(&sums, 64 * sizeof *sums));
    broadcast<<<1, 64>>>(sums);
    OK(hipDeviceSynchronize());
    for (int lane = 0; lane < 64; ++lane)
        for (int index = 0; index < 16; ++index)
            EXPECT(sums[lane][index], 2 + (16 + lane / 16 * 4 + index % 4) * (100 + 48 + lane % 16));
}
