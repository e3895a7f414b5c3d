// A kernel's attributes and occupancy. The runtime's calls and the module's differ only in how they name the kernel.
#include "hip/modules.h"
#include "machine/dispatch.h"

namespace emulator {
namespace {

constexpr int isa_version = 94;

void resident_blocks(int* blocks, const void* function, int threads, size_t lds_bytes) {
    SharedKernel kernel = find_kernel(function);
    require(blocks && threads > 0);
    bool fits = u32(threads) <= kernel->max_threads && lds_bytes <= mi300x::lds_bytes;
    *blocks = fits ? resident_workgroups(*kernel, threads, lds_bytes) : 0;
}

// Of the sizes that keep the most threads resident, the largest.
void best_block_size(int* grid, int* block, const void* function, size_t lds_bytes, int limit) {
    int largest = find_kernel(function)->max_threads;
    require(grid && block && limit >= 0);
    if (limit) largest = std::min(largest, limit);
    *grid = *block = 0;
    for (int threads = largest; threads > 0; threads = (threads - 1) / mi300x::lanes * mi300x::lanes) {
        int blocks;
        resident_blocks(&blocks, function, threads, lds_bytes);
        if (blocks * mi300x::compute_units * threads <= *grid * *block) continue;
        *grid = blocks * mi300x::compute_units;
        *block = threads;
    }
}

}  // namespace

EXPORT_AS("hipOccupancyMaxActiveBlocksPerMultiprocessor", Entry<resident_blocks>::call)
EXPORT_AS("hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", Entry<resident_blocks>::call)
EXPORT_AS("hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", Entry<resident_blocks>::call)
EXPORT_AS("hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", Entry<resident_blocks>::call)
EXPORT_AS("hipOccupancyMaxPotentialBlockSize", Entry<best_block_size>::call)
EXPORT_AS("hipModuleOccupancyMaxPotentialBlockSize", Entry<best_block_size>::call)
EXPORT_AS("hipModuleOccupancyMaxPotentialBlockSizeWithFlags", Entry<best_block_size>::call)

HIP_CALL(hipFuncGetAttributes, hipFuncAttributes* attributes, const void* function) {
    SharedKernel kernel = find_kernel(function);
    required(attributes) = {.binaryVersion = isa_version,
                            .localSizeBytes = kernel->scratch_bytes,
                            .maxDynamicSharedSizeBytes = int(mi300x::lds_bytes - kernel->lds_bytes),
                            .maxThreadsPerBlock = int(kernel->max_threads),
                            .numRegs = int(kernel->vgprs),
                            .ptxVersion = isa_version,
                            .sharedSizeBytes = kernel->lds_bytes};
}

HIP_CALL(hipFuncGetAttribute, int* value, unsigned attribute, hipFunction_t function) {
    hipFuncAttributes all;
    hipFuncGetAttributes_body(&all, function);
    // In the order of hipFunction_attribute.
    const i64 values[] = {all.maxThreadsPerBlock,
                          i64(all.sharedSizeBytes),
                          i64(all.constSizeBytes),
                          i64(all.localSizeBytes),
                          all.numRegs,
                          all.ptxVersion,
                          all.binaryVersion,
                          all.cacheModeCA,
                          all.maxDynamicSharedSizeBytes,
                          all.preferredShmemCarveout};
    require(attribute < std::size(values));
    required(value) = values[attribute];
}

// A kernel may always use all the LDS, so this only checks the request.
HIP_CALL(hipFuncSetAttribute, const void* function, hipFuncAttribute attribute, int value) {
    SharedKernel kernel = find_kernel(function);
    if (attribute == hipFuncAttributePreferredSharedMemoryCarveout) return require(value >= -1 && value <= 100);
    require(attribute == hipFuncAttributeMaxDynamicSharedMemorySize && value >= 0);
    if (u32(value) <= mi300x::lds_bytes - kernel->lds_bytes) return;
    remark(format("kernel %s is refused %d bytes of dynamic shared memory: it has %u static, and the limit is %u",
                  demangle(kernel->name).c_str(), value, kernel->lds_bytes, mi300x::lds_bytes));
    throw hipErrorInvalidValue;
}

HIP_CALL(hipFuncSetCacheConfig, const void* function, unsigned choice) {
    find_kernel(function);
    require(choice <= hipFuncCachePreferEqual);
}

HIP_CALL(hipFuncSetSharedMemConfig, const void* function, unsigned choice) {
    find_kernel(function);
    require(choice <= hipSharedMemBankSizeEightByte);
}

}  // namespace emulator
