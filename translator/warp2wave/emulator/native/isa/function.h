// The instructions of one function. They are decoded on first use, since libraries bring thousands that never run.
#pragma once

#include "isa/instruction.h"

namespace emulator {

class Function {
public:
    Function(std::string_view listing, u64 image_address) : listing_(listing), image_address_(image_address) {}

    // Null if no instruction starts at `address`.
    const Instruction* instruction_at(u64 address);

private:
    void decode_all();
    const Instruction* find(u64 address) const;

    std::string_view listing_;
    u64 image_address_;
    std::once_flag is_decoded_;
    std::vector<Instruction> instructions_;
};

}  // namespace emulator
