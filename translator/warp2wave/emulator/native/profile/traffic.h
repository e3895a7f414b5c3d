// What a memory instruction asks of the LDS's banks, the caches and the stack.
#pragma once

#include "isa/wave.h"
#include "profile/tally.h"

namespace emulator::profile {

// For a vector instruction that is about to run, and may then overwrite its addresses. True if it reaches global
// memory. Throws Trap, as the instruction would.
bool add_traffic(Wave& wave, const Instruction& instruction, Tally& tally);

}  // namespace emulator::profile
