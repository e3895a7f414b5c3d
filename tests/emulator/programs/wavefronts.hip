// Hand-written HIP that uses all 64 lanes, and the device's services. The first argument picks what runs.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>
#include <sys/resource.h>

#include <cstdio>
#include <string>

using Count = unsigned long long;
__managed__ Count results[8];

__global__ void wholeWave() {
    int lane = threadIdx.x % warpSize, sum = lane, scan = 1;
    for (int offset = warpSize / 2; offset > 0; offset /= 2) sum += __shfl_xor(sum, offset);
    for (int offset = 1; offset < warpSize; offset *= 2)
        if (int below = __shfl_up(scan, offset); lane >= offset) scan += below;
    Count thirds = __ballot(lane % 3 == 0), active = __ballot(1);
    if (threadIdx.x == 63) printf("%d %d %d %llx\n", int(warpSize), sum, scan, thirds);
    if (threadIdx.x == 64) printf("%llx\n", active);
}

__global__ void halfOfTheLanes(float* values) {
    if (threadIdx.x % 2) return;
    for (int i = 0; i < 200; ++i) values[threadIdx.x] = sinf(values[threadIdx.x]);
}

__global__ void printing() {
    if (threadIdx.x % 64 == 0)
        printf("%d.%d|%5.2f|%-4s|%*d|%c|%llu|%%|%s\n", blockIdx.x, threadIdx.x, 1.5f, "ab", 3, -7, 'x', 1ull << 40,
               "sixteen letters!");
}

__global__ void atomics() {
    __shared__ unsigned inBlock;
    __shared__ double sum;
    if (threadIdx.x == 0) inBlock = sum = 0;
    __syncthreads();
    atomicInc(&inBlock, 99);
    atomicAdd(&sum, 0.5);
    __syncthreads();
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&results[0], thread);
    atomicMax(&results[1], thread);
    for (Count seen = 0, old; (old = atomicCAS(&results[2], seen, seen + 2)) != seen;) seen = old;
    if (threadIdx.x == 0) atomicAdd(&results[3], inBlock + Count(sum));
}

__global__ void allocating() {
    size_t count = threadIdx.x % 8 ? 10 : 2000;  // from a slab, and from the host
    int* values = new int[count];
    for (size_t i = 0; i < count; ++i) static_cast<volatile int*>(values)[i] = threadIdx.x;
    __syncthreads();
    atomicAdd(&results[0], values[count - 1]);
    delete[] values;
}

struct Shape {
    __device__ virtual int sides() const { return 3; }
};
struct Square : Shape {
    __device__ int sides() const override { return 4; }
};

__device__ __attribute__((noinline)) int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void calling() {
    Shape triangle;
    Square square;
    const Shape* volatile shape = threadIdx.x % 2 ? &triangle : &square;
    atomicAdd(&results[0], shape->sides());
    atomicAdd(&results[1], fibonacci(threadIdx.x % 8 + 4));
}

// Each block waits for the one after it, so all must be resident at once.
__global__ void waitingOnLaterBlocks() {
    if (threadIdx.x > 0) return;
    while (*static_cast<volatile Count*>(results) != gridDim.x - 1 - blockIdx.x) continue;
    atomicAdd(results, 1);
}

__global__ void wholeGrid() {
    for (int round = 0; round < 3; ++round) {
        if (threadIdx.x == 0) atomicAdd(&results[round], round ? results[round - 1] : 1);
        cooperative_groups::this_grid().sync();
    }
}

__global__ void waitingOnTheClock() {
    for (long long start = clock64(); clock64() - start < 100'000'000;) continue;
    results[0] = 1;
}

__global__ void fresh(const unsigned* memory) {
    __shared__ unsigned shared[64];
    results[0] = *memory != 0;
    results[1] = static_cast<volatile unsigned*>(shared)[5] != 0;
}

__global__ void lastBlock(char* far) {
    if (blockIdx.x == gridDim.x - 1) results[0] = blockIdx.x, *far = 1;
}

__global__ void throughBuffer(int* values) {
    auto buffer = __builtin_amdgcn_make_buffer_rsrc(values, 0, 10 * sizeof(int), 0x00020000);
    __builtin_amdgcn_raw_buffer_store_b32(threadIdx.x + 1, buffer, threadIdx.x * sizeof(int), 0, 0);
    atomicAdd(results, __builtin_amdgcn_raw_buffer_load_b32(buffer, threadIdx.x * sizeof(int), 0, 0));
}

template <class T>
T* allocate(size_t bytes) {
    T* memory;
    if (hipMalloc(&memory, bytes)) std::exit(1);
    return memory;
}

int main(int, char** arguments) {
    std::string name = arguments[1];
    if (name == "wave") wholeWave<<<1, 70>>>();
    if (name == "half") halfOfTheLanes<<<3, 128>>>(allocate<float>(512));
    if (name == "print") printing<<<2, 128>>>(), std::puts("host");
    if (name == "atomics") atomics<<<8, 128>>>();
    if (name == "malloc") allocating<<<4, 64>>>();
    if (name == "calls") calling<<<1, 64>>>();
    if (name == "later") waitingOnLaterBlocks<<<40, 64>>>();
    if (name == "grid" && hipLaunchCooperativeKernel((void*)wholeGrid, 600, 128, nullptr, 0, nullptr)) return 1;
    if (name == "clock") waitingOnTheClock<<<1, 1>>>();
    if (name == "fresh") fresh<<<1, 1>>>(allocate<unsigned>(4));
    if (name == "buffer") throughBuffer<<<1, 64>>>(allocate<int>(40));
    if (name == "large") lastBlock<<<2'000'000, 64>>>(allocate<char>(100ul << 30) + (99ul << 30));
    if (hipDeviceSynchronize()) return 1;
    std::printf("%llu %llu %llu %llu\n", results[0], results[1], results[2], results[3]);
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (name == "large") std::printf("under 200 MB: %d\n", usage.ru_maxrss < 200'000);
}
