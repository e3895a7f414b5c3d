// The scan of scan.cu, written for gfx942: DPP scans a wavefront, and one read of LDS gives the four totals.
#include <hip/hip_runtime.h>
#include <cstdio>

constexpr int kTile = 1024;
constexpr int kShiftRow = 0x110, kFromLane15 = 0x142, kFromLane31 = 0x143;
using Four = int __attribute__((ext_vector_type(4)));

// The value of the lane that `Control` names, or 0 where there is none.
template <int Control, int Rows = 15, typename Value>
__device__ inline Value dpp(Value value) {
    return __builtin_bit_cast(Value,
                              __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, value), Control, Rows, 15, true));
}

__device__ inline int wave_scan(int value) {
    value += dpp<kShiftRow + 1>(value);
    value += dpp<kShiftRow + 2>(value);
    value += dpp<kShiftRow + 4>(value);
    value += dpp<kShiftRow + 8>(value);
    value += dpp<kFromLane15, 0b1010>(value);
    return value + dpp<kFromLane31, 0b1100>(value);
}

__global__ void __launch_bounds__(256) scan(const int* __restrict__ in, int* __restrict__ out, int length) {
    __shared__ Four totals;
    const unsigned wave = threadIdx.x / 64;
    in += blockIdx.x * length;
    out += blockIdx.x * length;
    int carry = 0;
    for (int first = 0; first < length; first += kTile) {
        Four x = ((const Four*)&in[first])[threadIdx.x];
        x.y += x.x, x.z += x.y, x.w += x.z;
        const int through = wave_scan(x.w);
        if (threadIdx.x % 64 == 63) ((int*)&totals)[wave] = through;
        __syncthreads();
        const Four each = totals;
        __syncthreads();
        const int before = carry + (wave > 0 ? each.x : 0) + (wave > 1 ? each.y : 0) + (wave > 2 ? each.z : 0);
        ((Four*)&out[first])[threadIdx.x] = x + (before + through - x.w);
        carry += each.x + each.y + each.z + each.w;
    }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 4, length = 8 * kTile;
    int *in, *out;
    hipMallocManaged(&in, rows * length * sizeof *in);
    hipMallocManaged(&out, rows * length * sizeof *out);
    for (int i = 0; i < rows * length; i++) in[i] = int(noise(i) % 201) - 100;
    scan<<<rows, 256>>>(in, out, length);
    bool right = hipDeviceSynchronize() == hipSuccess;
    for (int i = 0, sum = 0; i < rows * length; i++) {
        sum = (i % length == 0 ? 0 : sum) + in[i];
        right &= out[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
