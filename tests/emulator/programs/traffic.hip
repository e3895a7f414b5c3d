// Kernels whose memory traffic has a closed form. Assembly keeps the compiler from choosing other instructions.
#include <hip/hip_runtime.h>

template <int count>
using Vector = unsigned __attribute__((ext_vector_type(count)));
template <int count>
using Words = std::conditional_t<count == 1, unsigned, Vector<count>>;

#define LDS_KERNEL(name, words, instruction, address)                                   \
    extern "C" __global__ void name(char*) {                                            \
        const unsigned lane = threadIdx.x;                                              \
        Words<words> data = lane;                                                       \
        asm volatile(instruction "\ns_waitcnt lgkmcnt(0)" : "+v"(data) : "v"(address)); \
    }

LDS_KERNEL(adjacentWords, 1, "ds_read_b32 %0, %1", 4 * lane)
LDS_KERNEL(everyOtherWord, 1, "ds_read_b32 %0, %1", 8 * lane)
LDS_KERNEL(column, 1, "ds_write_b32 %1, %0", 128 * lane)
LDS_KERNEL(paddedColumn, 1, "ds_write_b32 %1, %0", 132 * lane)
LDS_KERNEL(twoBroadcasts, 1, "ds_read_b32 %0, %1", lane % 2 * 128)
LDS_KERNEL(adjacentBytes, 1, "ds_read_u8 %0, %1", lane)
LDS_KERNEL(oneCounter, 1, "ds_add_u32 %1, %0", 0 * lane)
LDS_KERNEL(adjacentDoubleWords, 2, "ds_read_b64 %0, %1", 8 * lane)
LDS_KERNEL(everyOtherDoubleWord, 2, "ds_read_b64 %0, %1", 16 * lane)
LDS_KERNEL(pairOfWords, 2, "ds_read2_b32 %0, %1 offset1:1", 8 * lane)
LDS_KERNEL(pairOfDoubleWords, 4, "ds_read2st64_b64 %0, %1 offset1:1", 8 * lane)
LDS_KERNEL(adjacentQuads, 4, "ds_read_b128 %0, %1", 16 * lane)
// The rows of 128 bytes with which Composable Kernel shows conflicts of four ways, and their cure.
LDS_KERNEL(matrixRows, 4, "ds_read_b128 %0, %1", lane % 16 * 128 + lane / 16 * 16)
LDS_KERNEL(matrixRowsWritten, 4, "ds_write_b128 %1, %0", lane % 16 * 128 + lane / 16 * 16)
LDS_KERNEL(swizzledRows, 4, "ds_read_b128 %0, %1", lane % 16 * 128 + (lane / 16 ^ lane % 8) * 16)

#define GLOBAL_KERNEL(name, words, instruction, offset)                                         \
    extern "C" __global__ void name(char* memory) {                                             \
        const unsigned lane = threadIdx.x;                                                      \
        Words<words> data = lane;                                                               \
        asm volatile(instruction "\ns_waitcnt vmcnt(0)" : "+v"(data) : "v"(memory + (offset))); \
    }

GLOBAL_KERNEL(coalesced, 1, "global_load_dword %0, %1, off", 4 * lane)
GLOBAL_KERNEL(shifted, 1, "global_load_dword %0, %1, off", 4 * lane + 4)
GLOBAL_KERNEL(scattered, 1, "global_store_dword %1, %0, off", 128 * lane)
GLOBAL_KERNEL(revisited, 1, "global_atomic_add %1, %0, off", lane % 3 * 128)
GLOBAL_KERNEL(straddling, 4, "global_load_dwordx4 %0, %1, off", 256 * lane + 120)

// One instruction meets another alignment, another stride or other lanes at each turn.
extern "C" __global__ void changing(char* memory) {
    unsigned lane = threadIdx.x, data;
#pragma nounroll
    for (unsigned turn = 0; turn < 8; ++turn) {
        asm volatile("global_load_dword %0, %1, off\ns_waitcnt 0" : "=v"(data) : "v"(memory + 4 * lane + 32 * turn));
        asm volatile("ds_read_b32 %0, %1\ns_waitcnt 0" : "=v"(data) : "v"(4 * lane * (turn + 1)));
        if (lane <= turn) asm volatile("ds_read_b32 %0, %1\ns_waitcnt 0" : "=v"(data) : "v"(128 * lane));
    }
}

extern "C" __global__ void boundedBuffer(char* memory) {
    auto buffer = __builtin_amdgcn_make_buffer_rsrc(memory, 0, 40, 0x20000);
    __builtin_amdgcn_raw_buffer_store_b32(1, buffer, 4 * threadIdx.x, 0, 0);
}

// 8 lanes reach a column of the LDS, 16 their stacks, and 40 global memory.
extern "C" __global__ void flat(char* memory) {
    extern __shared__ char shared[];
    unsigned own, lane = threadIdx.x;
    void* place = lane < 8 ? shared + 128 * lane : lane < 24 ? (void*)&own : memory + 4 * lane;
    asm volatile("flat_store_dword %1, %0\nflat_load_dword %0, %1\ns_waitcnt 0" : "+v"(lane) : "v"(place) : "memory");
}

extern "C" __global__ void localArray(char*) {
    unsigned array[8];
    auto own = (volatile __attribute__((address_space(5))) unsigned*)array;
    for (int at = 0; at < 8; ++at) own[at] = at;
    own[threadIdx.x % 8];
}

// The first load is passed by a load, a store and an addition; the second by the store, two additions and a product.
extern "C" __global__ void overlapping(char* memory) {
    unsigned first, second, sum = 0;
    Words<4> product;
    asm volatile(
        "global_load_dword %0, %4, off\n global_load_dword %1, %4, off\n global_store_dword %4, %2, off\n"
        "v_add_u32 %2, 1, %2\n s_waitcnt lgkmcnt(0)\n s_waitcnt vmcnt(18)\n s_waitcnt vmcnt(2)\n"
        "v_add_u32 %2, 1, %2\n s_nop 4\n v_mfma_f32_16x16x4_f32 %3, %2, %2, 0\n s_waitcnt vmcnt(0)"
        : "=&v"(first), "=&v"(second), "+v"(sum), "=&v"(product)
        : "v"(memory));
}

__device__ __noinline__ int descend(volatile int* counter, int depth) {
    if (depth == 0) return 0;
    const int below = descend(counter, depth - 1);
    return below ^ *counter;  // in a recursion
}

extern "C" __global__ void calls(char* memory) {
    const int value = descend((int*)memory, 5);
    atomicAdd((int*)memory + 32 * threadIdx.x, value);  // in ROCm's header
}

int main() {
    char* memory;
    if (hipMalloc(&memory, 1 << 16)) return 1;
    for (auto kernel : {adjacentWords,
                        everyOtherWord,
                        column,
                        paddedColumn,
                        twoBroadcasts,
                        adjacentBytes,
                        oneCounter,
                        adjacentDoubleWords,
                        everyOtherDoubleWord,
                        pairOfWords,
                        pairOfDoubleWords,
                        adjacentQuads,
                        matrixRows,
                        matrixRowsWritten,
                        swizzledRows,
                        coalesced,
                        shifted,
                        scattered,
                        revisited,
                        straddling,
                        changing,
                        boundedBuffer,
                        flat,
                        localArray,
                        overlapping,
                        calls})
        kernel<<<3, 64, 16384>>>(memory);
    return hipDeviceSynchronize();
}
