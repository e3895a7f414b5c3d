#include "profile/profile.h"

#include "isa/opcode.h"

namespace emulator::profile {

bool is_on() {
    static const bool is_wanted = session_wants("profiles");
    return is_wanted;
}

void Profile::start(const Dispatch& dispatch) {
    const Kernel& kernel = *dispatch.kernel;
    auto [code_object, descriptor] = CodeObject::locate(kernel.descriptor);
    image_address_ = kernel.descriptor - descriptor;
    kernel_ = &kernels_.try_emplace({code_object, kernel.name}, KernelProfile{kernels_.size()}).first->second;
    u64 threads = dispatch.block.count();
    if (!kernel_->shapes.emplace(threads, dispatch.dynamic_lds_bytes).second) return;
    u64 waves = resident_workgroups(kernel, threads, dispatch.dynamic_lds_bytes) * divide_up(threads, lane_count);
    append_record("profiles", format(R"("file": "%s", "number": %lu, "symbol": %s, "code_object": %s, "threads": %lu, )"
                                     R"("dynamic_lds_bytes": %u, "resident_waves": %lu)",
                                     file_.name().c_str(), kernel_->number, json_string(kernel.name).c_str(),
                                     json_string(code_object).c_str(), threads, dispatch.dynamic_lds_bytes, waves));
}

// Two calls are enough to find the program's own line, and keep a recursion from having a tally for every path.
std::span<Tally> Profile::tallies(const Instruction& first, std::span<const Instruction* const> calls) {
    auto within = [&](const Instruction* instruction) { return instruction->address - image_address_; };
    u64 inner_call = calls.empty() ? 0 : within(calls.back()), outer_call = calls.empty() ? 0 : within(calls.front());
    std::span<Tally>& run = kernel_->runs[{within(&first), inner_call, outer_call}];
    if (!run.empty()) return run;
    const Instruction* last = &first;
    while (last->opcode && !last->steers) ++last;
    run = file_.allocate(last - &first + 1);
    for (size_t at = 0; at < run.size(); ++at) run[at] = {kernel_->number, within(&first + at), inner_call, outer_call};
    return run;
}

void WaveProfile::note(Wave& wave, const Instruction& instruction) {
    if (rest_of_run_.empty()) {
        follow_calls(instruction);
        rest_of_run_ = profile_.tallies(instruction, calls_);
    }
    Tally& tally = rest_of_run_.front();
    rest_of_run_ = rest_of_run_.subspan(1);
    previous_ = &instruction;
    if (!instruction.opcode) return;

    InstructionClass kind = instruction.instruction_class;
    ++tally.instructions;
    tally.matrix_instructions += kind == InstructionClass::matrix;
    tally.lds_instructions += kind == InstructionClass::lds;
    bool is_global_load = false;
    if ((kind == InstructionClass::vector_memory || kind == InstructionClass::lds) && instruction.opcode->bytes) {
        Traffic traffic = profile_.meter().measure(wave, instruction);
        tally.traffic += traffic;
        is_global_load = traffic.global_accesses && instruction.opcode->access == Access::read;
    }
    outstanding_.note(instruction, is_global_load ? &tally : nullptr);
}

// `s_setpc` also makes long branches and tail calls.
void WaveProfile::follow_calls(const Instruction& next) {
    if (!previous_) return;
    if (previous_->text.starts_with("s_swappc"))
        calls_.push_back(previous_);
    else if (!calls_.empty() && &next == calls_.back() + 1 && previous_->text.starts_with("s_setpc"))
        calls_.pop_back();
}

}  // namespace emulator::profile
