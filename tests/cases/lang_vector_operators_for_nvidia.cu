// Has operators on vectors only for NVIDIA, since HIP brings its own, and a short initialiser that needs plain structs.
// expect: port
#include <cstdio>

#ifndef __HIP_PLATFORM_AMD__
__device__ float3 operator-(float3 a) { return {-a.x, -a.y, -a.z}; }
__device__ float3 operator*(float a, float3 b) { return {a * b.x, a * b.y, a * b.z}; }
__device__ void operator+=(float3& a, float3 b) { a = {a.x + b.x, a.y + b.y, a.z + b.z}; }
#endif

__global__ void run(float3* v) {
    const float3 step{5};
    *v += -(2 * *v);
    *v += step;
}

int main() {
    float3* v;
    cudaMallocManaged(&v, sizeof *v);
    *v = {1, 2, 3};
    run<<<1, 1>>>(v);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", v->x == 4 && v->y == -2 && v->z == -3 ? "yes" : "no");
}
