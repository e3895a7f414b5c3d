// One resident workgroup: its waves, its LDS, and whether it is getting anywhere.
#pragma once

#include "isa/wave.h"
#include "machine/hostcall.h"
#include "machine/kernel_arguments.h"
#include "machine/progress.h"
#include "profile/profile.h"
#include "sanitizer/workgroup_order.h"

namespace emulator {

// How a kernel's waves start, worked out once from its descriptor.
struct WaveStart {
    WaveStart(const Dispatch& dispatch, const KernelArguments& arguments);

    const Dispatch& dispatch;
    const Instruction* entry;
    std::vector<u32> user_registers;
    u32 id_axes;  // a bit for each axis whose workgroup id follows the user registers
    u32 mode;
    std::vector<u32> thread_ids;  // x, y and z in ten bits each, padded to whole waves
};

class Workgroup {
public:
    // `profile` is null in a plain run.
    Workgroup(Surroundings& surroundings, profile::Profile* profile) : surroundings_(surroundings), profile_(profile) {}

    void start(const WaveStart& start, u64 index, sanitizer::LaunchOrder* launch_order);
    // Runs until all waves have ended, and returns true, or until one has had its turn. Throws Fault.
    bool take_turn(HostcallQueue& hostcalls);

    // Whether the last turn looked like waiting for another workgroup.
    bool is_waiting() const { return was_polling_ || is_stuck(); }
    bool is_stuck() const { return progress_.goes_in_circles() || progress_.polls_in_vain(); }
    std::vector<u64> awaited() const { return progress_.awaited(); }
    Fault deadlock() const;

private:
    struct Storage {
        std::unique_ptr<Row[]> registers{new Row[register_rows]};
        std::vector<std::byte> scratch;
        std::optional<profile::WaveProfile> profile;
    };

    void start_wave(const WaveStart& start, size_t number);
    template <bool is_counting>
    void run_wave(Wave& wave, HostcallQueue& hostcalls);
    void trace_wave(Wave& wave);
    profile::WaveProfile* profile_of(const Wave& wave) { return profile_ ? &*storage_[wave.number].profile : nullptr; }
    Fault fault(const Wave& wave, const Instruction& instruction, const Trap& trap) const;

    Surroundings& surroundings_;
    profile::Profile* profile_;
    const bool is_counting_ = are_launches_wanted();
    const WaveStart* start_ = nullptr;
    u64 index_ = 0;
    std::array<u32, 3> id_;
    std::vector<Wave> waves_;
    std::vector<Storage> storage_;
    std::vector<std::byte> lds_;

    bool was_polling_ = false;
    Progress progress_;
    std::unique_ptr<sanitizer::WorkgroupOrder> order_;
};

}  // namespace emulator
