// From a memory instruction's operands to checked host pointers.
#pragma once

#include "isa/opcode.h"

namespace emulator {

enum class Access : u8 { read, write, atomic };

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

using Pointers = std::array<std::byte*, lane_count>;

// Sets the pointer of each active lane to `bytes` bytes, `offset` past its address. Throws Trap.
void resolve(Wave& wave, const Instruction& instruction, i32 offset, u32 bytes, Access access, Pointers& pointers);

}  // namespace emulator
