// What surrounds every vector operation: fetching sources, modifiers, floating-point modes, and the EXEC mask.
#pragma once

#include "isa/opcode.h"

namespace emulator {

constexpr int most_sources = 4;

Opcode vector_opcode(LaneLoop loop, LaneLoop clamping_loop, std::optional<Type> result, bool has_flags,
                     std::span<const Type> sources);
void prepare_vector(Instruction& instruction);
void execute_vector(Wave& wave, const Instruction& instruction);

// The rows of a source with its modifiers applied: the registers themselves, or else `spare`.
const Row* fetch_source(const Wave& wave, const Operand& operand, Type type, Row* spare);

// Runs an opcode's loop in the wave's floating-point mode, and applies the output modifiers.
void compute(const Wave& wave, const Instruction& instruction, const Row* const* sources, Row* result, Row* flags);

void write_lanes(Row& destination, const Row& values, u64 lanes);

}  // namespace emulator
