// Inclusive sums along rows of integers. A block takes 1,024 at a time: four in each thread, then shuffles within
// each warp, then one warp over the warps' totals.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int kWarps = 8, kTile = kWarps * 32 * 4;

__device__ inline int warp_scan(int value, int lane) {
#pragma unroll
    for (int offset = 1; offset < 32; offset *= 2) {
        const int earlier = __shfl_up_sync(0xffffffff, value, offset);
        if (lane >= offset) value += earlier;
    }
    return value;
}

__global__ void scan(const int* __restrict__ in, int* __restrict__ out, int length) {
    __shared__ int totals[kWarps];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    in += blockIdx.x * length;
    out += blockIdx.x * length;
    int carry = 0;
    for (int first = 0; first < length; first += kTile) {
        int4 x = ((const int4*)&in[first])[threadIdx.x];
        x.y += x.x, x.z += x.y, x.w += x.z;
        const int through = warp_scan(x.w, lane);
        if (lane == 31) totals[warp] = through;
        __syncthreads();
        if (warp == 0) {
            const int total = warp_scan(lane < kWarps ? totals[lane] : 0, lane);
            if (lane < kWarps) totals[lane] = total;
        }
        __syncthreads();
        const int before = carry + (warp > 0 ? totals[warp - 1] : 0) + through - x.w;
        ((int4*)&out[first])[threadIdx.x] = make_int4(x.x + before, x.y + before, x.z + before, x.w + before);
        carry += totals[kWarps - 1];
        __syncthreads();
    }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int rows = 4, length = 8 * kTile;
    int *in, *out;
    cudaMallocManaged(&in, rows * length * sizeof *in);
    cudaMallocManaged(&out, rows * length * sizeof *out);
    for (int i = 0; i < rows * length; i++) in[i] = int(noise(i) % 201) - 100;
    scan<<<rows, 256>>>(in, out, length);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0, sum = 0; i < rows * length; i++) {
        sum = (i % length == 0 ? 0 : sum) + in[i];
        right &= out[i] == sum;
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
