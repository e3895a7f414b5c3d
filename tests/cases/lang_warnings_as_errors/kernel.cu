__global__ void twice(int* value) { *value *= 2; }

void double_on_device(int* value) {
    twice<<<1, 1>>>(value);
    cudaDeviceSynchronize();
}
