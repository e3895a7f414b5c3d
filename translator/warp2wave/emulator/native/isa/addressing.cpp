#include "isa/addressing.h"

namespace emulator {
namespace {

Trap bad_access(const Request& request, const std::string& where) {
    constexpr const char* verbs[] = {"read", "write", "atomic update"};
    return {FaultKind::memory,
            format("invalid %u-byte %s %s", request.bytes, verbs[int(request.access)], where.c_str()), request.lane};
}

bool allows(const Allocation& allocation, const Request& request) {
    return allocation.holds(request.address, request.bytes) &&
           (allocation.is_writable || request.access == Access::read);
}

[[gnu::noinline]] const Allocation& look_up(Surroundings& surroundings, Allocation& recent, Request request) {
    if (u64 releases = release_count.load(std::memory_order_relaxed); releases != surroundings.recent_as_of) {
        surroundings.recent = {};
        surroundings.recent_as_of = releases;
    }
    // Lanes may spread over several allocations, which other instructions have then seen. That saves taking a lock.
    for (const Allocation& other : surroundings.recent)
        if (allows(other, request)) return recent = other;
    std::optional<Allocation> found = find_allocation(request.address);
    if (!found || !allows(*found, request))
        throw bad_access(
            request, format("at 0x%lx, %s", request.address, describe_address(request.address, request.bytes).c_str()));
    return recent = *found;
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

// The values of an address register that are in bounds. They may wrap.
struct Bounds {
    u32 first, last_offset;
};

// Sets `offsets` to how far each lane of `address` is into `bounds`, and tells whether all active lanes are inside.
// The second register of a wide address must be the same in all of them.
template <bool is_wide>
[[gnu::always_inline]] inline bool measure(const Row* address, Bounds bounds, u64 exec, Row& offsets) {
    int leader = std::countr_zero(exec);
    Chunk leaders_offset = address[0][leader] - bounds.first, leaders_top = address[is_wide][leader];
    Chunk highest = 0, other_tops = 0;
    auto visit = [&](int at, Chunk is_active) __attribute__((always_inline)) {
        Chunk own = ((chunks_of(address[0])[at] - bounds.first) & is_active) | (leaders_offset & ~is_active);
        chunks_of(offsets)[at] = own;
        highest = __builtin_elementwise_max(highest, own);
        if (is_wide) other_tops |= (chunks_of(address[1])[at] ^ leaders_top) & is_active;
    };
    if (exec == all_lanes) {
#pragma unroll
        for (int at = 0; at < chunk_count; ++at) visit(at, ~0u);
    } else {
        for (auto [at, end] = ChunkRange::around(exec); at < end; ++at)
            visit(at, condition_of(bits_in_chunk(exec, at)));
    }
    return bits_of(Chunk((highest > bounds.last_offset) | (other_tops != 0))) == 0;
}

void add_stack_starts(const Wave& wave, Row& offsets) {
    for (int lane = 0; lane < lane_count; ++lane) offsets[lane] += lane * wave.scratch_bytes;
}

u64 global_address(const Wave& wave, const Instruction& instruction, i64 offset, int lane) {
    const Operand& base = instruction.operands[base_operand];
    const Row* rows = wave.rows(instruction.operands[address_operand]);
    return offset + (base.kind == Operand::scalar ? wave.read<u64>(base) + rows[0][lane] : get_lane<u64>(rows, lane));
}

bool is_in_aperture(const Instruction& instruction, u64 address, u64 aperture) {
    return address - aperture < aperture_bytes && instruction.opcode->space == Space::flat;
}

bool find_global_window(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access,
                        Window& window) {
    int leader = std::countr_zero(wave.exec());
    u64 address = global_address(wave, instruction, offset, leader), before, size;
    bool is_stack = is_in_aperture(instruction, address, scratch_aperture);
    if (is_stack || is_in_aperture(instruction, address, lds_aperture)) {
        before = u32(address);
        size = is_stack ? wave.scratch_bytes : wave.lds.size();
        if (before + bytes > size) return false;
        window.start = is_stack ? wave.scratch : wave.lds.data();
    } else {
        const Allocation& allocation = allocation_for(wave, instruction, {address, bytes, access, leader});
        before = address - allocation.base;
        size = allocation.size;
        window.start = pointer_to(allocation.base);
    }
    // The window is as much of the memory as the low register can reach.
    const Row* rows = wave.rows(instruction.operands[address_operand]);
    u32 low = rows[0][leader], down = std::min<u64>(before, low), up = std::min<u64>(size - bytes - before, ~low);
    window.start += before - down;
    bool is_inside = instruction.operands[base_operand].kind == Operand::scalar
                         ? measure<false>(rows, {low - down, down + up}, wave.exec(), window.offsets)
                         : measure<true>(rows, {low - down, down + up}, wave.exec(), window.offsets);
    if (is_stack) add_stack_starts(wave, window.offsets);
    return is_inside;
}

bool find_lds_window(const Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Window& window) {
    window.start = wave.lds.data();
    return bytes <= wave.lds.size() &&
           measure<false>(wave.rows(instruction.operands[address_operand]), {-offset, u32(wave.lds.size() - bytes)},
                          wave.exec(), window.offsets);
}

bool find_scratch_window(const Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Window& window) {
    static constexpr Row zeros = {};
    const Operand& address = instruction.operands[address_operand];
    offset += wave.read<u32>(instruction.operands[base_operand]);
    window.start = wave.scratch;
    if (bytes > wave.scratch_bytes ||
        !measure<false>(address.kind == Operand::vector ? wave.rows(address) : &zeros,
                        {-offset, wave.scratch_bytes - bytes}, wave.exec(), window.offsets))
        return false;
    add_stack_starts(wave, window.offsets);
    return true;
}

void resolve_global(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access,
                    Pointers& pointers) {
    for_each_lane(wave.exec(), [&](int lane) {
        u64 address = global_address(wave, instruction, offset, lane);
        if (is_in_aperture(instruction, address, lds_aperture)) {
            pointers[lane] = in_lds(wave, {u32(address), bytes, access, lane});
        } else if (is_in_aperture(instruction, address, scratch_aperture)) {
            pointers[lane] = in_scratch(wave, {u32(address), bytes, access, lane});
        } else {
            allocation_for(wave, instruction, {address, bytes, access, lane});
            pointers[lane] = pointer_to(address);
        }
    });
}

void resolve_lds(const Wave& wave, const Instruction& instruction, u32 offset, u32 bytes, Access access,
                 Pointers& pointers) {
    const Row& addresses = *wave.rows(instruction.operands[address_operand]);
    for_each_lane(wave.exec(),
                  [&](int lane) { pointers[lane] = in_lds(wave, {addresses[lane] + offset, bytes, access, lane}); });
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
    std::span<std::byte> nowhere = past_buffers_bound();
    std::ranges::fill(nowhere, std::byte{});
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

std::span<std::byte> past_buffers_bound() {
    alignas(widest_access) static thread_local std::array<std::byte, widest_access> nowhere;
    return nowhere;
}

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

[[gnu::always_inline]] const Allocation& allocation_for(Wave& wave, const Instruction& instruction,
                                                        const Request& request) {
    Surroundings& surroundings = *wave.surroundings;
    Allocation& recent = surroundings.recent[instruction.address / 8 % surroundings.recent.size()];
    bool is_fresh = release_count.load(std::memory_order_relaxed) == surroundings.recent_as_of;
    return is_fresh && allows(recent, request) ? recent : look_up(surroundings, recent, request);
}

bool find_window(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Window& window) {
    Space space = instruction.opcode->space;
    if (wave.exec() == 0 || space == Space::buffer) return false;
    if (space == Space::lds) return find_lds_window(wave, instruction, offset, bytes, window);
    if (space == Space::scratch) return find_scratch_window(wave, instruction, offset, bytes, window);
    return find_global_window(wave, instruction, offset, bytes, access, window);
}

void resolve(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Pointers& pointers) {
    if (Window window; find_window(wave, instruction, offset, bytes, access, window))
        return for_each_lane(wave.exec(), [&](int lane) { pointers[lane] = window.start + window.offsets[lane]; });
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
