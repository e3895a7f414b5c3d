// Copying and setting memory. Every copy is a box of rows and slices, and every fill a rectangle.
#include "hip/modules.h"
#include "hip/work.h"
#include "machine/memory.h"

namespace emulator {
namespace {

constexpr int device_to_device_without_kernel = 1024;  // hipMemcpyDeviceToDeviceNoCU

// `total + count * step`, which must not wrap.
u64 advance(u64 total, u64 count, u64 step) {
    require(!__builtin_mul_overflow(count, step, &step) && !__builtin_add_overflow(total, step, &total));
    return total;
}

bool is_empty(const hipExtent& extent) { return !extent.width || !extent.height || !extent.depth; }

// One side of a copy or a fill.
struct Box {
    hipPitchedPtr memory;
    hipPos corner;

    u64 row(u64 y, u64 z) const {
        u64 rows = advance(corner.y + y, corner.z + z, memory.ysize);
        return advance(address_of(memory.ptr) + corner.x, rows, memory.pitch);
    }

    // Returns whether it lies in memory that the runtime knows. The bounds of other memory cannot be checked.
    bool check(const hipExtent& extent, const char* action) const {
        require(memory.ptr);
        require(extent.width <= memory.pitch, hipErrorInvalidPitchValue);
        require(extent.depth == 1 || corner.y + extent.height <= memory.ysize);
        std::optional<Allocation> allocation = find_allocation(address_of(memory.ptr));
        if (!allocation) return false;
        u64 first = row(0, 0), bytes = advance(row(extent.height - 1, extent.depth - 1) - first, 1, extent.width);
        if (allocation->holds(first, bytes)) return true;
        remark(format("%s %lu bytes %s is refused", action, bytes, describe_address(first, bytes).c_str()));
        throw hipErrorInvalidValue;
    }

    [[noreturn]] void refuse_as_unknown(const char* action) const {
        remark(format("%s %s is refused", action, describe_address(address_of(memory.ptr), 1).c_str()));
        throw hipErrorInvalidValue;
    }
};

struct Copy : OperationWith<hipMemcpy3DParms> {
    using OperationWith::OperationWith;

    Box target() const { return {parameters.dstPtr, parameters.dstPos}; }
    Box source() const { return {parameters.srcPtr, parameters.srcPos}; }

    // As in ROCm, the pointers decide the direction, whatever the kind says.
    void check() const {
        int kind = parameters.kind;
        require(unsigned(kind) <= hipMemcpyDefault || kind == device_to_device_without_kernel,
                hipErrorInvalidMemcpyDirection);
        require(!parameters.srcArray && !parameters.dstArray);
        if (is_empty(parameters.extent)) return;
        bool knows_target = target().check(parameters.extent, "a copy to");
        bool knows_source = source().check(parameters.extent, "a copy from");
        if (knows_target || knows_source || kind == hipMemcpyHostToHost || kind == hipMemcpyDefault) return;
        if (kind == hipMemcpyDeviceToHost) source().refuse_as_unknown("a copy from the device");
        target().refuse_as_unknown("a copy to the device");
    }

    bool is_synchronous() const override {
        return !find_allocation(address_of(target().memory.ptr)) || !find_allocation(address_of(source().memory.ptr));
    }

    void run() const override {
        check();  // again, since a graph's memory may have been freed
        auto [width, height, depth] = parameters.extent;
        for (u64 z = 0; z < depth && width; ++z)
            for (u64 y = 0; y < height; ++y)
                std::memmove(pointer_to(target().row(y, z)), pointer_to(source().row(y, z)), width);
    }
};

struct Fill : OperationWith<hipMemsetParams> {
    using OperationWith::OperationWith;

    u64 row_bytes() const { return advance(0, parameters.width, parameters.elementSize); }
    Box target() const { return {{parameters.dst, parameters.height > 1 ? parameters.pitch : row_bytes()}}; }

    void check() const {
        require(parameters.elementSize == 1 || parameters.elementSize == 2 || parameters.elementSize == 4);
        if (!parameters.width || !parameters.height) return;
        require(row_bytes() <= target().memory.pitch);
        if (!target().check({row_bytes(), parameters.height, 1}, "a memset of")) target().refuse_as_unknown("a memset");
    }

