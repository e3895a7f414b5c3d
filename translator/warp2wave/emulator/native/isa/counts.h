// How many instructions were issued, by class.
#pragma once

#include "base.h"

namespace emulator {

enum class InstructionClass : u8 { scalar, branch, wait, scalar_memory, vector, matrix, vector_memory, lds };
constexpr std::array class_names = {"scalar", "branch", "wait",          "scalar_memory",
                                    "vector", "matrix", "vector_memory", "lds"};

struct Counts {
    std::array<u64, class_names.size()> issued = {}, active_lanes = {};

    void add(InstructionClass kind, u64 exec) {
        ++issued[int(kind)];
        active_lanes[int(kind)] += std::popcount(exec);
    }

    void operator+=(const Counts& other) {
        for (size_t kind = 0; kind < issued.size(); ++kind) {
            issued[kind] += other.issued[kind];
            active_lanes[kind] += other.active_lanes[kind];
        }
    }
};

}  // namespace emulator
