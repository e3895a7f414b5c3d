// Checks no call's status, in a build that makes every warning an error.
// expect: port
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <cstdio>

void double_on_device(int* value);

int main() {
    int value = 21, *device;
    cudaProfilerStart();
    cudaMalloc(&device, sizeof value);
    cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
    double_on_device(device);
    cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(device);
    printf("matches cpu: %s\n", value == 42 ? "yes" : "no");
}
