// Uses names of its own that HIP's headers have too.
// expect: port
#include <cstdio>

#ifndef MASK1
#define MASK1 0x0f
#endif
enum Field { HW_ID = 3, MASK2 = 0xf0 };
const int warpSize = 32;
struct Layout {
    int warpSize;
    __device__ int warps(int threads) const { return threads / warpSize; }
};

__device__ float powi(float base, int) { return base + 1; }
__device__ float safeAtomicAdd(float* sum, float value) { return atomicAdd(sum, 2 * value); }

__global__ void run(float* out, Layout layout) {
    __shared__ int lanes[warpSize];
    const int hipBlockDim_x = blockDim.x + 1;
    safeAtomicAdd(out, MASK1 + MASK2 + HW_ID + sizeof lanes + layout.warps(64) + hipBlockDim_x + powi(2.f, 5));
}

int main() {
    float* out;
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    cudaMallocManaged(&out, sizeof *out);
    *out = 0;
    run<<<1, 1>>>(out, Layout{16});
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", *out == 2 * (255 + 3 + 128 + 4 + 2 + 3) && device.warpSize == warpSize ? "yes" : "no");
}
