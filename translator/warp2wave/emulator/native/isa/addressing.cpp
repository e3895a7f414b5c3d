#include "isa/addressing.h"

namespace emulator {
namespace {

using Addresses = std::array<u64, lane_count>;

Trap bad_access(const Request& request, const std::string& where) {
    constexpr const char* verbs[] = {"read", "write", "atomic update"};
    return {FaultKind::memory,
            format("invalid %u-byte %s %s", request.bytes, verbs[int(request.access)], where.c_str()), request.lane};
}

bool allows(const Allocation& allocation, const Request& request) {
    return allocation.holds(request.address, request.bytes) &&
           (allocation.is_writable || request.access == Access::read);
}

Allocation& recent_allocation(Wave& wave, const Instruction& instruction) {
    Surroundings& surroundings = *wave.surroundings;
    if (u64 releases = release_count.load(std::memory_order_relaxed); releases != surroundings.recent_as_of) {
        surroundings.recent = {};
        surroundings.recent_as_of = releases;
    }
    return surroundings.recent[instruction.address / 8 % surroundings.recent.size()];
}

// The compiler widens an aligned load of 12 bytes to 16, so a read of the LDS need only start in bounds.
u64 lds_limit(const Wave& wave, u32 bytes, Access access) {
    u64 size = wave.lds.size(), readable = access == Access::read ? round_up(size, widest_access) : size;
    return readable < bytes ? 0 : std::min(size, readable - bytes + 1);
}

std::byte* in_lds(const Wave& wave, const Request& request) {
    if (request.address >= lds_limit(wave, request.bytes, request.access))
        throw bad_access(request,
                         format("at offset %d of %zu bytes of shared memory", i32(request.address), wave.lds.size()));
    return wave.lds.data() + request.address;
}

std::byte* in_scratch(const Wave& wave, const Request& request) {
    if (request.address + request.bytes > wave.scratch_bytes)
        throw bad_access(request, format("at offset %d of a thread's %u-byte stack: a local array is overrun, or "
                                         "recursion needs a larger hipLimitStackSize",
                                         i32(request.address), wave.scratch_bytes));
    return wave.scratch + u64(request.lane) * wave.scratch_bytes + request.address;
}

// Whether every active lane's value, less `base`, is below `limit`. One pass with no branch serves nearly all accesses.
template <class T>
bool all_below(const T* values, T base, T limit, u64 exec) {
    T outside = 0;
    for (int lane = 0; lane < lane_count; ++lane) outside |= T(values[lane] - base >= limit) & T(exec >> lane);
    return !outside;
}

Addresses global_addresses(const Wave& wave, const Instruction& instruction, i64 offset) {
    const Operand& base = instruction.operands[base_operand];
    const Row* rows = wave.rows(instruction.operands[address_operand]);
    Addresses addresses;
    if (base.kind == Operand::scalar) {
        u64 start = wave.read<u64>(base) + offset;
        for (int lane = 0; lane < lane_count; ++lane) addresses[lane] = start + rows[0][lane];
    } else {
        for (int lane = 0; lane < lane_count; ++lane) addresses[lane] = get_lane<u64>(rows, lane) + offset;
    }
    return addresses;
}

void resolve_global(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access,
                    Pointers& pointers) {
    Addresses addresses = global_addresses(wave, instruction, offset);
    std::memcpy(pointers.data(), addresses.data(), sizeof addresses);
    const Allocation& recent = recent_allocation(wave, instruction);
    if (allows(recent, {recent.base, bytes, access}) &&
        all_below(addresses.data(), recent.base, recent.size - bytes + 1, wave.exec()))
        return;
    bool is_flat = instruction.opcode->space == Space::flat;
    for_each_lane(wave.exec(), [&](int lane) {
        u64 address = addresses[lane], within = u32(address);
        if (is_flat && address - within == lds_aperture)
            pointers[lane] = in_lds(wave, {within, bytes, access, lane});
        else if (is_flat && address - within == scratch_aperture)
            pointers[lane] = in_scratch(wave, {within, bytes, access, lane});
        else if (Request request{address, bytes, access, lane}; !allows(recent, request))
            allocation_for(wave, instruction, request);
    });
}

void resolve_lds(const Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Access access,
                 Pointers& pointers) {
    const Row& addresses = *wave.rows(instruction.operands[address_operand]);
    if (!all_below<u32>(addresses.lanes, -offset, lds_limit(wave, bytes, access), wave.exec()))
        for_each_lane(wave.exec(), [&](int lane) { in_lds(wave, {addresses[lane] + offset, bytes, access, lane}); });
    std::byte* start = wave.lds.data();
    for (int lane = 0; lane < lane_count; ++lane) pointers[lane] = start + (addresses[lane] + offset);
}

void resolve_scratch(const Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Access access,
                     Pointers& pointers) {
    const Operand& address = instruction.operands[address_operand];
    offset += wave.read<u32>(instruction.operands[base_operand]);
    for_each_lane(wave.exec(), [&](int lane) {
        u32 own = address.kind == Operand::vector ? (*wave.rows(address))[lane] : 0;
        pointers[lane] = in_scratch(wave, {own + offset, bytes, access, lane});
    });
}

// Past a buffer's own bound, reads give zero and writes are dropped, by design.
void resolve_buffer(Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Access access,
                    Pointers& pointers) {
    auto [where, how] = read_unaligned<std::array<u64, 2>>(&wave.scalars[instruction.operands[base_operand].index]);
    u64 stride = bit_field(where, 48, 14), records = u32(how);
    if (bit_field(where, 63, 1) || bit_field(how, 55, 1))
        throw Trap{FaultKind::unsupported, "the emulator lacks swizzled buffers"};
    u64 shared_offset = wave.read<u32>(instruction.operands[offset_operand]);
    const Row* rows = wave.rows(instruction.operands[address_operand]);
    alignas(widest_access) static thread_local std::array<std::byte, widest_access> nowhere;
    nowhere = {};
    for_each_lane(wave.exec(), [&](int lane) {
        u64 index = instruction.has_index_register ? rows[0][lane] : 0;
        u64 own = u32(offset + (instruction.has_offset_register ? rows[instruction.has_index_register][lane] : 0));
        bool is_inside = stride ? index < records : shared_offset + own + bytes <= records;
        u64 address = bit_field(where, 0, 48) + shared_offset + index * stride + own;
        if (is_inside) allocation_for(wave, instruction, {address, bytes, access, lane});
        pointers[lane] = is_inside ? pointer_to(address) : nowhere.data();
    });
}

}  // namespace

void arrange_operands(Instruction& instruction, Access access) {
    auto written = std::exchange(instruction.operands, {});
    Space space = instruction.opcode->space;
    bool has_result = access == Access::read || (access == Access::atomic && instruction.returns_old);
    auto next = written.begin();
    if (space == Space::buffer) {  // one operand is both data and result
        instruction.operands = {
            has_result ? written[0] : Operand{}, written[1], written[0], {}, written[2], written[3]};
        return;
    }
    if (has_result) instruction.operands[result_operand] = *next++;
    instruction.operands[address_operand] = *next++;
    if (access != Access::read) instruction.operands[data_operand] = *next++;
    instruction.operands[space == Space::lds ? second_data_operand : base_operand] = *next;
}

const Allocation& allocation_for(Wave& wave, const Instruction& instruction, const Request& request) {
    Allocation& recent = recent_allocation(wave, instruction);
    if (allows(recent, request)) return recent;
    // Lanes may spread over several allocations, which other instructions have then seen. That saves taking a lock.
    for (const Allocation& other : wave.surroundings->recent)
        if (allows(other, request)) return recent = other;
    std::optional<Allocation> found = find_allocation(request.address);
    if (!found || !allows(*found, request))
        throw bad_access(
            request, format("at 0x%lx, %s", request.address, describe_address(request.address, request.bytes).c_str()));
    return recent = *found;
}

void resolve(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Pointers& pointers) {
    switch (instruction.opcode->space) {
        case Space::lds:
            return resolve_lds(wave, instruction, offset, bytes, access, pointers);
        case Space::scratch:
            return resolve_scratch(wave, instruction, offset, bytes, access, pointers);
        case Space::buffer:
            return resolve_buffer(wave, instruction, offset, bytes, access, pointers);
        default:
            return resolve_global(wave, instruction, offset, bytes, access, pointers);
    }
}

}  // namespace emulator
