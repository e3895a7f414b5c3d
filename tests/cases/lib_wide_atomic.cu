// All threads count in one atomic of 16 bytes.
// expect: port
#include <cstdio>
#include <cuda/atomic>

struct Tally {
    unsigned long long count, sum;
    __host__ __device__ bool operator==(const Tally& other) const { return count == other.count; }
};
using Shared = cuda::atomic<Tally, cuda::thread_scope_device>;

__global__ void add(Shared* tally) {
    Tally seen = tally->load(cuda::memory_order_relaxed);
    while (!tally->compare_exchange_weak(seen, {seen.count + 1, seen.sum + threadIdx.x})) {}
}

int main() {
    Shared* tally;
    cudaMallocManaged(&tally, sizeof *tally);
    cudaMemset(tally, 0, sizeof *tally);
    *tally = Tally{0, 0};
    add<<<2, 96>>>(tally);
    cudaDeviceSynchronize();
    const Tally got = tally->exchange({});
    printf("matches cpu: %s\n", got.count == 192 && got.sum == 96 * 95 ? "yes" : "no");
}
