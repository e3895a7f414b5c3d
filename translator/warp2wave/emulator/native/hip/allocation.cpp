// Allocating, registering and freeing memory.
#include "hip/device.h"
#include "hip/modules.h"
#include "hip/queue.h"
#include "machine/memory.h"
#include "machine/mi300x.h"

namespace emulator {
namespace {

void allocate_into(void** pointer, size_t size, MemoryKind kind, unsigned flags = 0) {
    required(pointer) = nullptr;
    if (size == 0) return;
    // A GPU maps whole pages, so a program may read a little too far and never notice.
    static const size_t padding = std::getenv("W2W_EMULATOR_PAD_MEMORY") ? page_bytes : 0;
    *pointer = allocate(std::max(size, size + padding), kind, flags, kind == MemoryKind::device ? 256 : page_bytes);
    require(*pointer, hipErrorOutOfMemory);
}

void allocate_rows(void** pointer, size_t* pitch, size_t width, size_t height, size_t depth) {
    forbid_during_capture();
    required(pitch) = round_up(width, pitch_alignment);
    size_t size = 0;
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &size) &&
                !__builtin_mul_overflow(size, depth, &size),
            hipErrorOutOfMemory);
    allocate_into(pointer, size, MemoryKind::device);
}

// An MI300X has no image units, and ROCm says so.
void refuse_images() {
    remark("arrays, textures and surfaces are not supported on gfx942");
    throw hipErrorNotSupported;
}

void free_array(const void* array) { throw array ? hipErrorContextIsDestroyed : hipErrorInvalidValue; }

}  // namespace

bool is_freeable(const void* pointer) {
    std::optional<Allocation> allocation = find_allocation(address_of(pointer));
    if (!allocation || allocation->base != address_of(pointer)) return false;
    if (allocation->kind == MemoryKind::managed) return !is_managed_variable(pointer);
    return allocation->kind == MemoryKind::device ? !is_mapping(pointer) : allocation->kind == MemoryKind::pinned;
}

bool is_coherent(const Allocation& allocation) {
    constexpr unsigned uncached = 0x10000000;  // hipHostMallocUncached
    if (allocation.kind != MemoryKind::pinned) return allocation.kind != MemoryKind::device || allocation.flags;
    if (allocation.flags & hipHostMallocNonCoherent) return false;
    return !allocation.flags ||
           allocation.flags & (hipHostMallocCoherent | hipHostMallocMapped | hipHostMallocNumaUser | uncached);
}

void free_memory(void* pointer) {
    require(is_freeable(pointer));
    forget_hints(pointer);
    if (!return_to_pool(pointer)) release(pointer);
}

void reset_memory() {
    for (const Allocation& allocation : all_allocations()) {
        void* base = pointer_to(allocation.base);
        if (allocation.kind == MemoryKind::registered) release(base);
        if (is_freeable(base)) free_memory(base);
    }
}

HIP_CALL(hipMalloc, void** pointer, size_t size) {
    forbid_during_capture();
    allocate_into(pointer, size, MemoryKind::device);
}

HIP_CALL(hipExtMallocWithFlags, void** pointer, size_t size, unsigned flags) {
    constexpr unsigned last_kind = 4;  // hipDeviceMallocContiguous
    require(flags <= last_kind && (flags != hipMallocSignalMemory || size == sizeof(u64)));
    allocate_into(pointer, size, MemoryKind::device, flags);
}

HIP_CALL(hipHostMalloc, void** pointer, size_t size, unsigned flags) {
    constexpr unsigned contradiction = hipHostMallocCoherent | hipHostMallocNonCoherent;
    forbid_during_capture();
    require((flags & contradiction) != contradiction);
    allocate_into(pointer, size, MemoryKind::pinned, flags);
}

HIP_CALL(hipHostAlloc, void** pointer, size_t size, unsigned flags) {
    require(!(flags & (hipHostMallocCoherent | hipHostMallocNonCoherent | hipHostMallocNumaUser)));
    hipHostMalloc_body(pointer, size, flags);
}

