#include "isa/decode.h"

#include "isa/operand_text.h"

namespace emulator {
namespace {

struct AllOpcodes : OpcodeTable {
    AllOpcodes() {
        for (auto add_family :
             {add_scalar_arithmetic, add_control, add_scalar_memory, add_vector_integers, add_vector_bits,
              add_vector_floats, add_vector_division, add_vector_conversions, add_vector_comparisons, add_packed,
              add_cross_lane, add_matrix, add_loads_and_stores, add_atomics})
            add_family(*this);
    }
};

const Opcode* find_opcode(std::string_view mnemonic) {
    for (std::string_view encoding : {"_e32", "_e64", "_sdwa", "_dpp"})
        if (mnemonic.ends_with(encoding)) mnemonic.remove_suffix(encoding.size());
    return immortal<AllOpcodes>().find(mnemonic);
}

void trap_as_unknown(Wave&, const Instruction& instruction) {
    throw Trap{FaultKind::unsupported, "the emulator lacks the instruction `" + std::string(instruction.text) + "`"};
}

// Takes the text up to the next space or comma that is outside brackets.
std::string_view take_word(std::string_view& text) {
    size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ' ' && text[end] != ',')); ++end)
        depth += (text[end] == '(' || text[end] == '[') - (text[end] == ')' || text[end] == ']');
    std::string_view word = text.substr(0, end);
    text.remove_prefix(std::min(text.find_first_not_of(", ", end), text.size()));
    return word;
}

// `[1,0,3]` as fields of `width` bits, the first lowest.
unsigned parse_list(std::string_view list, int width) {
    unsigned fields = 0;
    for (size_t at = 1; at < list.size(); at += 2) fields |= (list[at] - '0') << at / 2 * width;
    return fields;
}

Part parse_part(std::string_view name) {
    if (name == "DWORD") return Part::whole;
    return Part(name.back() - '0' + (name.starts_with("WORD") ? int(Part::word0) : 0));
}

class ModifierReader {
public:
    explicit ModifierReader(Instruction& instruction) : instruction_(instruction) {}

    // False for a modifier that is not understood, so that none is ever ignored.
    bool read(std::string_view word) {
        std::string_view name = word.substr(0, word.find(':')),
                         value = word.substr(std::min(name.size() + 1, word.size()));
        i64 number =
            value.starts_with('[') ? parse_list(value, name == "quad_perm" ? 2 : 1) : parse_integer(value).value_or(0);
        return read_memory(name, number) || read_arithmetic(name, number) || read_sdwa(name, value) ||
               read_dpp(name, number);
    }

    void finish() {
        if (!has_pattern_) return;
        for (int lane = 0; lane < lane_count; ++lane)
            pattern_.enabled |= (bit_field(rows_, lane / 16, 1) & bit_field(banks_, lane / 4 % 4, 1)) << lane;
        instruction_.pattern = std::make_shared<LanePattern>(pattern_);
    }

private:
    bool read_memory(std::string_view name, i64 number) {
        if (name == "offset" || name == "offset0")
            instruction_.offset = number;
        else if (name == "offset1")
            instruction_.second_offset = number;
        else if (name == "sc0")
            instruction_.is_coherent = instruction_.returns_old = true;
        else if (name == "sc1" || name == "glc")
            instruction_.is_coherent = true;
        else if (name == "offen")
            instruction_.has_offset_register = true;
        else if (name == "idxen")
            instruction_.has_index_register = true;
        else
            return name == "nt";
        return true;
    }

    bool read_arithmetic(std::string_view name, i64 number) {
        if (name == "clamp")
            instruction_.clamps = true;
        else if (name == "mul")
            instruction_.output_scale = number;
        else if (name == "div")
            instruction_.output_scale = 1.0f / number;
        else if (name == "op_sel")
            instruction_.op_sel = number;
        else if (name == "op_sel_hi")
            instruction_.op_sel_hi = number;
        else if (name == "neg_lo" || name == "neg")
            instruction_.neg_lo = number;
        else if (name == "neg_hi")
            instruction_.neg_hi = number;
        else if (name == "cbsz")
            instruction_.broadcast_size = number;
        else if (name == "abid")
            instruction_.broadcast_block = number;
        else if (name == "blgp")
            instruction_.lane_groups = number;
        else
            return false;
        return true;
    }

