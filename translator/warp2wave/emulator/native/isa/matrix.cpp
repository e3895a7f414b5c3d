// Dense matrix instructions, in the layouts of AMD's matrix instruction calculator. They ignore EXEC.
#include "isa/opcode.h"

namespace emulator {
namespace {

// Of `blocks` products of a size x depth and a depth x size matrix.
struct Shape {
    int size, depth, blocks;
};

struct Place {
    int lane, index;
};

// How a source's elements are read from their bits.
struct Element {
    int width;
    double (*value)(u64 bits);
};

// The FNUZ formats: no infinity, and minus zero's code is the NaN.
template <int fraction_bits>
double small_float(u64 bits) {
    if (bits == 0x80) return NAN;
    int exponent = bit_field(bits, fraction_bits, 7 - fraction_bits), bias = 1 << (6 - fraction_bits);
    double steps = bit_field(bits, 0, fraction_bits) + (exponent ? 1 << fraction_bits : 0);
    return std::ldexp(bits & 0x80 ? -steps : steps, std::max(exponent, 1) - bias - fraction_bits);
}

constexpr Element f64{64, [](u64 bits) { return from_bits<double>(bits); }};
constexpr Element f32{32, [](u64 bits) -> double { return from_bits<float>(bits); }};
constexpr Element xf32{32, [](u64 bits) -> double { return from_bits<float>(bits & ~0x1fff); }};
constexpr Element f16{16, [](u64 bits) -> double { return float(from_bits<half>(bits)); }};
constexpr Element bf16{16, [](u64 bits) -> double { return from_bits<float>(bits << 16); }};
constexpr Element bytes{8, [](u64 bits) -> double { return i8(bits); }};
constexpr Element fp8{8, small_float<3>}, bf8{8, small_float<2>};

// `line` is a row of A or a column of B.
constexpr Place source_place(Shape shape, int block, int line, int k) {
    int per_lane = shape.depth * shape.size * shape.blocks / lane_count;
    return {(k / per_lane * shape.blocks + block) * shape.size + line, k % per_lane};
}

template <class Sum>
constexpr Place result_place(Shape shape, int block, int row, int column) {
    if (sizeof(Sum) == 8) return {row % 4 * 16 + block * 4 + column, row / 4};
    int group = (block * shape.size + row) / 4, groups_per_register = lane_count / shape.size;
    return {group % groups_per_register * shape.size + column, group / groups_per_register * 4 + row % 4};
}

// What BLGP does to the lanes of B.
int regrouped(int lane, int pattern) {
    if (pattern >= 4) return lane % 16 + 16 * (pattern - 4);
    return pattern == 1 ? lane % 32 : pattern == 2 ? lane % 32 + 32 : (lane + 16 * (pattern == 3)) % lane_count;
}

double read(const Wave& wave, const Operand& operand, const Element& element, Place place) {
    const Row* rows = wave.rows(operand) + place.index * element.width / 32;
    if (element.width == 64) return element.value(get_lane<u64>(rows, place.lane));
    return element.value(bit_field(get_lane<u32>(rows, place.lane), place.index * element.width % 32, element.width));
}

// Products are summed in double precision and rounded once. AMD does not publish the order of the hardware's sums.
template <class Sum, Shape shape, const Element& a_type, const Element& b_type>
void multiply(Wave& wave, const Instruction& instruction) {
    constexpr int rows_per_sum = sizeof(Sum) / 4, sums_per_lane = shape.size * shape.size * shape.blocks / lane_count;
    const Operand &d = instruction.operands[0], &a = instruction.operands[1], &b = instruction.operands[2],
                  &c = instruction.operands[3];
    Row results[sums_per_lane * rows_per_sum];
    for (int block = 0; block < shape.blocks; ++block) {
        int a_block = (block >> instruction.broadcast_size << instruction.broadcast_size) + instruction.broadcast_block;
        double left[shape.size][shape.depth], right[shape.size][shape.depth];
        for (int line = 0; line < shape.size; ++line) {
            for (int k = 0; k < shape.depth; ++k) {
                Place in_b = source_place(shape, block, line, k);
                left[line][k] = read(wave, a, a_type, source_place(shape, a_block, line, k));
                right[line][k] = read(wave, b, b_type, {regrouped(in_b.lane, instruction.lane_groups), in_b.index});
            }
        }
        for (int row = 0; row < shape.size; ++row) {
            for (int column = 0; column < shape.size; ++column) {
                auto [lane, index] = result_place<Sum>(shape, block, row, column);
                double sum = c.kind == Operand::vector ? get_lane<Sum>(wave.rows(c) + index * rows_per_sum, lane)
                                                       : wave.read<Sum>(c);
                for (int k = 0; k < shape.depth; ++k) sum = std::fma(left[row][k], right[column][k], sum);
                set_lane(results + index * rows_per_sum, lane, std::is_integral_v<Sum> ? Sum(i64(sum)) : Sum(sum));
            }
        }
    }
    std::ranges::copy(results, wave.rows(d));
}

template <class Sum, const Element& a_type, const Element& b_type, Shape... shapes>
void add_shapes(OpcodeTable& table, const char* source_name) {
    auto add = [&](Shape shape, Handler execute) {
        std::string name = format("v_mfma_%s_%dx%dx%d_",
                                  sizeof(Sum) == 8          ? "f64"
                                  : std::is_integral_v<Sum> ? "i32"
                                                            : "f32",
                                  shape.size, shape.size, shape.depth);
        if (shape.blocks > 1) name += format("%db_", shape.blocks);
        table.add(name + source_name,
                  {execute, InstructionClass::matrix, {Type::b32, Type::b32, Type::b32, type_of<Sum>}});
    };
    (add(shapes, multiply<Sum, shapes, a_type, b_type>), ...);
}

// Those in which a lane has `run` elements, and those of several blocks with `block_run`.
template <class Sum, const Element& type, int run, int block_run>
void add_family(OpcodeTable& table, const char* name) {
    add_shapes<Sum, type, type, Shape{32, 2 * run, 1}, Shape{16, 4 * run, 1}, Shape{32, block_run, 2},
               Shape{16, block_run, 4}, Shape{4, block_run, 16}>(table, name);
}

template <const Element& a_type, const Element& b_type>
void add_small_floats(OpcodeTable& table, const char* name) {
    add_shapes<float, a_type, b_type, Shape{32, 16, 1}, Shape{16, 32, 1}>(table, name);
}

}  // namespace

void add_matrix(OpcodeTable& table) {
    add_family<float, f32, 1, 1>(table, "f32");
    add_family<float, f16, 4, 4>(table, "f16");
    add_family<float, bf16, 4, 4>(table, "bf16");
    add_family<i32, bytes, 8, 4>(table, "i8");
    add_shapes<float, xf32, xf32, Shape{32, 4, 1}, Shape{16, 8, 1}>(table, "xf32");
    add_shapes<double, f64, f64, Shape{16, 4, 1}, Shape{4, 4, 4}>(table, "f64");
    add_small_floats<fp8, fp8>(table, "fp8_fp8");
    add_small_floats<fp8, bf8>(table, "fp8_bf8");
    add_small_floats<bf8, fp8>(table, "bf8_fp8");
    add_small_floats<bf8, bf8>(table, "bf8_bf8");
}

}  // namespace emulator