    void run() const override {
        check();
        for (u64 y = 0, bytes = row_bytes(); y < parameters.height && bytes; ++y) {
            std::byte* row = pointer_to(target().row(y, 0));
            std::memcpy(row, &parameters.value, parameters.elementSize);
            for (u64 done = parameters.elementSize; done < bytes; done *= 2)
                std::memcpy(row + done, row, std::min(done, bytes - done));
        }
    }
};

hipMemcpy3DParms pitched_copy(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                              size_t height, hipMemcpyKind kind) {
    return {.srcPtr = {const_cast<void*>(source), source_pitch, width, height},
            .dstPtr = {target, target_pitch, width, height},
            .extent = {width, height, 1},
            .kind = kind};
}

// hip_Memcpy2D and HIP_MEMCPY3D name their first two dimensions alike.
template <class DriverCopy>
hipMemcpy3DParms driver_rectangle(const DriverCopy& copy) {
    require(copy.srcMemoryType != hipMemoryTypeArray && copy.dstMemoryType != hipMemoryTypeArray);
    hipMemcpy3DParms box = pitched_copy(copy.dstMemoryType == hipMemoryTypeHost ? copy.dstHost : copy.dstDevice,
                                        copy.dstPitch ? copy.dstPitch : copy.WidthInBytes,
                                        copy.srcMemoryType == hipMemoryTypeHost ? copy.srcHost : copy.srcDevice,
                                        copy.srcPitch ? copy.srcPitch : copy.WidthInBytes, copy.WidthInBytes,
                                        copy.Height, hipMemcpyDefault);
    box.srcPos = {copy.srcXInBytes, copy.srcY, 0};
    box.dstPos = {copy.dstXInBytes, copy.dstY, 0};
    return box;
}

void copy_on(hipStream_t stream, const hipMemcpy3DParms& copy) { enqueue(stream, make_work(copy)); }

void copy_and_wait(const hipMemcpy3DParms& copy, hipStream_t stream = nullptr) {
    Work work = make_work(copy);
    wait_for(stream);
    enqueue(stream, work);
    wait_for(stream);
}

void fill_on(hipStream_t stream, void* target, unsigned value, unsigned element_bytes, size_t width, size_t height = 1,
             size_t pitch = 0) {
    enqueue(stream, make_work(hipMemsetParams{target, element_bytes, height, pitch, value, width}));
}

// A memset with no stream is asynchronous only if the host cannot see the memory.
void wait_if_visible(const void* target) {
    std::optional<Allocation> allocation = find_allocation(address_of(target));
    if (allocation && allocation->kind != MemoryKind::device && allocation->kind != MemoryKind::code) wait_for(nullptr);
}

void fill(void* target, unsigned value, unsigned element_bytes, size_t width, size_t height = 1, size_t pitch = 0) {
    fill_on(nullptr, target, value, element_bytes, width, height, pitch);
    wait_if_visible(target);
}

}  // namespace

Work make_work(const hipMemcpy3DParms& parameters) {
    Copy copy(hipGraphNodeTypeMemcpy, parameters);
    copy.check();
    return Work(new Copy(copy));
}

Work make_work(const hipMemsetParams& parameters) {
    Fill fill(hipGraphNodeTypeMemset, parameters);
    fill.check();
    return Work(new Fill(fill));
}

hipMemcpy3DParms linear_copy(void* target, const void* source, size_t bytes, hipMemcpyKind kind) {
    return pitched_copy(target, bytes, source, bytes, bytes, 1, kind);
}

hipMemcpy3DParms copy_to_symbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                                hipMemcpyKind kind) {
    require(kind != hipMemcpyHostToHost && kind != hipMemcpyDeviceToHost, hipErrorInvalidMemcpyDirection);
    return linear_copy(symbol_range(symbol, offset, bytes), source, bytes, kind);
}

hipMemcpy3DParms copy_from_symbol(void* target, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
    require(kind != hipMemcpyHostToHost && kind != hipMemcpyHostToDevice, hipErrorInvalidMemcpyDirection);
    return linear_copy(target, symbol_range(symbol, offset, bytes), bytes, kind);
}

hipMemcpy3DParms driver_copy(const HIP_MEMCPY3D& copy) {
    hipMemcpy3DParms box = driver_rectangle(copy);
    box.srcPos.z = copy.srcZ;
    box.dstPos.z = copy.dstZ;
    if (copy.srcHeight) box.srcPtr.ysize = copy.srcHeight;
    if (copy.dstHeight) box.dstPtr.ysize = copy.dstHeight;
    box.extent.depth = copy.Depth;
    return box;
}

HIP_STREAM_CALL(hipMemcpy, void* target, const void* source, size_t bytes, hipMemcpyKind kind) {
    copy_and_wait(linear_copy(target, source, bytes, kind));
}

