// Whether a workgroup is getting anywhere.
//
// Now and then some turns of a long-lived workgroup are traced. Only the values that steer its branches count: a loop
// that tallies its tries changes state for ever, and is stuck all the same once those values repeat.
#pragma once

#include "machine/dispatch.h"
#include "machine/steering.h"

namespace emulator {

class Progress {
public:
    void forget();

    // Whether this turn's waves must run through `trace`.
    bool is_tracing() const { return patience_ > 0; }
    // Runs a wave until it stops. Throws Trap.
    void trace(Wave& wave, profile::WaveProfile* profile);
    void end_turn(bool has_polled);

    // What steers it only repeats.
    bool goes_in_circles() const { return is_tracing() && traced_turns_ > 3 * steering_.last_news; }
    // It has long done nothing but poll memory that stays the same, though its loop has another way out.
    bool polls_in_vain() const { return is_overdue_; }
    // The addresses that it waits on, if it seems to do nothing else.
    std::vector<u64> awaited() const;
    const Instruction* last_poll() const { return last_poll_; }

private:
    struct Sightings {
        void note(u64 sight, u64 turn);

        std::unordered_set<u64> seen;
        u64 last_news = 0;  // the traced turn that brought it
    };

    void note(const TracedStep& step, u64 wave);
    void start_tracing();
    void judge_polling();

    u64 turns_ = 0, traced_turns_ = 0, untraced_until_ = 0;
    u64 patience_ = 0;  // the traced turns in which news is expected, as nothing has been seen yet
    Steering tracer_;
    Sightings steering_, memory_;
    std::unordered_set<u64> polled_;
    const Instruction* last_poll_ = nullptr;
    u64 polls_ = 0, vector_operations_ = 0;
    std::optional<Clock::time_point> vain_since_;
    bool is_overdue_ = false;
};

}  // namespace emulator