// Of the calls without flags, this alone gives memory that is not coherent.
HIP_CALL(hipMallocHost, void** pointer, size_t size) { hipHostMalloc_body(pointer, size, hipHostMallocNonCoherent); }
HIP_CALL(hipMemAllocHost, void** pointer, size_t size) { hipHostMalloc_body(pointer, size, 0); }

HIP_CALL(hipMallocManaged, void** pointer, size_t size, unsigned flags) {
    require(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost));
    forbid_during_capture_since_hip_7();
    allocate_into(pointer, size, MemoryKind::managed);
}

HIP_CALL(hipMallocPitch, void** pointer, size_t* pitch, size_t width, size_t height) {
    allocate_rows(pointer, pitch, width, height, 1);
}

HIP_CALL(hipMemAllocPitch, void** pointer, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
    require(width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
    allocate_rows(pointer, pitch, width, height, 1);
}

HIP_CALL(hipMalloc3D, hipPitchedPtr* memory, hipExtent extent) {
    required(memory) = {nullptr, 0, extent.width, extent.height};
    allocate_rows(&memory->ptr, &memory->pitch, extent.width, extent.height, extent.depth);
}

HIP_CALL(hipFree, void* pointer) {
    forbid_during_capture();
    if (!pointer) return;
    if (!since_hip(7) || !is_from_pool(pointer)) wait_for_queue();
    free_memory(pointer);
}

HIP_CALL(hipHostFree, void* pointer) { hipFree_body(pointer); }
HIP_CALL(hipFreeHost, void* pointer) { hipFree_body(pointer); }

HIP_CALL(hipHostRegister, void* pointer, size_t size, unsigned flags) {
    constexpr unsigned last_flags = 15;
    forbid_during_capture();
    require(pointer && size && address_of(pointer) + size > size && (flags <= last_flags || since_hip(7)));
    require(adopt({address_of(pointer), size, MemoryKind::registered, flags}), hipErrorHostMemoryAlreadyRegistered);
}

HIP_CALL(hipHostUnregister, void* pointer) {
    forbid_during_capture();
    require(pointer);
    wait_for_queue();
    std::optional<Allocation> allocation = find_allocation(address_of(pointer));
    require(allocation && allocation->kind == MemoryKind::registered && release(pointer),
            hipErrorHostMemoryNotRegistered);
}

HIP_CALL(hipHostGetDevicePointer, void** device_pointer, void* pointer, unsigned flags) {
    require(flags == 0 && find_allocation(address_of(pointer)));
    required(device_pointer) = pointer;
}

HIP_CALL(hipHostGetFlags, unsigned* flags, void* pointer) {
    std::optional<Allocation> allocation = find_allocation(address_of(pointer));
    require(allocation && (allocation->kind == MemoryKind::pinned || allocation->kind == MemoryKind::managed));
    required(flags) = allocation->flags;
}

HIP_CALL(hipMemGetInfo, size_t* free_bytes, size_t* total_bytes) {
    if (free_bytes) *free_bytes = mi300x::memory_bytes - device_bytes_in_use();
    if (total_bytes) *total_bytes = mi300x::memory_bytes;
}

EXPORT_AS("hipMallocArray", Entry<refuse_images>::call)
EXPORT_AS("hipMalloc3DArray", Entry<refuse_images>::call)
EXPORT_AS("hipMallocMipmappedArray", Entry<refuse_images>::call)
EXPORT_AS("hipArrayCreate", Entry<refuse_images>::call)
EXPORT_AS("hipArray3DCreate", Entry<refuse_images>::call)
EXPORT_AS("hipMemcpy2DArrayToArray", Entry<refuse_images>::call)
EXPORT_AS("hipCreateTextureObject", Entry<refuse_images>::call)
EXPORT_AS("hipTexObjectCreate", Entry<refuse_images>::call)
EXPORT_AS("hipCreateSurfaceObject", Entry<refuse_images>::call)
EXPORT_AS("hipFreeArray", Entry<free_array>::call)

static hipChannelFormatDesc describe_channels(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return {x, y, z, w, kind};
}
EXPORT_AS("hipCreateChannelDesc", describe_channels)

}  // namespace emulator
