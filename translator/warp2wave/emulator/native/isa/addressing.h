// From a memory instruction's operands to checked host pointers.
#pragma once

#include "isa/opcode.h"

namespace emulator {

// Where `arrange_operands` puts a memory instruction's operands.
enum MemoryOperand { result_operand, address_operand, data_operand, second_data_operand, base_operand, offset_operand };
void arrange_operands(Instruction& instruction, Access access);

struct Request {
    u64 address;
    u32 bytes;
    Access access;
    int lane = -1;
};

// Throws Trap unless one allocation holds the whole request and allows it.
const Allocation& allocation_for(Wave& wave, const Instruction& instruction, const Request& request);

// The usual access, whose lanes all lie in one allocation, in the LDS or in their stacks.
struct Window {
    std::byte* start;
    Row offsets;  // An inactive lane of the chunks around the active ones has one that is safe to read.
};

// Finds where each active lane has `bytes` bytes, `offset` past its address. If it is false, `resolve` must look at
// each lane. Throws Trap.
bool find_window(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Window& window);

// Of the first access or, where an LDS instruction makes two, the second.
inline i32 byte_offset(const Instruction& instruction, bool is_second) {
    const Opcode& opcode = *instruction.opcode;
    i32 offset = is_second ? instruction.second_offset : instruction.offset;
    return opcode.pair_stride ? offset * opcode.bytes * opcode.pair_stride : offset;
}

u64 scalar_address(const Wave& wave, const Instruction& instruction);

// Where the lanes point that lie past a buffer's own bound.
std::span<std::byte> past_buffers_bound();

using Pointers = std::array<std::byte*, lane_count>;

// Sets the pointer of each active lane to `bytes` bytes, `offset` past its address. Throws Trap.
void resolve(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Pointers& pointers);

}  // namespace emulator
