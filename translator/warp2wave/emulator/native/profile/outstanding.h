// The vector memory instructions that a wave has issued and not yet waited for, as the hardware's VM_CNT counts them.
#pragma once

#include "isa/instruction.h"
#include "profile/tally.h"

namespace emulator::profile {

class Outstanding {
public:
    // `load` is the instruction's tally if it loads from global memory, and otherwise null.
    void note(const Instruction& instruction, Tally* load) {
        switch (instruction.instruction_class) {
            case InstructionClass::wait:
                if (instruction.text.starts_with("s_waitcnt"))
                    wait_until(bit_field(instruction.immediate(), 0, 4) | bit_field(instruction.immediate(), 14, 2)
                                                                              << 4);
                return;
            case InstructionClass::vector_memory:
                wait_until(most - 1);
                ++work_.instructions;
                queue_[issued_++ % queue_.size()] = {load, work_};
                return;
            case InstructionClass::branch:
                if (instruction.text == "s_endpgm") wait_until(0);
                [[fallthrough]];
            default:
                ++work_.instructions;
                work_.matrix += instruction.instruction_class == InstructionClass::matrix;
        }
    }

private:
    static constexpr u64 most = 63;

    struct Work {
        u64 instructions = 0, matrix = 0;
    };
    struct Entry {
        Tally* load;
        Work work_before;
    };

    // They complete in order.
    void wait_until(u64 left) {
        while (issued_ - completed_ > left) {
            auto [load, before] = queue_[completed_++ % queue_.size()];
            if (!load) continue;
            ++load->global_loads;
            load->instructions_before_wait += work_.instructions - before.instructions;
            load->matrix_before_wait += work_.matrix - before.matrix;
        }
    }

    std::array<Entry, most + 1> queue_;
    u64 issued_ = 0, completed_ = 0;
    Work work_;
};

}  // namespace emulator::profile
