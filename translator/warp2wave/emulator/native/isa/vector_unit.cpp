#include "isa/vector_unit.h"

#include <cfenv>

#include "isa/floats.h"

namespace emulator {
namespace {

// The MODE register: two bits each for rounding, then for denormals; first for floats, then for doubles and halves.
constexpr u32 usual_mode = 0xf0;
constexpr u32 keeps_denormal_sources = 1, keeps_denormal_results = 2;

bool has_usual_mode(const Wave& wave) { return u8(wave.mode) == usual_mode; }
u32 rounding_of(const Wave& wave, Type type) { return bit_field(wave.mode, type == Type::f32 ? 0 : 2, 2); }
u32 denormals_of(const Wave& wave, Type type) { return bit_field(wave.mode, type == Type::f32 ? 4 : 6, 2); }

[[gnu::always_inline]] inline u32 lane_mask(u64 lanes, int lane) {
    return -((lane < 32 ? u32(lanes) : u32(lanes >> 32)) >> lane % 32 & 1);
}

u64 gather_flags(const Row& flags) {
    u32 low = 0, high = 0;
    for (int lane = 0; lane < 32; ++lane) {
        low |= flags[lane] & 1u << lane;
        high |= flags[lane + 32] & 1u << lane;
    }
    return low | u64{high} << 32;
}

[[gnu::always_inline]] inline const Row* fetch_unmodified(const Wave& wave, const Operand& operand, Type type,
                                                          Row* spare) {
    if (operand.kind == Operand::vector) return wave.rows(operand);
    if (type == Type::mask) {
        u64 lanes = wave.read<u64>(operand);
        for (int lane = 0; lane < lane_count; ++lane) spare[0][lane] = lane_mask(lanes, lane);
    } else {
        std::ranges::fill(spare[0].lanes, wave.read<u32>(operand));
        if (rows_of(type) == 2) std::ranges::fill(spare[1].lanes, wave.read<u64>(operand) >> 32);
    }
    return spare;
}

struct Field {
    explicit Field(Part part)
        : count(part == Part::whole   ? 32
                : part >= Part::word0 ? 16
                                      : 8),
          first(part == Part::whole ? 0 : int(part) % 4 * count) {}

