// Tallying each instruction that is issued, if the session asks for that.
#pragma once

#include <set>
#include <unordered_map>

#include "isa/wave.h"
#include "machine/dispatch.h"
#include "profile/outstanding.h"
#include "profile/traffic.h"

namespace emulator::profile {

bool is_on();

// What one host thread has run, over all launches.
class Profile {
public:
    void start(const Dispatch& dispatch);
    // For the straight run of instructions from `first`, or for its start. `calls` have led there.
    std::span<Tally> tallies(const Instruction& first, std::span<const Instruction* const> calls);
    TrafficMeter& meter() { return meter_; }

private:
    using Way = std::array<u64, 3>;  // a tally's addresses
    struct WayHash {
        size_t operator()(const Way& way) const { return way[0] + 31 * way[1] + 961 * way[2]; }
    };
    struct KernelProfile {
        u64 number;
        std::set<std::pair<u64, u32>> shapes;  // threads, and bytes of dynamic LDS
        std::unordered_map<Way, std::span<Tally>, WayHash> runs;
    };

    TrafficMeter meter_;
    TallyFile file_;
    // By code object and symbol, since a module that is unloaded leaves its addresses to another.
    std::map<std::pair<std::string, std::string>, KernelProfile> kernels_;
    KernelProfile* kernel_ = nullptr;
    u64 image_address_ = 0;
};

// Follows one wave.
class WaveProfile {
public:
    explicit WaveProfile(Profile& profile) : profile_(profile) {}

    // Before the instruction runs. Throws Trap, as it would.
    void note(Wave& wave, const Instruction& instruction);

private:
    void follow_calls(const Instruction& next);

    Profile& profile_;
    std::span<Tally> rest_of_run_;
    const Instruction* previous_ = nullptr;
    std::vector<const Instruction*> calls_;
    Outstanding outstanding_;
};

}  // namespace emulator::profile
