// The softmax of softmax.cu, written for gfx942: 16 lanes hold a row, so that DPP alone reduces it.
#include <hip/hip_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int kColumns = 512, kPieces = kColumns / 4 / 16;
constexpr int kRotateRow = 0x120;
using Four = float __attribute__((ext_vector_type(4)));

// The value of the lane that `Control` names, or 0 where there is none.
template <int Control, typename Value>
__device__ inline Value dpp(Value value) {
    return __builtin_bit_cast(Value,
                              __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, value), Control, 15, 15, true));
}

template <typename Operator>
__device__ inline float reduce_row(float value, Operator combine) {
    value = combine(value, dpp<kRotateRow + 8>(value));
    value = combine(value, dpp<kRotateRow + 4>(value));
    value = combine(value, dpp<kRotateRow + 2>(value));
    return combine(value, dpp<kRotateRow + 1>(value));
}

__global__ void __launch_bounds__(256) softmax(const float* __restrict__ in, float* __restrict__ out, int rows) {
    const unsigned row = blockIdx.x * 16 + threadIdx.x / 16, first = row * (kColumns / 4) + threadIdx.x % 16;
    if (row >= rows) return;
    Four x[kPieces], totals;
    for (int i = 0; i < kPieces; i++) x[i] = ((const Four*)in + first)[16 * i];
    float peak = -INFINITY;
    for (int i = 0; i < kPieces; i++)
        for (int j = 0; j < 4; j++) peak = fmaxf(peak, x[i][j]);
    peak = reduce_row(peak, [](float a, float b) { return fmaxf(a, b); });
    for (int i = 0; i < kPieces; i++) {
        x[i] = (x[i] - peak) * 1.44269504f;
        for (int j = 0; j < 4; j++) x[i][j] = __builtin_amdgcn_exp2f(x[i][j]);
        totals = i == 0 ? x[i] : totals + x[i];
    }
    const float total = reduce_row(totals.x + totals.y + totals.z + totals.w, [](float a, float b) { return a + b; });
    const float share = __builtin_amdgcn_rcpf(total);
    for (int i = 0; i < kPieces; i++) ((Four*)out + first)[16 * i] = x[i] * share;
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 64;
    float *in, *out;
    hipMallocManaged(&in, rows * kColumns * sizeof *in);
    hipMallocManaged(&out, rows * kColumns * sizeof *out);
    for (int i = 0; i < rows * kColumns; i++) in[i] = noise(i) % 1000 / 100.0f + 10 * (i / kColumns);
    softmax<<<rows / 16, 256>>>(in, out, rows);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int first = 0; first < rows * kColumns; first += kColumns) {
        double total = 0;
        for (int i = first; i < first + kColumns; i++) total += std::exp(double(in[i]));
        for (int i = first; i < first + kColumns; i++)
            right &= std::fabs(out[i] * total / std::exp(double(in[i])) - 1) < 1e-5;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
