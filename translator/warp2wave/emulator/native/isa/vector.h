// Defining a vector instruction by what it does in one lane.
//
// The lambda's signature gives the operands' types. Its loop over the lanes is all that is compiled for each opcode:
// modifiers, modes and the EXEC mask are applied around it, by the functions of vector_unit.h.
#pragma once

#include "isa/bits.h"
#include "isa/floats.h"
#include "isa/vector_unit.h"

namespace emulator {

// A parameter that takes this lane's bit of a mask in scalar registers.
struct Bit {
    bool is_set;
};

// A parameter that takes the lane's number, and no operand. It comes last.
struct Lane {
    u32 number;
};

// A result that wraps into T, or saturates under the clamp modifier.
template <class T>
struct Exact {
    i64 value;
};

template <>
constexpr inline Type type_of<Bit> = Type::mask;

namespace lanewise {

template <class T>
[[gnu::always_inline]] inline T fetch(const Row* rows, int lane) {
    if constexpr (std::is_same_v<T, Lane>)
        return {u32(lane)};
    else if constexpr (std::is_same_v<T, Bit>)
        return {rows[0][lane] != 0};
    else
        return get_lane<T>(rows, lane);
}

template <class T>
struct Result {
    using Value = T;
    static constexpr bool has_flag = false, can_saturate = false;
    static T value(T result, bool) { return result; }
};

template <class T>
struct Result<Exact<T>> : Result<T> {
    static constexpr bool can_saturate = true;
    static T value(Exact<T> result, bool clamps) { return clamps ? saturate<T>(result.value) : T(result.value); }
};

template <class T>
struct Result<Flagged<T>> : Result<T> {
    static constexpr bool has_flag = true;
    static auto value(Flagged<T> result, bool clamps) { return Result<T>::value(result.value, clamps); }
};

template <class Function, bool clamps, class Returned, class... Parameters>
void loop(const Row* const* sources, Row* results, Row* flags) {
    [&]<size_t... at>(std::index_sequence<at...>) __attribute__((always_inline)) {
        const Row* rows[] = {sources[at]...};
        // A result may be a source too, but no lane depends on another.
#pragma clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)
        for (int lane = 0; lane < lane_count; ++lane) {
            Returned result = Function{}(fetch<Parameters>(rows[at], lane)...);
            if constexpr (std::is_same_v<Returned, bool>) {
                (*flags)[lane] = -u32{result};
            } else {
                set_lane(results, lane, Result<Returned>::value(result, clamps));
                if constexpr (Result<Returned>::has_flag) (*flags)[lane] = -u32{result.flag};
            }
        }
    }(std::index_sequence_for<Parameters...>{});
}

template <class Function, class Returned, class... Parameters>
Opcode describe(Returned (*)(Parameters...)) {
    constexpr bool is_comparison = std::is_same_v<Returned, bool>;
    LaneLoop clamping_loop = nullptr;
    if constexpr (Result<Returned>::can_saturate) clamping_loop = loop<Function, true, Returned, Parameters...>;
    constexpr Type sources[] = {type_of<Parameters>...};
    return vector_opcode(loop<Function, false, Returned, Parameters...>, clamping_loop,
                         is_comparison ? std::nullopt : std::optional(type_of<typename Result<Returned>::Value>),
                         is_comparison || Result<Returned>::has_flag,
                         std::span(sources, (!std::is_same_v<Parameters, Lane> + ...)));
}

}  // namespace lanewise

template <class Function>
Opcode& add(OpcodeTable& table, const std::string& name, Function) {
    return table.add(name, lanewise::describe<Function>(signature_of<Function>));
}

}  // namespace emulator
