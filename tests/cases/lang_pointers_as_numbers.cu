// Casts pointers to 32 bits, compares them with 0, and steps through bytes with a void pointer.
// expect: port
#include <cstdint>
#include <cstdio>

__global__ void run(int* out, const void* __restrict__ bytes, int step) {
    void* cursor = out;
    cursor += step << 2;
    *(int*)cursor = *static_cast<const char*>(bytes + step + 1) + (cursor - bytes > 0);
    const void* start = out;
    out[0] = (unsigned int)out % 16 + reinterpret_cast<uint32_t>(out + 1) % 16 + ((int)&out[2] & 15) + (int)(cursor - start);
    if (out > 0 && step > 0) out[2] = 1;
}

int main() {
    int* out;
    cudaMallocManaged(&out, 8 * sizeof *out);
    char* bytes = reinterpret_cast<char*>(out + 4);
    bytes[2] = 9;
    run<<<1, 1>>>(out, bytes, 1);
    cudaDeviceSynchronize();
    printf("matches cpu: %s\n", out[0] == 4 + 8 + 4 && out[1] == 9 && out[2] == 1 ? "yes" : "no");
}
