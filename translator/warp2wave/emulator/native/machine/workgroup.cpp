#include "machine/workgroup.h"

namespace emulator {
namespace {

constexpr int loops_per_turn = 256, loops_per_traced_turn = 16;

}  // namespace

void Workgroup::start(const WaveStart& start, u64 index, sanitizer::LaunchOrder* launch_order) {
    const Dispatch& dispatch = start.dispatch;
    start_ = &start;
    index_ = index;
    id_ = {u32(index % dispatch.grid.x), u32(index / dispatch.grid.x % dispatch.grid.y),
           u32(index / dispatch.grid.x / dispatch.grid.y)};
    was_polling_ = false;
    lds_.resize(round_up(dispatch.kernel->lds_bytes + dispatch.dynamic_lds_bytes, widest_access));
    fill_with_garbage(lds_.data(), lds_.size());
    waves_.resize(start.thread_ids.size() / lane_count);
    storage_.resize(std::max(storage_.size(), waves_.size()));
    if (launch_order && !order_) order_ = std::make_unique<sanitizer::WorkgroupOrder>();
    if (launch_order) order_->start(*launch_order, index, waves_.size(), lds_.size());
    for (size_t number = 0; number < waves_.size(); ++number) start_wave(start, number);
}

void Workgroup::start_wave(const WaveStart& start, size_t number) {
    const Dispatch& dispatch = start.dispatch;
    const Kernel& kernel = *dispatch.kernel;
    Wave& wave = waves_[number];
    Storage& storage = storage_[number];
    if (profile_) storage.profile.emplace(*profile_);
    wave.surroundings = &surroundings_;
    wave.workgroup = index_;
    wave.number = number;
    wave.order = order_.get();
    wave.next = start.entry;
    wave.state = Wave::running;
    wave.mode = start.mode;
    wave.scc = wave.indexes_registers = false;
    wave.lds = {lds_.data(), kernel.lds_bytes + dispatch.dynamic_lds_bytes};
    wave.scratch_bytes = scratch_bytes_per_lane(dispatch);
    storage.scratch.resize(wave.scratch_bytes * lane_count);
    wave.scratch = storage.scratch.data();
    fill_with_garbage(wave.scratch, storage.scratch.size());

    wave.scalars.fill(garbage);
    auto next = std::ranges::copy(start.user_registers, wave.scalars.begin()).out;
    for (int axis = 0; axis < 3; ++axis)
        if (bit_field(start.id_axes, axis, 1)) *next++ = id_[axis];
    wave.set_exec(low_bits(dispatch.block.count() - number * lane_count));

    wave.vectors = storage.registers.get();
    fill_with_garbage(wave.vectors, (kernel.vgprs - kernel.agprs) * sizeof(Row));
    fill_with_garbage(wave.vectors + first_accumulator, kernel.agprs * sizeof(Row));
    std::memcpy(wave.vectors, &start.thread_ids[number * lane_count], sizeof(Row));
}

bool Workgroup::take_turn(HostcallQueue& hostcalls) {
    surroundings_.has_polled = false;
    for (Wave& wave : waves_) {
        wave.loops_left = progress_.is_tracing() ? loops_per_traced_turn : loops_per_turn;
        if (wave.state == Wave::yielding) wave.state = Wave::running;
    }
    for (;;) {
        u32 states = 0;
        for (Wave& wave : waves_) {
            is_counting_ ? run_wave<true>(wave, hostcalls) : run_wave<false>(wave, hostcalls);
            states |= 1 << wave.state;
        }
        was_polling_ = surroundings_.has_polled;
        if (bit_field(states, Wave::yielding, 1)) {
            progress_.end_turn(was_polling_);
            return false;
        }
        if (!bit_field(states, Wave::at_barrier, 1)) break;
        if (order_) order_->pass_barrier();
        for (Wave& wave : waves_)  // a barrier does not wait for waves that have ended
            if (wave.state == Wave::at_barrier) wave.state = Wave::running;
    }
    progress_.forget();
    return true;
}

template <bool is_counting>
void Workgroup::run_wave(Wave& wave, HostcallQueue& hostcalls) {
    profile::WaveProfile* profile = is_counting ? profile_of(wave) : nullptr;
    Counts& counts = surroundings_.counts;
    const Instruction* instruction = wave.next;
    auto issue = [&](const Instruction& each) {
        if (is_counting) counts.add(each.instruction_class, wave.exec());
        if (profile) profile->note(wave, each);
        each.execute(wave, each);
    };
    try {
        for (;;) {
            if (progress_.is_tracing()) trace_wave(wave);
            while (wave.state == Wave::running) {
                // Only the last of a straight run needs the wave to know where it is.
                for (instruction = wave.next; !instruction->steers; ++instruction) issue(*instruction);
                wave.next = instruction + 1;
                issue(*instruction);
            }
            if (wave.state != Wave::sleeping) return;
            // A wave that sleeps for the host carries on at once, which keeps each printf in one piece.
            bool was_served = hostcalls.serve(index_);
            surroundings_.has_polled |= !was_served;
            wave.state = was_served ? Wave::running : Wave::yielding;
        }
    } catch (const Trap& trap) {
        throw fault(wave, *instruction, trap);
    }
}

void Workgroup::trace_wave(Wave& wave) {
    try {
        progress_.trace(wave, profile_of(wave));
    } catch (const Trap& trap) {
        throw fault(wave, wave.next[-1], trap);
    }
}

Fault Workgroup::deadlock() const {
    const Wave& wave = *std::ranges::find(waves_, Wave::yielding, &Wave::state);
    const char* message =
        progress_.goes_in_circles()
            ? "deadlock or livelock: every resident wavefront waits for a change that no thread makes"
            : "livelock: for many seconds, every resident wavefront has only polled memory that no thread changes";
    return fault(wave, progress_.last_poll() ? *progress_.last_poll() : *wave.next, {FaultKind::deadlock, message});
}

Fault Workgroup::fault(const Wave& wave, const Instruction& instruction, const Trap& trap) const {
    int lane = trap.lane >= 0 ? trap.lane : std::countr_zero(wave.exec()) % lane_count;
    u32 thread = start_->thread_ids[(&wave - waves_.data()) * lane_count + lane];
    std::string place = format(" (block %u,%u,%u, thread %u,%u,%u)", id_[0], id_[1], id_[2], thread & 1023,
                               thread >> 10 & 1023, thread >> 20 & 1023);
    auto [file, pc] = CodeObject::locate(instruction.address);
    return {trap.kind, trap.message + place, start_->dispatch.kernel->name, file, pc};
}

}  // namespace emulator
