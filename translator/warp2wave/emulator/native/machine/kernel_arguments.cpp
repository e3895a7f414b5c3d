#include "machine/kernel_arguments.h"

#include "isa/wave.h"

namespace emulator {
namespace {

struct DispatchPacket {
    u16 header, dimensions;
    u16 block[3], reserved;
    u32 threads[3];
    u32 scratch_bytes, lds_bytes;
    u64 descriptor, arguments;
};

struct GridState {
    u64 multi_grid_barrier;
    u32 grid_id, grid_count;
    u64 threads_before, threads_in_all;
    u32 arrivals, unused;
    u32 workgroups;
};

// The bookkeeping of the device's malloc, which starts as zeros.
struct DeviceHeap : InternalBuffer {
    DeviceHeap() : InternalBuffer(128 << 10) {}
};

u32 along(const Extent& extent, char axis) { return axis == 'x' ? extent.x : axis == 'y' ? extent.y : extent.z; }

// HIP always dispatches in three dimensions.
constexpr u16 dimensions = 3;

u64 hidden_value(std::string_view kind, const Dispatch& dispatch, const KernelArguments& arguments, u64 hostcall_queue,
                 u64 grid_barrier) {
    kind.remove_prefix(std::strlen("hidden_"));
    if (kind.starts_with("block_count_")) return along(dispatch.grid, kind.back());
    if (kind.starts_with("group_size_")) return along(dispatch.block, kind.back());
    if (kind == "grid_dims") return dimensions;
    if (kind == "hostcall_buffer") return hostcall_queue;
    if (kind == "multigrid_sync_arg") return grid_barrier;
    if (kind == "heap_v1") return immortal<DeviceHeap>().address();
    if (kind == "dynamic_lds_size") return dispatch.dynamic_lds_bytes;
    if (kind == "queue_ptr") return arguments.queue_address();
    if (kind == "private_base") return scratch_aperture >> 32;
    if (kind == "shared_base") return lds_aperture >> 32;
    if (kind == "printf_buffer")
        throw Trap{FaultKind::unsupported, "the emulator lacks buffered printf: build with -mprintf-kind=hostcall"};
    return 0;  // remainders and offsets of the grid, and queues that HIP does not use
}

}  // namespace

GridBarrier::GridBarrier(const Dispatch& dispatch) : buffer_(sizeof(GridState)) {
    write_unaligned(buffer_.data(), GridState{.grid_count = 1,
                                              .threads_in_all = dispatch.grid.count() * dispatch.block.count(),
                                              .workgroups = u32(dispatch.grid.count())});
}

KernelArguments::KernelArguments(const Dispatch& dispatch, u64 hostcall_queue, u64 grid_barrier)
    : buffer_(packet_bytes + queue_bytes + round_up(dispatch.kernel->argument_bytes + 1, 64)) {
    const Kernel& kernel = *dispatch.kernel;
    const auto &grid = dispatch.grid, &block = dispatch.block;
    write_unaligned(buffer_.data(), DispatchPacket{.dimensions = dimensions,
                                                   .block = {u16(block.x), u16(block.y), u16(block.z)},
                                                   .threads = {grid.x * block.x, grid.y * block.y, grid.z * block.z},
                                                   .scratch_bytes = scratch_bytes_per_lane(dispatch),
                                                   .lds_bytes = kernel.lds_bytes + dispatch.dynamic_lds_bytes,
                                                   .descriptor = kernel.descriptor,
                                                   .arguments = address()});
    std::byte* start = pointer_to(address());
    std::copy_n(dispatch.arguments.begin(), std::min<u64>(dispatch.arguments.size(), kernel.argument_bytes), start);
    for (const KernelArgument& argument : kernel.hidden_arguments) {
        u64 value = hidden_value(argument.kind, dispatch, *this, hostcall_queue, grid_barrier);
        std::memcpy(start + argument.offset, &value, std::min<u64>(argument.size, sizeof value));
    }
}

u32 scratch_bytes_per_lane(const Dispatch& dispatch) {
    const Kernel& kernel = *dispatch.kernel;
    // Hardware gives a wave its scratch in steps of 1 KiB.
    return round_up(std::max(kernel.scratch_bytes, kernel.has_dynamic_stack ? dispatch.stack_bytes : 0), 16);
}

}  // namespace emulator
