// Checks that run on either side. A program prints the first line that failed, or "ok".
#pragma once

#include <cstdio>

__device__ int failed_line;
static int failed_on_host;

__host__ __device__ inline void fail(int line) {
#ifdef __CUDA_ARCH__
    atomicCAS(&failed_line, 0, line);
#else
    if (failed_on_host == 0) failed_on_host = line;
#endif
}

#define EXPECT(...) ((__VA_ARGS__) ? void() : fail(__LINE__))

inline int finish() {
    int line = -1;
    if (cudaDeviceSynchronize() == cudaSuccess) cudaMemcpyFromSymbol(&line, failed_line, sizeof line);
    if (line != 0 || failed_on_host != 0) return printf("device line %d, host line %d\n", line, failed_on_host);
    puts("ok");
    return 0;
}
