// Dense matrix instructions, in the layouts of AMD's matrix instruction calculator. They ignore EXEC.
#include "isa/opcode.h"

namespace emulator {
namespace {

// Of `blocks` products of a size x depth and a depth x size matrix.
struct Shape {
    int size, depth, blocks;

    constexpr int sources_per_lane() const { return depth * size * blocks / lane_count; }
    constexpr int sums_per_lane() const { return size * size * blocks / lane_count; }
};

struct Place {
    int lane, index;
};

// Integers are summed as they are, and wrap.
template <class Sum>
using Wide = std::conditional_t<std::is_integral_v<Sum>, Sum, double>;

// Writes the first `count` elements of every lane, by element and then by lane.
template <class Sum>
using Unpack = void (*)(const Row* rows, int count, Wide<Sum> (*elements)[lane_count]);

template <class Bits, auto value>
void unpack(const Row* __restrict rows, int count, decltype(value(0)) (*__restrict elements)[lane_count]) {
    for (int index = 0; index < count; ++index) {
        const Row* own = rows + index * sizeof(Bits) / sizeof(u32);
        u32 shift = index * sizeof(Bits) * 8 % 32;
#pragma clang loop vectorize_width(chunk_lanes) interleave_count(1)
        for (int lane = 0; lane < lane_count; ++lane)
            elements[index][lane] = value(sizeof(Bits) == 8 ? get_lane<Bits>(own, lane) : Bits(own[0][lane] >> shift));
    }
}

// The FNUZ formats: no infinity, and minus zero's code is the NaN.
template <int fraction_bits>
double small_float(u32 bits) {
    constexpr int bias = 1 << (6 - fraction_bits);
    int exponent = (bits & 0x7f) >> fraction_bits;
    int steps = bits % (1 << fraction_bits) + (exponent ? 1 << fraction_bits : 0);
    float step = from_bits<float>(u32(std::max(exponent, 1) - bias - fraction_bits + 127) << 23);
    return bits == 0x80 ? NAN : (bits & 0x80 ? -steps : steps) * step;
}

double from_double(u64 bits) { return from_bits<double>(bits); }
double from_float(u32 bits) { return from_bits<float>(bits); }
double from_short_float(u32 bits) { return from_bits<float>(bits & ~0x1fff); }
double from_half(u16 bits) { return float(from_bits<half>(bits)); }
double from_brain_float(u16 bits) { return from_bits<float>(u32{bits} << 16); }
i32 from_byte(u8 bits) { return i8(bits); }

constexpr auto f64 = unpack<u64, from_double>, f32 = unpack<u32, from_float>, xf32 = unpack<u32, from_short_float>;
constexpr auto f16 = unpack<u16, from_half>, bf16 = unpack<u16, from_brain_float>;
constexpr auto fp8 = unpack<u8, small_float<3>>, bf8 = unpack<u8, small_float<2>>;
constexpr auto bytes = unpack<u8, from_byte>;

// `line` is a row of A or a column of B.
constexpr Place source_place(Shape shape, int block, int line, int k) {
    int per_lane = shape.sources_per_lane();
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

// A source is one register or two.
const Row* regroup(const Row* rows, int count, int pattern, Row* spare) {
    if (pattern == 0) return rows;
    for (int row = 0; row < count; ++row)
        for (int lane = 0; lane < lane_count; ++lane) spare[row][lane] = rows[row][regrouped(lane, pattern)];
    return spare;
}

template <class Sum>
[[gnu::noinline]] void read_sums(const Wave& wave, const Operand& operand, int count,
                                 Wide<Sum> (*__restrict sums)[lane_count]) {
    if (operand.kind != Operand::vector) {
        std::fill_n(sums[0], count * lane_count, Wide<Sum>(wave.read<Sum>(operand)));
        return;
    }
    for (int index = 0; index < count; ++index)
        for (int lane = 0; lane < lane_count; ++lane)
            sums[index][lane] = get_lane<Sum>(wave.rows(operand) + index * sizeof(Sum) / sizeof(u32), lane);
}

template <class Sum>
[[gnu::noinline]] void write_sums(const Wide<Sum> (*sums)[lane_count], int count, Row* __restrict rows) {
    for (int index = 0; index < count; ++index)
        for (int lane = 0; lane < lane_count; ++lane)
            set_lane(rows + index * sizeof(Sum) / sizeof(u32), lane, Sum(sums[index][lane]));
}

void negate(double (*elements)[lane_count], int count) {
    for (int index = 0; index < count; ++index)
        for (double& element : elements[index]) element = -element;
}

template <class Values>
[[gnu::always_inline]] inline Values multiply_add(Values a, Values b, Values c) {
    if constexpr (std::is_integral_v<decltype(+a[0])>)
        return a * b + c;
    else
        return __builtin_elementwise_fma(a, b, c);
}

// Products are summed in double precision and rounded once. AMD does not publish the order of the hardware's sums.
// Neighbouring columns are in neighbouring lanes, so a tile of sums stays in the host's vector registers.
template <class Sum, Shape shape>
[[gnu::noinline]] void multiply(Wave& wave, const Instruction& instruction, Unpack<Sum> unpack_a,
                                Unpack<Sum> unpack_b) {
    constexpr int tile_rows = 4, tile_columns = std::min(shape.size, chunk_lanes);
    using Sums = Vector<Wide<Sum>, tile_columns>;
    const Operand &d = instruction.operands[0], &a = instruction.operands[1], &b = instruction.operands[2],
                  &c = instruction.operands[3];
    alignas(Row) Wide<Sum> left[shape.sources_per_lane()][lane_count], right[shape.sources_per_lane()][lane_count],
        sums[shape.sums_per_lane()][lane_count];
    Row spare[2];
    unpack_a(wave.rows(a), shape.sources_per_lane(), left);
    unpack_b(regroup(wave.rows(b), b.count, instruction.lane_groups, spare), shape.sources_per_lane(), right);
    read_sums<Sum>(wave, c, shape.sums_per_lane(), sums);
    if constexpr (sizeof(Sum) == 8) {  // for doubles, the bits of BLGP negate the sources
        if (bit_field(instruction.neg_lo, 0, 1)) negate(left, shape.sources_per_lane());
        if (bit_field(instruction.neg_lo, 1, 1)) negate(right, shape.sources_per_lane());
        if (bit_field(instruction.neg_lo, 2, 1)) negate(sums, shape.sums_per_lane());
    }
    auto from = [](auto& elements, Place place) -> Sums& {
        return reinterpret_cast<Sums&>(elements[place.index][place.lane]);
    };
    for (int block = 0; block < shape.blocks; ++block) {
        int a_block = (block >> instruction.broadcast_size << instruction.broadcast_size) + instruction.broadcast_block;
#pragma nounroll
        for (int top = 0; top < shape.size; top += tile_rows) {
#pragma nounroll
            for (int column = 0; column < shape.size; column += tile_columns) {
                Sums tile[tile_rows];
#pragma unroll
                for (int row = 0; row < tile_rows; ++row)
                    tile[row] = from(sums, result_place<Sum>(shape, block, top + row, column));
#pragma unroll(std::min(shape.depth, 8))
                for (int k = 0; k < shape.depth; ++k) {
                    Sums factors = from(right, source_place(shape, block, column, k));
                    auto [lane, index] = source_place(shape, a_block % shape.blocks, top, k);
#pragma unroll
                    for (int row = 0; row < tile_rows; ++row)
                        tile[row] = multiply_add(Sums(left[index][lane + row]), factors, tile[row]);
                }
#pragma unroll
                for (int row = 0; row < tile_rows; ++row)
                    from(sums, result_place<Sum>(shape, block, top + row, column)) = tile[row];
            }
        }
    }
    write_sums<Sum>(sums, shape.sums_per_lane(), wave.rows(d));
}

// The assembler takes these on every form, though only some have them.
bool has_its_modifiers(const Instruction& instruction, Shape shape, bool is_f32, bool is_f64) {
    int sharing_blocks = 1 << instruction.broadcast_size;
    return sharing_blocks <= (is_f64 ? 1 : shape.blocks) && instruction.broadcast_block < sharing_blocks &&
           (instruction.lane_groups == 0 || shape.blocks > 1 || is_f32);
}

template <class Sum, Shape shape, auto a_type, auto b_type>
void execute(Wave& wave, const Instruction& instruction) {
    if (!has_its_modifiers(instruction, shape, shape.sources_per_lane() == 1, sizeof(Sum) == 8))
        throw Trap{FaultKind::unsupported,
                   "gfx942 does not define this cbsz, abid or blgp: `" + std::string(instruction.text) + "`"};
    multiply<Sum, shape>(wave, instruction, a_type, b_type);
}

template <class Sum, auto a_type, auto b_type, Shape... shapes>
void add_shapes(OpcodeTable& table, const char* source_name) {
    auto add = [&](Shape shape, Handler handler) {
        std::string name = format("v_mfma_%s_%dx%dx%d_",
                                  sizeof(Sum) == 8          ? "f64"
                                  : std::is_integral_v<Sum> ? "i32"
                                                            : "f32",
                                  shape.size, shape.size, shape.depth);
        if (shape.blocks > 1) name += format("%db_", shape.blocks);
        table.add(name + source_name,
                  {handler, InstructionClass::matrix, {Type::b32, Type::b32, Type::b32, type_of<Sum>}});
    };
    (add(shapes, execute<Sum, shapes, a_type, b_type>), ...);
}

// Those in which a lane has `run` elements, and those of several blocks with `block_run`.
template <class Sum, auto type, int run, int block_run>
void add_family(OpcodeTable& table, const char* name) {
    add_shapes<Sum, type, type, Shape{32, 2 * run, 1}, Shape{16, 4 * run, 1}, Shape{32, block_run, 2},
               Shape{16, block_run, 4}, Shape{4, block_run, 16}>(table, name);
}

template <auto a_type, auto b_type>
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
