// The initial state of a wave, from the kernel descriptor that LLVM's AMDGPUUsage lays out.
#include "machine/workgroup.h"

namespace emulator {
namespace {

struct KernelDescriptor {
    u32 lds_bytes, scratch_bytes, argument_bytes, reserved0;
    i64 entry_offset;
    u32 reserved1[5];
    u32 resources3, resources1, resources2;
    u16 properties, preload;
    u32 reserved2;
};
static_assert(sizeof(KernelDescriptor) == 64);

// A kernel with preloaded arguments starts with code that loads them for older firmware.
constexpr u64 preload_prologue_bytes = 256;

std::vector<u32> user_registers_of(const KernelDescriptor& descriptor, const Dispatch& dispatch,
                                   const KernelArguments& arguments) {
    // In the order of the properties' bits. The zeros are the scratch buffer, the dispatch's id and the scratch base.
    const std::pair<int, u64> offered[] = {
        {4, 0}, {2, arguments.packet_address()},      {2, arguments.queue_address()}, {2, arguments.address()}, {2, 0},
        {2, 0}, {1, scratch_bytes_per_lane(dispatch)}};
    std::vector<u32> registers;
    for (size_t bit = 0; bit < std::size(offered); ++bit) {
        if (!bit_field(descriptor.properties, bit, 1)) continue;
        for (auto [count, value] = offered[bit]; count--; value >>= 32) registers.push_back(value);
    }
    const u32* preloaded = reinterpret_cast<u32*>(arguments.address()) + bit_field(descriptor.preload, 7, 9);
    registers.insert(registers.end(), preloaded, preloaded + bit_field(descriptor.preload, 0, 7));
    registers.resize(bit_field(descriptor.resources2, 1, 5), garbage);
    return registers;
}

}  // namespace

WaveStart::WaveStart(const Dispatch& dispatch, const KernelArguments& arguments) : dispatch(dispatch) {
    u64 address = dispatch.kernel->descriptor;
    auto descriptor = read_unaligned<KernelDescriptor>(pointer_to(address));
    entry = CodeObject::instruction_at(address + descriptor.entry_offset +
                                       (descriptor.preload ? preload_prologue_bytes : 0));
    if (!entry) throw Trap{FaultKind::emulator, "its descriptor points at no instruction"};
    user_registers = user_registers_of(descriptor, dispatch, arguments);
    id_axes = bit_field(descriptor.resources2, 7, 3);
    // Rounding and denormals, then the DX10 clamp and IEEE bits.
    mode = bit_field(descriptor.resources1, 12, 8) | bit_field(descriptor.resources1, 21, 1) << 8 |
           bit_field(descriptor.resources1, 23, 1) << 9;
    for (u32 z = 0; z < dispatch.block.z; ++z)
        for (u32 y = 0; y < dispatch.block.y; ++y)
            for (u32 x = 0; x < dispatch.block.x; ++x) thread_ids.push_back(x | y << 10 | z << 20);
    thread_ids.resize(round_up(thread_ids.size(), lane_count), garbage);
}

}  // namespace emulator
