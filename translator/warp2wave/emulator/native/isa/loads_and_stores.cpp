// Vector loads and stores, in every address space.
#include "isa/addressing.h"

namespace emulator {
namespace {

// Where a value narrower than its register goes, or comes from.
enum class Place { whole, low_half, high_half };

bool is_seen_by_other_workgroups(Space space) { return space != Space::lds && space != Space::scratch; }

// T is what one register takes from memory.
template <class T, int count, Place place = Place::whole>
struct Transfer {
    static constexpr u32 bytes = sizeof(T) * count;

    static void read(const Pointers& pointers, Row* rows, u64 exec) {
        for_each_lane(exec, [&](int lane) {
            for (int row = 0; row < count; ++row) {
                u32 value = read_unaligned<T>(pointers[lane] + row * sizeof(T));
                // With ECC on, as it always is on an MI300X, the other half is not kept.
                rows[row][lane] = place == Place::whole ? value : place == Place::low_half ? u16(value) : value << 16;
            }
        });
    }

    static void write(const Pointers& pointers, const Row* rows, u64 exec) {
        for_each_lane(exec, [&](int lane) {
            for (int row = 0; row < count; ++row)
                write_unaligned(pointers[lane] + row * sizeof(T), value(rows[row][lane]));
        });
    }

    static bool would_change(const Pointers& pointers, const Row* rows, u64 exec) {
        bool differs = false;
        for (; exec; exec &= exec - 1)
            for (int row = 0, lane = std::countr_zero(exec); row < count; ++row)
                differs |= read_unaligned<T>(pointers[lane] + row * sizeof(T)) != value(rows[row][lane]);
        return differs;
    }

    static T value(u32 bits) { return bits >> (place == Place::high_half ? 16 : 0); }
};

template <class Moved>
void load(Wave& wave, const Instruction& instruction) {
    Pointers pointers;
    resolve(wave, instruction, instruction.offset, Moved::bytes, Access::read, pointers);
    Moved::read(pointers, wave.rows(instruction.operands[result_operand]), wave.exec());
    wave.surroundings->has_polled |= instruction.is_coherent;
}

template <class Moved>
void store(Wave& wave, const Instruction& instruction) {
    Pointers pointers;
    resolve(wave, instruction, instruction.offset, Moved::bytes, Access::write, pointers);
    const Row* rows = wave.rows(instruction.operands[data_operand]);
    if (Surroundings& around = *wave.surroundings; is_seen_by_other_workgroups(instruction.opcode->space))
        around.has_changed_memory |= !around.compares_stores || Moved::would_change(pointers, rows, wave.exec());
    Moved::write(pointers, rows, wave.exec());
}

// The LDS can move two values at once. Their offsets count in values, times `stride`.
template <int count, int stride>
void load_two(Wave& wave, const Instruction& instruction) {
    using Moved = Transfer<u32, count>;
    Pointers first, second;
    resolve(wave, instruction, instruction.offset * Moved::bytes * stride, Moved::bytes, Access::read, first);
    resolve(wave, instruction, instruction.second_offset * Moved::bytes * stride, Moved::bytes, Access::read, second);
    Row* rows = wave.rows(instruction.operands[result_operand]);
    Moved::read(first, rows, wave.exec());
    Moved::read(second, rows + count, wave.exec());
}

template <int count, int stride>
void store_two(Wave& wave, const Instruction& instruction) {
    using Moved = Transfer<u32, count>;
    for (auto [offset, data] :
         {std::pair(instruction.offset, data_operand), {instruction.second_offset, second_data_operand}}) {
        Pointers pointers;
        resolve(wave, instruction, offset * Moved::bytes * stride, Moved::bytes, Access::write, pointers);
        Moved::write(pointers, wave.rows(instruction.operands[data]), wave.exec());
    }
}

template <Access access>
void add(OpcodeTable& table, Handler execute, const std::string& memory_name, const std::string& lds_name) {
    auto add_in = [&](Space space, const std::string& name) {
        table.add(name,
                  {.execute = execute,
                   .instruction_class = space == Space::lds ? InstructionClass::lds : InstructionClass::vector_memory,
                   .prepare = [](Instruction& instruction) { arrange_operands(instruction, access); },
                   .space = space});
    };
    add_in(Space::lds, (access == Access::read ? "ds_read" : "ds_write") + lds_name);
    if (memory_name.empty()) return;
    std::string suffix = (access == Access::read ? "_load_" : "_store_") + memory_name;
    add_in(Space::global, "global" + suffix);
    add_in(Space::flat, "flat" + suffix);
    add_in(Space::scratch, "scratch" + suffix);
    add_in(Space::buffer, "buffer" + suffix);
}

template <class T>
void add_narrow_loads(OpcodeTable& table, const std::string& name, const std::string& half_name,
                      const std::string& lds_name) {
    add<Access::read>(table, load<Transfer<T, 1>>, name, lds_name);
    add<Access::read>(table, load<Transfer<T, 1, Place::low_half>>, half_name + "_d16", lds_name + "_d16");
    add<Access::read>(table, load<Transfer<T, 1, Place::high_half>>, half_name + "_d16_hi", lds_name + "_d16_hi");
}

template <class T>
void add_narrow_stores(OpcodeTable& table, const std::string& name, const std::string& lds_name) {
    add<Access::write>(table, store<Transfer<T, 1>>, name, lds_name);
    add<Access::write>(table, store<Transfer<T, 1, Place::high_half>>, name + "_d16_hi", lds_name + "_d16_hi");
}

template <int count>
void add_words(OpcodeTable& table, const std::string& name) {
    std::string lds_name = "_b" + std::to_string(32 * count);
    add<Access::read>(table, load<Transfer<u32, count>>, name, lds_name);
    add<Access::write>(table, store<Transfer<u32, count>>, name, lds_name);
    if constexpr (count <= 2) {
        add<Access::read>(table, load_two<count, 1>, "", "2" + lds_name);
        add<Access::read>(table, load_two<count, 64>, "", "2st64" + lds_name);
        add<Access::write>(table, store_two<count, 1>, "", "2" + lds_name);
        add<Access::write>(table, store_two<count, 64>, "", "2st64" + lds_name);
    }
}

}  // namespace

void add_loads_and_stores(OpcodeTable& table) {
    add_narrow_loads<u8>(table, "ubyte", "ubyte", "_u8");
    add_narrow_loads<i8>(table, "sbyte", "sbyte", "_i8");
    add_narrow_loads<u16>(table, "ushort", "short", "_u16");
    add<Access::read>(table, load<Transfer<i16, 1>>, "sshort", "_i16");
    add_narrow_stores<u8>(table, "byte", "_b8");
    add_narrow_stores<u16>(table, "short", "_b16");
    add_words<1>(table, "dword");
    add_words<2>(table, "dwordx2");
    add_words<3>(table, "dwordx3");
    add_words<4>(table, "dwordx4");
}

}  // namespace emulator
