// Reading llvm-objdump's listing.
#pragma once

#include "isa/instruction.h"

namespace emulator {

// `line` must outlive the result. What the emulator lacks decodes with no opcode, and traps if it is reached.
Instruction decode(std::string_view line);

// The pattern of a DPP control such as `row_shr:1`, if it is one.
std::optional<std::array<i8, lane_count>> dpp_sources(std::string_view control, unsigned argument);

template <class Visit>
void for_each_instruction_line(std::string_view listing, Visit visit) {
    while (!listing.empty()) {
        std::string_view line = listing.substr(0, listing.find('\n'));
        if (line.starts_with('\t') && line.find("//") != line.npos) visit(line.substr(1));
        listing.remove_prefix(std::min(line.size() + 1, listing.size()));
    }
}

}  // namespace emulator
