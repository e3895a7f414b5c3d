// Operands, as LLVM prints them.
#pragma once

#include "isa/opcode.h"

namespace emulator {

std::optional<i64> parse_integer(std::string_view text, int base = 10);
std::optional<Operand> parse_operand(std::string_view text);
// Gives a constant the bits that it has as an operand of `type`.
void apply_type(Operand& operand, Type type);

}  // namespace emulator
