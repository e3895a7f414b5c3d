// Has no tile for less than 144 KiB, and gives its kernel all the shared memory that the device reports.
#include <cstdio>

constexpr int kWords = 36 * 1024;

__global__ void reverse(int* out) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < kWords; i += blockDim.x) tile[i] = 3 * i;
    __syncthreads();
    out[threadIdx.x] = tile[kWords - 1 - threadIdx.x];
}

int main() {
    int most, of_processor, *out;
    cudaDeviceProp gpu;
    cudaGetDeviceProperties(&gpu, 0);
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaDeviceGetAttribute(&of_processor, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
    cudaMallocManaged(&out, 128 * sizeof(int));
    if (most >= 4 * kWords) {
        cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
        reverse<<<1, 128, most>>>(out);
    }
    bool is_right = cudaDeviceSynchronize() == cudaSuccess && of_processor == most + 1024;
    is_right &= gpu.sharedMemPerBlockOptin == most && gpu.sharedMemPerMultiprocessor == of_processor;
    for (int i = 0; i < 128; ++i) is_right &= out[i] == 3 * (kWords - 1 - i);
    printf("matches cpu: %s\n", is_right ? "yes" : "no");
}
