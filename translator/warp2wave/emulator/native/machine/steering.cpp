#include "machine/steering.h"

#include "isa/addressing.h"
#include "profile/profile.h"

namespace emulator {
namespace {

constexpr size_t most_steps = 1 << 16, most_words = 1 << 20;

u64 digest(const Wave& wave, const std::vector<u16>& registers) {
    u64 hash = 0;
    for (u16 each : registers) {
        if (each < first_vector_register) {
            hash = mix(hash, each == scc_register ? wave.scc : wave.scalars[each]);
            continue;
        }
        const Row& row = wave.vectors[each - first_vector_register];
        hash = mix(hash, std::hash<std::string_view>{}({reinterpret_cast<const char*>(&row), sizeof row}));
    }
    return hash;
}

std::vector<u64> words_of(Wave& wave, const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    std::vector<u64> words;
    auto add = [&](u64 address) {
        for (u64 word = address & ~u64{3}; word < address + opcode.bytes; word += sizeof(u32))
            if (words.empty() || words.back() != word) words.push_back(word);
    };
    if (opcode.instruction_class == InstructionClass::scalar_memory) {
        add(scalar_address(wave, instruction));
        return words;
    }
    for (int which = 0; which < (opcode.pair_stride ? 2 : 1); ++which) {
        Pointers pointers;
        resolve(wave, instruction, byte_offset(instruction, which), opcode.bytes, opcode.access, pointers);
        for_each_lane(wave.exec(), [&](int lane) { add(address_of(pointers[lane])); });
    }
    return words;
}

}  // namespace

std::shared_ptr<Steering::SteeringWords> Steering::shared_words() {
    static std::mutex mutex;
    std::scoped_lock lock(mutex);
    std::weak_ptr<SteeringWords>& latest = immortal<std::weak_ptr<SteeringWords>>();
    std::shared_ptr<SteeringWords> words = latest.lock();
    if (!words) latest = words = std::make_shared<SteeringWords>();
    return words;
}

const std::vector<TracedStep>& Steering::trace(Wave& wave, profile::WaveProfile* profile) {
    steps_.clear();
    while (wave.state == Wave::running && steps_.size() < most_steps) {
        const Instruction& instruction = *wave.next++;
        const RegisterUse& use = uses_.try_emplace(&instruction, instruction).first->second;
        TracedStep& step = steps_.emplace_back(TracedStep{&instruction, &use, wave.exec(), digest(wave, use.reads)});
        bool is_access = instruction.opcode && instruction.opcode->bytes;
        if (is_access) step.words = words_of(wave, instruction);
        wave.surroundings->counts.add(instruction.instruction_class, wave.exec());
        if (profile) profile->note(wave, instruction);
        instruction.execute(wave, instruction);
        if (is_access) step.outputs = digest(wave, use.writes);
    }
    if (!steps_.empty()) walk_back(wanted_at_[wave.next]);
    return steps_;
}

void Steering::walk_back(WantedLanes wanted) {
    if (!memory_) memory_ = shared_words();
    std::scoped_lock lock(memory_->mutex);
    std::unordered_set<u64>& steering_words = memory_->words;
    if (steering_words.size() > most_words) steering_words = {};
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        const Opcode& opcode = *step->instruction->opcode;
        auto lanes_of = [&](u16 each) {
            return each < first_vector_register || step->use->crosses_lanes ? all_lanes : step->lanes;
        };
        step->steers = opcode.instruction_class == InstructionClass::branch;
        for (u16 each : step->use->writes) {
            step->steers |= (wanted[each] & lanes_of(each)) != 0;
            wanted[each] &= ~lanes_of(each);
        }
        if (step->steers) steering_words.insert(step->words.begin(), step->words.end());
        if (opcode.access != Access::read)
            step->steers |= std::ranges::any_of(step->words, [&](u64 word) { return steering_words.contains(word); });
        if (step->steers)
            for (u16 each : step->use->reads) wanted[each] |= lanes_of(each);
    }
    WantedLanes& at_start = wanted_at_[steps_.front().instruction];
    std::ranges::transform(at_start, wanted, at_start.begin(), std::bit_or{});
}

}  // namespace emulator
