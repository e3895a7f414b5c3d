#include "machine/progress.h"

namespace emulator {
namespace {

constexpr u64 first_trace_if_polling = 4, first_trace = 64;  // in turns
constexpr size_t most_sightings = 1 << 18;
// A loop that computes more than this between polls is doing work, such as a search that another thread may end.
constexpr u64 operations_per_idle_poll = 24;
constexpr std::chrono::seconds longest_vain_polling{8};

// The stack is the thread's own, so what it holds counts as registers do.
bool reaches_memory(const Instruction& instruction) {
    return instruction.opcode->bytes && instruction.opcode->space != Space::scratch;
}

// More than a loop needs to count its tries.
bool computes(const Instruction& instruction) {
    bool is_float = instruction.text.find("_f") != instruction.text.npos && !instruction.text.starts_with("v_cmp");
    return instruction.instruction_class == InstructionClass::matrix ||
           (instruction.instruction_class == InstructionClass::vector &&
            (is_float || instruction.text.starts_with("v_mul")));
}

bool is_poll(const TracedStep& step) {
    bool is_marked = step.instruction->is_coherent || step.instruction->opcode->access == Access::atomic;
    return is_marked && !step.words.empty() && !step.use->writes.empty();
}

}  // namespace

void Progress::Sightings::note(u64 sight, u64 turn) {
    if (seen.size() == most_sightings) seen = {};
    if (seen.insert(sight).second) last_news = turn;
}

void Progress::forget() {
    if (turns_) *this = {};
}

void Progress::trace(Wave& wave, profile::WaveProfile* profile) {
    while (wave.state == Wave::running)
        for (const TracedStep& step : tracer_.trace(wave, profile)) note(step, wave.number);
}

void Progress::note(const TracedStep& step, u64 wave) {
    const Instruction& instruction = *step.instruction;
    u64 place = mix(wave, instruction.address), turn = traced_turns_ + 1;
    if (step.steers) steering_.note(mix(place, step.inputs), turn);
    if (reaches_memory(instruction)) {
        memory_.note(mix(mix(place, step.inputs), step.outputs), turn);
        // A loop that writes its own flag is no mere wait, and what an update adds up to cannot be seen.
        if (step.use->writes.empty() && (step.steers || instruction.opcode->access == Access::atomic))
            memory_.last_news = turn;
    } else if (step.steers) {
        memory_.note(place, turn);
    }
    if (step.steers && is_poll(step)) {
        ++polls_;
        polled_.insert(step.words.front());
        last_poll_ = &instruction;
    }
    if (!step.steers && computes(instruction)) memory_.last_news = turn;
    vector_operations_ += instruction.instruction_class >= InstructionClass::vector;
}

std::vector<u64> Progress::awaited() const {
    return goes_in_circles() || vain_since_ ? std::vector(polled_.begin(), polled_.end()) : std::vector<u64>{};
}

void Progress::end_turn(bool has_polled) {
    if (!is_tracing()) {
        if (++turns_ >= std::max(untraced_until_, has_polled ? first_trace_if_polling : first_trace)) start_tracing();
        return;
    }
    ++traced_turns_;
    if (memory_.last_news) is_overdue_ = false;
    if (steering_.last_news <= patience_ || is_overdue_) return;
    judge_polling();
    if (is_overdue_) return;
    patience_ = 0;
    steering_ = {};
    untraced_until_ = 2 * turns_;
}

// Each trace is longer than the last, so that long circles are found at a cost in proportion.
void Progress::start_tracing() {
    patience_ = divide_up(turns_, 8);
    traced_turns_ = memory_.last_news = polls_ = vector_operations_ = 0;
    polled_.clear();
}

void Progress::judge_polling() {
    bool is_vain = !memory_.last_news && polls_ && vector_operations_ <= polls_ * operations_per_idle_poll;
    if (!is_vain) return vain_since_.reset();
    if (!vain_since_) vain_since_ = Clock::now();
    is_overdue_ = Clock::now() - *vain_since_ > longest_vain_polling;
}

}  // namespace emulator
