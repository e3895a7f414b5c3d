// What one instruction has cost, over all the times that it was issued.
#pragma once

#include "base.h"

namespace emulator::profile {

struct Traffic {
    u64 lds_accesses, lds_phases, lds_bank_conflicts;
    u64 global_accesses, global_bytes, cache_lines;
    u64 scratch_bytes_loaded, scratch_bytes_stored;

    void operator+=(const Traffic& other) {
        lds_accesses += other.lds_accesses;
        lds_phases += other.lds_phases;
        lds_bank_conflicts += other.lds_bank_conflicts;
        global_accesses += other.global_accesses;
        global_bytes += other.global_bytes;
        cache_lines += other.cache_lines;
        scratch_bytes_loaded += other.scratch_bytes_loaded;
        scratch_bytes_stored += other.scratch_bytes_stored;
    }
};

// tallies.py reads these as rows of words, in this order.
struct Tally {
    u64 kernel;  // its number in the file
    // Addresses in the code object: of the instruction, of the latest call, and of the call in the kernel itself.
    u64 address, inner_call, outer_call;

    u64 instructions, matrix_instructions, lds_instructions;
    Traffic traffic;
    u64 global_loads, instructions_before_wait, matrix_before_wait;
};

// Tallies lie in a mapped file of the session. So a launch writes nothing out, and a crash loses nothing.
class TallyFile {
public:
    TallyFile();

    const std::string& name() const { return name_; }
    // Zeroed, and valid until the process ends. There may be fewer than `wanted`, but not none.
    std::span<Tally> allocate(size_t wanted);

private:
    void grow();

    std::string name_;
    u64 bytes_ = 0;
    std::span<Tally> unused_;
};

}  // namespace emulator::profile
