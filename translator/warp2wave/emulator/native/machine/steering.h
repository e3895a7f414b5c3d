// Traces a workgroup's waves, and finds the instructions that its branches depend on, through registers and memory.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "isa/register_use.h"

namespace emulator {

namespace profile {
class WaveProfile;
}

struct TracedStep {
    const Instruction* instruction;
    const RegisterUse* use;
    u64 lanes;
    u64 inputs, outputs;     // digests of the registers that it read, and of what it loaded
    std::vector<u64> words;  // of memory, as the host's addresses
    bool steers;
};

class Steering {
public:
    // Runs a wave until it stops, or for very many steps. Throws Trap.
    const std::vector<TracedStep>& trace(Wave& wave, profile::WaveProfile* profile);

private:
    using WantedLanes = std::array<u64, all_registers>;

    // Those that steer any workgroup that is being traced, since each may be steered by what another stores.
    struct SteeringWords {
        std::mutex mutex;
        std::unordered_set<u64> words;
    };

    static std::shared_ptr<SteeringWords> shared_words();
    void walk_back(WantedLanes wanted);

    std::vector<TracedStep> steps_;
    std::unordered_map<const Instruction*, RegisterUse> uses_;
    // What is known to be wanted where a wave resumes. It grows each time round a loop, until it spans its barriers.
    std::unordered_map<const Instruction*, WantedLanes> wanted_at_;
    std::shared_ptr<SteeringWords> memory_;
};

// Combines digests.
constexpr u64 mix(u64 seed, u64 value) { return std::rotl((seed ^ value) * 0x9e3779b97f4a7c15, 29); }

}  // namespace emulator
