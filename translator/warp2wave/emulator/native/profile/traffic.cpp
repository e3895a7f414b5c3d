#include "profile/traffic.h"

#include "isa/addressing.h"

namespace emulator::profile {
namespace {

constexpr u32 bank_count = 32, bank_bytes = 4, line_bytes = 128;

// The lanes that the LDS serves together, as AMD's Composable Kernel and its kernel optimization guide give them.
constexpr u64 word_phases[] = {0xffffffff, 0xffffffff00000000};
constexpr u64 double_word_phases[] = {0xffff, 0xffff0000, 0xffff00000000, 0xffff000000000000};
constexpr u64 wide_write_phases[] = {0xff,         0xff00,         0xff0000,         0xff000000,
                                     0xff00000000, 0xff0000000000, 0xff000000000000, 0xff00000000000000};
constexpr u64 wide_read_phases[] = {0x00f0000f,         0x000f00f0,         0xf0000f00,         0x0f00f000,
                                    0x00f0000f00000000, 0x000f00f000000000, 0xf0000f0000000000, 0x0f00f00000000000};

std::span<const u64> phases_of(const Opcode& opcode) {
    if (opcode.bytes <= bank_bytes) return word_phases;
    if (opcode.bytes == 2 * bank_bytes) return double_word_phases;
    return opcode.access == Access::read ? wide_read_phases : wide_write_phases;
}

// The most words that `lanes` need of one bank. Lanes share a word, unless each must update it in turn.
u32 turns_of_busiest_bank(const Wave& wave, const Opcode& opcode, const Pointers& pointers, u64 lanes) {
    std::array<u8, bank_count> turns = {};
    u32 words[bank_count][lane_count / 2];  // a lane has at most one in a bank, and a phase has at most half the lanes
    for (; lanes; lanes &= lanes - 1) {
        u32 offset = pointers[std::countr_zero(lanes)] - wave.lds.data();
        for (u32 word = offset / bank_bytes; word * bank_bytes < offset + opcode.bytes; ++word) {
            u32 bank = word % bank_count, *end = words[bank] + turns[bank];
            if (opcode.access == Access::atomic || std::find(words[bank], end, word) == end)
                words[bank][turns[bank]++] = word;
        }
    }
    return std::ranges::max(turns);
}

u64 count_lines(const Pointers& pointers, u32 bytes, u64 lanes) {
    u64 lines[2 * lane_count], *end = lines;
    bool is_rising = true;
    for_each_lane(lanes, [&](int lane) {
        for (u64 line :
             {address_of(pointers[lane]) / line_bytes, address_of(pointers[lane] + bytes - 1) / line_bytes}) {
            if (end != lines && end[-1] == line) continue;
            is_rising &= end == lines || end[-1] < line;
            *end++ = line;
        }
    });
    if (is_rising) return end - lines;
    std::sort(lines, end);
    return std::unique(lines, end) - lines;
}

u64 lanes_within(std::span<const std::byte> memory, const Pointers& pointers, u64 lanes) {
    u64 found = 0;
    for_each_lane(lanes, [&](int lane) {
        found |= u64{address_of(pointers[lane]) - address_of(memory.data()) < memory.size()} << lane;
    });
    return found;
}

// The active lanes, by where they land.
struct Landing {
    Landing(const Wave& wave, Space space, const Pointers& pointers) {
        u64 lanes = wave.exec();
        if (space == Space::flat) {
            lds = lanes_within(wave.lds, pointers, lanes);
            scratch = lanes_within({wave.scratch, u64{wave.scratch_bytes} * lane_count}, pointers, lanes);
        }
        if (space == Space::buffer) lanes &= ~lanes_within(past_buffers_bound(), pointers, lanes);
        (space == Space::lds ? lds : space == Space::scratch ? scratch : global) = lanes & ~(lds | scratch);
    }

    u64 lds = 0, scratch = 0, global = 0;
};

Traffic measure_lanes(Wave& wave, const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    Pointers pointers;
    resolve(wave, instruction, byte_offset(instruction, false), opcode.bytes, opcode.access, pointers);
    Landing lanes(wave, opcode.space, pointers);
    u64 scratch_bytes = std::popcount(lanes.scratch) * opcode.bytes;
    Traffic traffic = {.lds_accesses = lanes.lds != 0,
                       .global_accesses = lanes.global != 0,
                       .global_bytes = u64(std::popcount(lanes.global)) * opcode.bytes,
                       .cache_lines = count_lines(pointers, opcode.bytes, lanes.global),
                       .scratch_bytes_loaded = opcode.access == Access::write ? 0 : scratch_bytes,
                       .scratch_bytes_stored = opcode.access == Access::read ? 0 : scratch_bytes};
    // The second of a pair lies whole words further in every lane, so it meets the banks as the first does.
    u32 values = opcode.pair_stride ? 2 : 1;
    for (u64 phase : phases_of(opcode)) {
        if (!(phase & lanes.lds)) continue;
        traffic.lds_phases += values;
        traffic.lds_bank_conflicts += values * (turns_of_busiest_bank(wave, opcode, pointers, phase & lanes.lds) - 1);
    }
    return traffic;
}

}  // namespace

Traffic TrafficMeter::measure(Wave& wave, const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    Window window;
    if (opcode.space == Space::flat ||
        !find_window(wave, instruction, byte_offset(instruction, false), opcode.bytes, opcode.access, window))
        return measure_lanes(wave, instruction);
    u64 lanes = wave.exec();
    u32 leader = window.offsets[std::countr_zero(lanes)];
    u32 origin = leader - address_of(window.start + leader) % (opcode.space == Space::global ? line_bytes : bank_bytes);
    Pattern& recent = recent_[instruction.address / sizeof(u32) % recent_.size()];
    Chunk changes = 0;
    for (auto [at, end] = ChunkRange::around(lanes); at < end; ++at) {
        Chunk offsets = chunks_of(window.offsets)[at] - origin;
        changes |= offsets ^ std::exchange(chunks_of(recent.offsets)[at], offsets);
    }
    if (bits_of(Chunk(changes != 0)) || recent.opcode != &opcode || recent.lanes != lanes) {
        recent.opcode = &opcode;
        recent.lanes = lanes;
        recent.traffic = measure_lanes(wave, instruction);
    }
    return recent.traffic;
}

}  // namespace emulator::profile
