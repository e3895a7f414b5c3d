#include "isa/operand_text.h"

#include <charconv>

namespace emulator {
namespace {

bool strip(std::string_view& text, std::string_view prefix, std::string_view suffix = "") {
    if (!text.starts_with(prefix) || !text.ends_with(suffix)) return false;
    text = text.substr(prefix.size(), text.size() - prefix.size() - suffix.size());
    return true;
}

Operand scalar(u16 index, u8 count = 1) { return {.kind = Operand::scalar, .count = count, .index = index}; }
Operand constant(u64 value) { return {.kind = Operand::constant, .value = value}; }

Operand fraction(double value) {
    Operand operand = constant(to_bits(value));
    operand.is_float = true;
    return operand;
}

std::optional<Operand> named(std::string_view text) {
    static const auto& names = *new std::unordered_map<std::string_view, Operand>{
        {"off", {}},
        {"vcc", scalar(vcc_register, 2)},
        {"vcc_lo", scalar(vcc_register)},
        {"vcc_hi", scalar(vcc_register + 1)},
        {"exec", scalar(exec_register, 2)},
        {"exec_lo", scalar(exec_register)},
        {"exec_hi", scalar(exec_register + 1)},
        {"m0", scalar(m0_register)},
        {"src_shared_base", constant(lds_aperture)},
        {"src_shared_limit", constant(lds_aperture + aperture_bytes - 1)},
        {"src_private_base", constant(scratch_aperture)},
        {"src_private_limit", constant(scratch_aperture + aperture_bytes - 1)},
        {"0.5", fraction(0.5)},
        {"-0.5", fraction(-0.5)},
        {"1.0", fraction(1)},
        {"-1.0", fraction(-1)},
        {"2.0", fraction(2)},
        {"-2.0", fraction(-2)},
        {"4.0", fraction(4)},
        {"-4.0", fraction(-4)},
    };
    if (text.starts_with("0.159")) return fraction(from_bits<double>(0x3fc45f306dc9c882));  // the hardware's 1 / (2 pi)
    auto found = names.find(text);
    return found == names.end() ? std::nullopt : std::optional(found->second);
}

// `v3`, `s[4:5]` or `a[0:3]`.
std::optional<Operand> registers(std::string_view text) {
    if (text.empty() || !std::strchr("vsa", text[0])) return {};
    char file = text[0];
    text.remove_prefix(1);
    size_t colon = strip(text, "[", "]") ? text.find(':') : text.npos;
    std::optional<i64> first = parse_integer(text.substr(0, colon));
    std::optional<i64> last = colon == text.npos ? first : parse_integer(text.substr(colon + 1));
    if (!first || !last) return {};
    return Operand{.kind = file == 's' ? Operand::scalar : Operand::vector,
                   .count = u8(*last - *first + 1),
                   .index = u16(*first + (file == 'a' ? first_accumulator : 0))};
}

std::optional<Operand> unmodified(std::string_view text) {
    if (auto operand = registers(text)) return operand;
    strip(text, "lit(", ")");  // a literal that could have been an inline constant
    std::optional<i64> value = parse_integer(text);
    if (!value) return named(text);
    Operand operand = constant(*value);
    operand.is_literal = text.starts_with("0x");
    return operand;
}

}  // namespace

std::optional<i64> parse_integer(std::string_view text, int base) {
    bool is_negative = strip(text, "-");
    if (strip(text, "0x")) base = 16;
    u64 value = 0;
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{} || end != text.data() + text.size()) return {};
    return is_negative ? -value : value;
}

std::optional<Operand> parse_operand(std::string_view text) {
    // Handlers read these from the encoding.
    for (std::string_view field : {"hwreg(", "gpr_idx(", "sendmsg("})
        if (text.starts_with(field)) return constant(0);
    if (auto operand = unmodified(text)) return operand;
    bool is_extended = strip(text, "sext(", ")");
    bool is_negated = strip(text, "neg(", ")") || strip(text, "-");
    bool is_absolute = strip(text, "|", "|");
    std::optional<Operand> operand = unmodified(text);
    if (!operand) return {};
    operand->sign_extended = is_extended;
    operand->negated = is_negated;
    operand->absolute = is_absolute;
    return operand;
}

void apply_type(Operand& operand, Type type) {
    if (operand.kind != Operand::constant) return;
    if (operand.is_float && rows_of(type) == 1 && type != Type::mask) {
        float value = from_bits<double>(operand.value);
        operand.value = type == Type::f16 ? to_bits(half(value)) : to_bits(value);
    } else if (operand.is_literal && type == Type::f64 && operand.value >> 32 == 0) {
        operand.value <<= 32;
    } else if (operand.is_literal && type == Type::i64) {
        operand.value = i32(operand.value);
    }
    operand.is_float = operand.is_literal = false;
}

}  // namespace emulator