    int count, first;
};

template <class Visit>
void visit_float(Type type, Visit visit) {
    if (type == Type::f16) visit(half{});
    if (type == Type::f32) visit(float{});
    if (type == Type::f64) visit(double{});
}

void flush_denormals(const Row* from, Row* to, Type type) {
    visit_float(type, [&]<class T>(T) {
        for (int lane = 0; lane < lane_count; ++lane) set_lane(to, lane, flushed(get_lane<T>(from, lane)));
    });
}

void scale_and_clamp(const Instruction& instruction, Row* rows, Type type) {
    visit_float(type, [&]<class T>(T) {
        for (int lane = 0; lane < lane_count; ++lane) {
            Computed<T> value = Computed<T>(get_lane<T>(rows, lane)) * instruction.output_scale;
            if (instruction.clamps) value = value > 1 ? 1 : value > 0 ? value : 0;  // NaN becomes 0
            set_lane(rows, lane, T(value));
        }
    });
}

// Gives the lanes that may write.
u64 permute(const LanePattern& pattern, u64 exec, const Row* from, Row* to, int rows) {
    u64 lanes = exec & pattern.enabled;
    for (int lane = 0; lane < lane_count; ++lane) {
        int source = pattern.source[lane];
        bool is_valid = source >= 0 && exec >> source & 1;
        for (int row = 0; row < rows; ++row) to[row][lane] = is_valid ? from[row][source] : 0;
        if (!is_valid && !pattern.reads_zero) lanes &= ~(u64{1} << lane);
    }
    return lanes;
}

const Row* modify(const Row* rows, const Operand& operand, Type type, Row* spare) {
    if (operand.is_plain()) return rows;
    int top = rows_of(type) - 1;
    if (top == 1) spare[0] = rows[0];
    Field field(operand.part);
    u32 sign = is_narrow(type) ? 0x8000 : 0x80000000;
    u32 kept = (operand.sign_extended ? ~0u : low_bits(field.count)) & ~(operand.absolute ? sign : 0);
    u32 flipped = operand.negated ? sign : 0;
    for (int lane = 0; lane < lane_count; ++lane) {
        i32 extended = i32(rows[top][lane] << (32 - field.count - field.first)) >> (32 - field.count);
        spare[top][lane] = (extended & kept) ^ flipped;
    }
    return spare;
}

void place_in_part(Row& values, const Row& old, Part part, Rest rest) {
    Field field(part);
    u32 mask = low_bits(field.count) << field.first;
    for (int lane = 0; lane < lane_count; ++lane) {
        u32 extended = i32(values[lane] << (32 - field.count)) >> (32 - field.count) << field.first;
        values[lane] =
            rest == Rest::sign_extended ? extended : (extended & mask) | (rest == Rest::kept ? old[lane] & ~mask : 0);
    }
}

[[gnu::always_inline]] inline void write_flags(Wave& wave, const Instruction& instruction, const Row& flags,
                                               u64 lanes) {
    u64 mask = gather_flags(flags) & lanes;
    wave.write(instruction.operands[instruction.opcode->has_result], mask);
    if (instruction.opcode->writes_exec) wave.set_exec(mask);
}

void execute_in_general(Wave& wave, const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    Row spares[most_sources][2], result[2], flags;
    const Row* sources[most_sources] = {};
    u64 lanes = wave.exec();
    for (int at = 0; at < opcode.source_count; ++at) {
        const Operand& operand = instruction.operands[opcode.first_source + at];
        Type type = opcode.types[opcode.first_source + at];
        const Row* rows = fetch_unmodified(wave, operand, type, spares[at]);
        if (at == 0 && instruction.pattern) {
            lanes = permute(*instruction.pattern, lanes, rows, spares[0], rows_of(type));
            rows = spares[0];
        }
        sources[at] = modify(rows, operand, type, spares[at]);
    }
    compute(wave, instruction, sources, result, &flags);
    if (opcode.has_result) {
        const Operand& destination = instruction.operands[0];
        Row* rows = wave.rows(destination);
        if (destination.part != Part::whole) place_in_part(result[0], rows[0], destination.part, instruction.rest);
        for (int row = 0; row < rows_of(opcode.types[0]); ++row) write_lanes(rows[row], result[row], lanes);
    }
    if (opcode.has_flags) write_flags(wave, instruction, flags, lanes);
}

// After s_set_gpr_idx_on, M0 says which operands move, and how far. Out of range, a source is v0 and a result is lost.
void execute_indexed(Wave& wave, Instruction instruction) {
    u32 m0 = wave.scalars[m0_register];
    for (int bit = 0; bit < 4; ++bit) {
        Operand& operand = instruction.operands[bit == 3 ? 0 : instruction.opcode->first_source + bit];
        if (!bit_field(m0, 12 + bit, 1) || operand.kind != Operand::vector) continue;
        bool is_in_range = operand.index % first_accumulator + u8(m0) + operand.count <= first_accumulator;
        if (!is_in_range && bit == 3) return;
        operand.index = is_in_range ? operand.index + u8(m0) : 0;
    }
    execute_in_general(wave, instruction);
}

bool is_affected_by_mode(const Opcode& opcode) { return std::ranges::any_of(opcode.types, is_float); }

}  // namespace

Opcode vector_opcode(LaneLoop loop, LaneLoop clamping_loop, std::optional<Type> result, bool has_flags,
                     std::span<const Type> sources) {
    Opcode opcode{.execute = execute_vector,
                  .instruction_class = InstructionClass::vector,
                  .types = {result.value_or(Type::b32)},
                  .prepare = prepare_vector,
                  .loop = loop,
                  .clamping_loop = clamping_loop,
                  .first_source = u8(result.has_value() + has_flags),
                  .source_count = u8(sources.size()),
                  .has_result = result.has_value(),
                  .has_flags = has_flags};
    std::ranges::copy(sources, opcode.types.begin() + opcode.first_source);
    return opcode;
}

void prepare_vector(Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    Operand& result = instruction.operands[0];
    int count = opcode.source_count;
    if (opcode.accumulates) instruction.operands[opcode.first_source + count - 1] = result;
    for (int at = 0; at < count; ++at)
        if (instruction.op_sel >> at & 1) instruction.operands[opcode.first_source + at].part = Part::word1;
    if (opcode.keeps_high_half) {
        result.part = instruction.op_sel >> count & 1 ? Part::word1 : Part::word0;
        instruction.rest = Rest::kept;
    }
    instruction.is_plain = std::ranges::all_of(instruction.operands, &Operand::is_plain) && !instruction.pattern &&
                           !instruction.clamps && instruction.output_scale == 1 && !opcode.flushes_denormals;
}

void execute_vector(Wave& wave, const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    if (wave.indexes_registers) return execute_indexed(wave, instruction);
    if (!instruction.is_plain || (!has_usual_mode(wave) && is_affected_by_mode(opcode)))
        return execute_in_general(wave, instruction);

    Row spares[most_sources][2], result[2], flags;
    const Row* sources[most_sources];
    for (int at = 0, operand = opcode.first_source; at < opcode.source_count; ++at, ++operand)
        sources[at] = fetch_unmodified(wave, instruction.operands[operand], opcode.types[operand], spares[at]);
    u64 lanes = wave.exec();
    Row* destination = wave.rows(instruction.operands[0]);
    opcode.loop(sources, lanes == all_lanes ? destination : result, &flags);
    if (lanes != all_lanes && opcode.has_result)
        for (int row = 0; row < rows_of(opcode.types[0]); ++row) write_lanes(destination[row], result[row], lanes);
    if (opcode.has_flags) write_flags(wave, instruction, flags, lanes);
}

const Row* fetch_source(const Wave& wave, const Operand& operand, Type type, Row* spare) {
    return modify(fetch_unmodified(wave, operand, type, spare), operand, type, spare);
}

void compute(const Wave& wave, const Instruction& instruction, const Row* const* sources, Row* result, Row* flags) {
    const Opcode& opcode = *instruction.opcode;
    auto flushes = [&](Type type, u32 kept) {
        if (!is_float(type) || opcode.ignores_denormal_mode) return false;
        return opcode.flushes_denormals || !(denormals_of(wave, type) & kept);
    };
    Row spares[most_sources][2];
    const Row* used[most_sources] = {};
    for (int at = 0; at < opcode.source_count; ++at) {
        Type type = opcode.types[opcode.first_source + at];
        used[at] = flushes(type, keeps_denormal_sources) ? spares[at] : sources[at];
        if (used[at] != sources[at]) flush_denormals(sources[at], spares[at], type);
    }

    Type type = opcode.types[0];
    constexpr int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    u32 rounding = is_float(type) ? rounding_of(wave, type) : 0;
    if (rounding) std::fesetround(host_modes[rounding]);
    (instruction.clamps && opcode.clamping_loop ? opcode.clamping_loop : opcode.loop)(used, result, flags);
    if (instruction.clamps || instruction.output_scale != 1) scale_and_clamp(instruction, result, type);
    if (rounding) std::fesetround(FE_TONEAREST);
    if (flushes(type, keeps_denormal_results)) flush_denormals(result, result, type);
}

void write_lanes(Row& destination, const Row& values, u64 lanes) {
    // A blend that stores every lane: masked stores are slow on some hosts.
    for (int lane = 0; lane < lane_count; ++lane)
        destination[lane] ^= (destination[lane] ^ values[lane]) & lane_mask(lanes, lane);
}

}  // namespace emulator