HIP_STREAM_CALL(hipMemcpyAsync, void* target, const void* source, size_t bytes, hipMemcpyKind kind,
                hipStream_t stream) {
    copy_on(stream, linear_copy(target, source, bytes, kind));
}

HIP_CALL(hipMemcpyWithStream, void* target, const void* source, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
    copy_and_wait(linear_copy(target, source, bytes, kind), stream);
}

template <hipMemcpyKind kind>
static void directed_copy(void* target, const void* source, size_t bytes) {
    hipMemcpy_body(target, source, bytes, kind);
}
EXPORT_AS("hipMemcpyHtoD", Entry<directed_copy<hipMemcpyHostToDevice>>::call)
EXPORT_AS("hipMemcpyDtoH", Entry<directed_copy<hipMemcpyDeviceToHost>>::call)
EXPORT_AS("hipMemcpyDtoD", Entry<directed_copy<hipMemcpyDeviceToDevice>>::call)

template <hipMemcpyKind kind>
static void directed_copy_on(void* target, const void* source, size_t bytes, hipStream_t stream) {
    hipMemcpyAsync_body(target, source, bytes, kind, stream);
}
EXPORT_AS("hipMemcpyHtoDAsync", Entry<directed_copy_on<hipMemcpyHostToDevice>>::call)
EXPORT_AS("hipMemcpyDtoHAsync", Entry<directed_copy_on<hipMemcpyDeviceToHost>>::call)
EXPORT_AS("hipMemcpyDtoDAsync", Entry<directed_copy_on<hipMemcpyDeviceToDevice>>::call)

HIP_CALL(hipMemcpyPeerAsync, void* target, int target_device, const void* source, int source_device, size_t bytes,
         hipStream_t stream) {
    require_device(target_device);
    require_device(source_device);
    hipMemcpyAsync_body(target, source, bytes, hipMemcpyDeviceToDevice, stream);
}

HIP_CALL(hipMemcpyPeer, void* target, int target_device, const void* source, int source_device, size_t bytes) {
    hipMemcpyPeerAsync_body(target, target_device, source, source_device, bytes, nullptr);
}

HIP_STREAM_CALL(hipMemcpyToSymbol, const void* symbol, const void* source, size_t bytes, size_t offset,
                hipMemcpyKind kind) {
    copy_and_wait(copy_to_symbol(symbol, source, bytes, offset, kind));
}

HIP_STREAM_CALL(hipMemcpyToSymbolAsync, const void* symbol, const void* source, size_t bytes, size_t offset,
                hipMemcpyKind kind, hipStream_t stream) {
    copy_on(stream, copy_to_symbol(symbol, source, bytes, offset, kind));
}

HIP_STREAM_CALL(hipMemcpyFromSymbol, void* target, const void* symbol, size_t bytes, size_t offset,
                hipMemcpyKind kind) {
    copy_and_wait(copy_from_symbol(target, symbol, bytes, offset, kind));
}

HIP_STREAM_CALL(hipMemcpyFromSymbolAsync, void* target, const void* symbol, size_t bytes, size_t offset,
                hipMemcpyKind kind, hipStream_t stream) {
    copy_on(stream, copy_from_symbol(target, symbol, bytes, offset, kind));
}

HIP_STREAM_CALL(hipMemcpy2D, void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                size_t height, hipMemcpyKind kind) {
    copy_and_wait(pitched_copy(target, target_pitch, source, source_pitch, width, height, kind));
}

HIP_STREAM_CALL(hipMemcpy2DAsync, void* target, size_t target_pitch, const void* source, size_t source_pitch,
                size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    copy_on(stream, pitched_copy(target, target_pitch, source, source_pitch, width, height, kind));
}

HIP_STREAM_CALL(hipMemcpy3D, const hipMemcpy3DParms* copy) { copy_and_wait(required(copy)); }
HIP_STREAM_CALL(hipMemcpy3DAsync, const hipMemcpy3DParms* copy, hipStream_t stream) { copy_on(stream, required(copy)); }
HIP_CALL(hipDrvMemcpy3D, const HIP_MEMCPY3D* copy) { copy_and_wait(driver_copy(required(copy))); }
HIP_CALL(hipMemcpyParam2D, const hip_Memcpy2D* copy) { copy_and_wait(driver_rectangle(required(copy))); }
HIP_CALL(hipDrvMemcpy2DUnaligned, const hip_Memcpy2D* copy) { hipMemcpyParam2D_body(copy); }

