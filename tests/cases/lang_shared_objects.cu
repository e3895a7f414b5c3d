// Keeps objects with constructors in shared memory, in every kind of declaration.
// expect: port
#include <cstdio>
#include <cuda/std/complex>

#define SHARED __shared__

struct Point {
    float x, y;
    __host__ __device__ Point(float both = 0) : x(both), y(both) {}
};
struct Segment { Point ends[2]; };
struct Flagged { bool is_set{true}; };
using Line = Segment;

__shared__ Flagged flag;

template <class T, int Count>
__global__ void swap_through_shared(T* values, float* sum) {
    __shared__ T tile[Count];
    static __shared__ __align__(32) Line lines[2][2], last;
    __device__ __shared__ int plain;
    SHARED dim3 shape;
    __shared__ cuda::std::complex<float> roots[2];
    __shared__ struct { int count = 3; } unnamed;
    extern __shared__ float first;
    extern __shared__ float pair[2];
    tile[threadIdx.x] = values[threadIdx.x];
    if (threadIdx.x == 0) {
        lines[1][1].ends[0] = Point(1), last.ends[1] = Point(2), plain = 4, shape.y = 8, first = 16;
        flag.is_set = true, unnamed.count = sizeof roots;
    }
    __syncthreads();
    const auto mirrored = [](int at) { return tile[Count - 1 - at]; };
    values[threadIdx.x] = mirrored(threadIdx.x);
    *sum = unnamed.count + lines[1][1].ends[0].x + last.ends[1].y + plain + shape.y + pair[0] + 32 * flag.is_set + sizeof tile + size_t(lines) % 32;
}

int main() {
    Point* points;
    float* sum;
    cudaMallocManaged(&points, 8 * sizeof *points);
    cudaMallocManaged(&sum, sizeof *sum);
    for (int i = 0; i < 8; ++i) points[i] = Point(i);
    swap_through_shared<Point, 8><<<1, 8, 8>>>(points, sum);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", points[0].x == 7 && points[7].y == 0 && *sum == 16 + 63 + 64 ? "yes" : "no");
}
