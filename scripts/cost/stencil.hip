// The stencil of stencil.cu, written for gfx942: a wavefront is a row of the tile, and three of them fetch its border.
#include <hip/hip_runtime.h>
#include <cstdio>

constexpr int kWidth = 64, kHeight = 4;

__global__ void __launch_bounds__(256) diffuse(const float* __restrict__ in, float* __restrict__ out, int pitch,
                                               int plane, int depth, float own, float others) {
    __shared__ float tile[kHeight + 2][kWidth + 2];
    const int x = threadIdx.x + 1, y = threadIdx.y + 1, wave = __builtin_amdgcn_readfirstlane(threadIdx.y);
    const int corner = blockIdx.y * kHeight * pitch + blockIdx.x * kWidth;
    in += corner, out += corner + plane;
    // Wavefronts 0 and 1 take the rows above and below, and 2 takes both sides.
    const int border_x = wave < 2 ? x : x % 2 * (kWidth + 1),
              border_y = wave < 2 ? wave * (kHeight + 1) : x / 2 % kHeight + 1;
    const unsigned at = y * pitch + x, border = border_y * pitch + border_x;
    float behind = in[at], here = (in += plane)[at];
    for (int z = 0; z < depth; z++, in += plane, out += plane) {
        const float ahead = (in + plane)[at];
        tile[y][x] = here;
        if (wave < 3) tile[border_y][border_x] = in[border];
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
    hipMallocManaged(&in, count * sizeof *in);
    hipMallocManaged(&out, count * sizeof *out);
    for (int i = 0; i < count; i++) in[i] = noise(i) % 1024, out[i] = -1;
    diffuse<<<dim3(nx / kWidth, ny / kHeight), dim3(kWidth, kHeight)>>>(in, out, pitch, plane, nz, 0.25f, 0.125f);
    bool right = hipDeviceSynchronize() == hipSuccess;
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
