// A seven-point stencil on a grid with a border. A block walks along z, with its tile of each plane in shared memory.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int kWidth = 32, kHeight = 8;

__global__ void diffuse(const float* __restrict__ in, float* __restrict__ out, int pitch, int plane, int depth,
                        float own, float others) {
    __shared__ float tile[kHeight + 2][kWidth + 2];
    const int x = threadIdx.x + 1, y = threadIdx.y + 1;
    int at = plane + (blockIdx.y * kHeight + y) * pitch + blockIdx.x * kWidth + x;
    float behind = in[at - plane], here = in[at];
    for (int z = 0; z < depth; z++, at += plane) {
        const float ahead = in[at + plane];
        tile[y][x] = here;
        if (threadIdx.x == 0) {
            tile[y][0] = in[at - 1];
            tile[y][kWidth + 1] = in[at + kWidth];
        }
        if (threadIdx.y == 0) {
            tile[0][x] = in[at - pitch];
            tile[kHeight + 1][x] = in[at + kHeight * pitch];
        }
        __syncthreads();
        out[at] =
            own * here + others * (tile[y][x - 1] + tile[y][x + 1] + tile[y - 1][x] + tile[y + 1][x] + behind + ahead);
        __syncthreads();
        behind = here, here = ahead;
    }
}

unsigned noise(unsigned i) { return (i * 2654435761u ^ i * 2654435761u >> 15) * 2246822519u >> 8; }

int main() {
    constexpr int nx = 128, ny = 16, nz = 32, pitch = nx + 2, plane = pitch * (ny + 2), count = plane * (nz + 2);
    float *in, *out;
    cudaMallocManaged(&in, count * sizeof *in);
    cudaMallocManaged(&out, count * sizeof *out);
    for (int i = 0; i < count; i++) in[i] = noise(i) % 1024, out[i] = -1;
    diffuse<<<dim3(nx / kWidth, ny / kHeight), dim3(kWidth, kHeight)>>>(in, out, pitch, plane, nz, 0.25f, 0.125f);
    bool right = cudaDeviceSynchronize() == cudaSuccess;
    for (int i = 0; i < count; i++) {
        const int x = i % pitch, y = i % plane / pitch, z = i / plane;
        if (x == 0 || x > nx || y == 0 || y > ny || z == 0 || z > nz) {
            right &= out[i] == -1;
        } else {
            right &=
                out[i] ==
                in[i] / 4 + (in[i - 1] + in[i + 1] + in[i - pitch] + in[i + pitch] + in[i - plane] + in[i + plane]) / 8;
        }
    }
    printf("matches cpu: %s\n", right ? "yes" : "no");
}
