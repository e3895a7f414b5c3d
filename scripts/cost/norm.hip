// The layer norm of norm.cu, written for gfx942: DPP sums a wavefront, and one read of LDS gives the four sums.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <cmath>
#include <cstdio>

constexpr int kColumns = 2048;
constexpr int kShiftRow = 0x110, kFromLane15 = 0x142, kFromLane31 = 0x143;
using Four = float __attribute__((ext_vector_type(4)));
using Eight = float __attribute__((ext_vector_type(8)));
using Halves = _Float16 __attribute__((ext_vector_type(8)));

// The value of the lane that `Control` names, or 0 where there is none.
template <int Control, typename Value>
__device__ inline Value dpp(Value value) {
    return __builtin_bit_cast(Value,
                              __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, value), Control, 15, 15, true));
}

__device__ inline float block_sum(Eight values, Four& partial) {
    const Four four = values.lo + values.hi;
    const auto two = four.lo + four.hi;
    float value = two.x + two.y;
    value += dpp<kShiftRow + 1>(value);
    value += dpp<kShiftRow + 2>(value);
    value += dpp<kShiftRow + 4>(value);
    value += dpp<kShiftRow + 8>(value);
    value += dpp<kFromLane15>(value);
    value += dpp<kFromLane31>(value);
    if (threadIdx.x % 64 == 63) ((float*)&partial)[threadIdx.x / 64] = value;
    __syncthreads();
    const auto halves = partial.lo + partial.hi;
    return halves.x + halves.y;
}

__global__ void __launch_bounds__(256)
    normalize(const __half* __restrict__ in, const __half* __restrict__ gain, const __half* __restrict__ bias,
              __half* __restrict__ out, float epsilon) {
    __shared__ Four partial[2];
    const auto load = [](const __half* row) {
        return __builtin_convertvector(((const Halves*)row)[threadIdx.x], Eight);
    };
    Eight x = load(&in[blockIdx.x * kColumns]);
    x -= block_sum(x, partial[0]) / kColumns;
    const float scale = __builtin_amdgcn_rsqf(block_sum(x * x, partial[1]) / kColumns + epsilon);
    ((Halves*)&out[blockIdx.x * kColumns])[threadIdx.x] =
        __builtin_convertvector(x * scale * load(gain) + load(bias), Halves);
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 32;
    __half *in, *gain, *bias, *out;
    hipMallocManaged(&in, rows * kColumns * sizeof *in);
    hipMallocManaged(&gain, kColumns * sizeof *gain);
    hipMallocManaged(&bias, kColumns * sizeof *bias);
    hipMallocManaged(&out, rows * kColumns * sizeof *out);
    const auto input = [](int i) { return int(noise(i) % 257) / 64.0 - i / kColumns % 5; };
    for (int i = 0; i < rows * kColumns; i++) in[i] = __float2half(input(i));
    for (int i = 0; i < kColumns; i++)
        gain[i] = __float2half(0.5f + i % 7 / 8.0f), bias[i] = __float2half(i % 5 / 4.0f);
    normalize<<<rows, 256>>>(in, gain, bias, out, 1e-5f);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int first = 0; first < rows * kColumns; first += kColumns) {
        double mean = 0, variance = 0;
        for (int i = 0; i < kColumns; i++) mean += input(first + i) / kColumns;
        for (int i = 0; i < kColumns; i++) variance += std::pow(input(first + i) - mean, 2) / kColumns;
        for (int i = 0; i < kColumns; i++) {
            const double normal = (input(first + i) - mean) / std::sqrt(variance + 1e-5);
            right &=
                std::fabs(__half2float(out[first + i]) - normal * __half2float(gain[i]) - __half2float(bias[i])) < 2e-3;
        }
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