HIP_CALL(hipDrvMemcpy3DAsync, const HIP_MEMCPY3D* copy, hipStream_t stream) {
    copy_on(stream, driver_copy(required(copy)));
}

HIP_CALL(hipMemcpyParam2DAsync, const hip_Memcpy2D* copy, hipStream_t stream) {
    copy_on(stream, driver_rectangle(required(copy)));
}

#if HIP_VERSION >= 70100000
static hipMemcpy3DParms peer_copy(const hipMemcpy3DPeerParms& copy) {
    require_device(copy.srcDevice);
    require_device(copy.dstDevice);
    return {copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray,
            copy.dstPos,   copy.dstPtr, copy.extent, hipMemcpyDeviceToDevice};
}

HIP_CALL(hipMemcpy3DPeer, const hipMemcpy3DPeerParms* copy) { copy_and_wait(peer_copy(required(copy))); }

HIP_CALL(hipMemcpy3DPeerAsync, const hipMemcpy3DPeerParms* copy, hipStream_t stream) {
    copy_on(stream, peer_copy(required(copy)));
}

// A length of zero means that the rows, or the layers, are packed.
static hipPitchedPtr operand_memory(const hipMemcpy3DOperand& operand, const hipExtent& extent) {
    require(operand.type == hipMemcpyOperandTypePointer);
    const auto& [address, row_length, layer_height, hint] = operand.op.ptr;
    return {address, row_length ? row_length : extent.width, extent.width, layer_height ? layer_height : extent.height};
}

HIP_CALL(hipMemcpy3DBatchAsync, size_t count, const hipMemcpy3DBatchOp* copies, size_t* failed, u64 flags,
         hipStream_t stream) {
    require(count && copies && flags == 0);
    for (size_t index = 0; index < count; ++index) {
        const hipMemcpy3DBatchOp& copy = copies[index];
        required(failed) = index;
        copy_on(stream, {.srcPtr = operand_memory(copy.src, copy.extent),
                         .dstPtr = operand_memory(copy.dst, copy.extent),
                         .extent = copy.extent,
                         .kind = hipMemcpyDefault});
    }
    *failed = SIZE_MAX;
}
#endif

HIP_STREAM_CALL(hipMemset, void* target, int value, size_t bytes) { fill(target, u8(value), 1, bytes); }
HIP_CALL(hipMemsetD8, void* target, u8 value, size_t count) { fill(target, value, 1, count); }
HIP_CALL(hipMemsetD16, void* target, u16 value, size_t count) { fill(target, value, 2, count); }
HIP_CALL(hipMemsetD32, void* target, u32 value, size_t count) { fill(target, value, 4, count); }

HIP_STREAM_CALL(hipMemsetAsync, void* target, int value, size_t bytes, hipStream_t stream) {
    fill_on(stream, target, u8(value), 1, bytes);
}

HIP_CALL(hipMemsetD8Async, void* target, u8 value, size_t count, hipStream_t stream) {
    fill_on(stream, target, value, 1, count);
}

HIP_CALL(hipMemsetD16Async, void* target, u16 value, size_t count, hipStream_t stream) {
    fill_on(stream, target, value, 2, count);
}

HIP_CALL(hipMemsetD32Async, void* target, u32 value, size_t count, hipStream_t stream) {
    fill_on(stream, target, value, 4, count);
}

HIP_STREAM_CALL(hipMemset2D, void* target, size_t pitch, int value, size_t width, size_t height) {
    fill(target, u8(value), 1, width, height, pitch);
}

HIP_STREAM_CALL(hipMemset2DAsync, void* target, size_t pitch, int value, size_t width, size_t height,
                hipStream_t stream) {
    fill_on(stream, target, u8(value), 1, width, height, pitch);
}

HIP_STREAM_CALL(hipMemset3DAsync, hipPitchedPtr target, int value, hipExtent extent, hipStream_t stream) {
    if (is_empty(extent)) return;
    Box box{target};
    box.check(extent, "a memset of");
    for (u64 z = 0; z < extent.depth; ++z)
        fill_on(stream, pointer_to(box.row(0, z)), u8(value), 1, extent.width, extent.height, target.pitch);
}

HIP_STREAM_CALL(hipMemset3D, hipPitchedPtr target, int value, hipExtent extent) {
    hipMemset3DAsync_body(target, value, extent, nullptr);
    wait_if_visible(target.ptr);
}

}  // namespace emulator
