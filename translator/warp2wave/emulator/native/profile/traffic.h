// What a memory instruction asks of the LDS's banks, the caches and the stack.
#pragma once

#include "isa/wave.h"
#include "profile/tally.h"

namespace emulator::profile {

class TrafficMeter {
public:
    // For a vector instruction that is about to run, and may then overwrite its addresses. Throws Trap, as it would.
    Traffic measure(Wave& wave, const Instruction& instruction);

private:
    // An instruction mostly repeats its pattern at another place, which has the same traffic.
    struct Pattern {
        Row offsets;
        const Opcode* opcode = nullptr;
        u64 lanes;
        Traffic traffic;
    };

    std::array<Pattern, 251> recent_;  // by a hash of the instruction's address
};

}  // namespace emulator::profile