    bool read_sdwa(std::string_view name, std::string_view value) {
        if (name == "dst_sel")
            instruction_.operands[0].part = parse_part(value);
        else if (name == "src0_sel" || name == "src1_sel")
            instruction_.operands[instruction_.opcode->first_source + (name[3] - '0')].part = parse_part(value);
        else if (name == "dst_unused")
            instruction_.rest = value == "UNUSED_PAD"    ? Rest::zeroed
                                : value == "UNUSED_SEXT" ? Rest::sign_extended
                                                         : Rest::kept;
        else
            return false;
        return true;
    }

    bool read_dpp(std::string_view name, i64 number) {
        if (name == "row_mask")
            rows_ = number;
        else if (name == "bank_mask")
            banks_ = number;
        else if (name == "bound_ctrl")
            pattern_.reads_zero = true;
        else if (auto sources = dpp_sources(name, number))
            pattern_.source = *sources, has_pattern_ = true;
        else
            return false;
        return true;
    }

    Instruction& instruction_;
    LanePattern pattern_ = {};
    bool has_pattern_ = false;
    u64 rows_ = 0xf, banks_ = 0xf;
};

bool read_operands(Instruction& instruction, std::string_view mnemonic, std::string_view text) {
    if (instruction.opcode->ignores_operands) return true;
    if (mnemonic.starts_with("v_pk_") || mnemonic.starts_with("v_dot"))
        instruction.op_sel_hi = 0b111;  // LLVM leaves out the default
    ModifierReader modifiers(instruction);
    for (size_t count = 0; !text.empty();) {
        std::string_view word = take_word(text);
        if (auto operand = parse_operand(word); operand && count < instruction.operands.size())
            instruction.operands[count++] = *operand;
        else if (!modifiers.read(word))
            return false;
    }
    modifiers.finish();
    return true;
}

// The comment is the address and the encoding: `// 000000001600: C0020082 00000010`.
void read_comment(Instruction& instruction, std::string_view comment) {
    take_word(comment);
    std::string_view address = take_word(comment);
    instruction.address = parse_integer(address.substr(0, address.find(':')), 16).value_or(0);
    while (std::optional<i64> word = parse_integer(take_word(comment), 16)) {
        if (instruction.size == 0) instruction.first_word = *word;
        instruction.size += sizeof(u32);
    }
}

}  // namespace

Instruction decode(std::string_view line) {
    Instruction instruction{.execute = trap_as_unknown};
    size_t comment = line.find("//");
    read_comment(instruction, line.substr(comment));
    std::string_view text = instruction.text = line.substr(0, line.find_last_not_of(' ', comment - 1) + 1);
    std::string_view mnemonic = take_word(text);
    const Opcode* opcode = instruction.opcode = find_opcode(mnemonic);
    if (!opcode) return instruction;
    instruction.instruction_class = opcode->instruction_class;
    if (!read_operands(instruction, mnemonic, text)) {
        instruction.opcode = nullptr;
        return instruction;
    }
    instruction.execute = opcode->execute;
    instruction.steers = opcode->instruction_class == InstructionClass::branch || opcode->pauses;
    if (opcode->prepare) opcode->prepare(instruction);
    for (size_t at = 0; at < instruction.operands.size(); ++at) apply_type(instruction.operands[at], opcode->types[at]);
    return instruction;
}

// For measuring coverage: how many of a listing's instructions are unknown. Each is passed to `report`.
extern "C" [[gnu::visibility("default")]] int w2w_unknown_instructions(const char* listing,
                                                                       void (*report)(const char*)) {
    int count = 0;
    for_each_instruction_line(listing, [&](std::string_view line) {
        if (Instruction instruction = decode(line); !instruction.opcode) {
            report(std::string(instruction.text).c_str());
            ++count;
        }
    });
    return count;
}

}  // namespace emulator
