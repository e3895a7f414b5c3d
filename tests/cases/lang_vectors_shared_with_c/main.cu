// A C file fills a struct that holds a vector, and a kernel reads it.
// expect: port
#include <cstdio>

#include "settings.h"

__global__ void copy(Settings settings, float* out) { *out = settings.origin.x; }

int main() {
    Settings settings = {};
    float* out;
    read_settings(&settings);
    cudaMallocManaged(&out, sizeof *out);
    copy<<<1, 1>>>(settings, out);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", *out == 5 ? "yes" : "no");
}
