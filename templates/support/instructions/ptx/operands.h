// How lowered PTX meets C++. A register holds bits, so an operand of any type is read as the type that its instruction
// states. A result is cut or extended to fit its target.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/formats.h"

namespace w2w {
namespace ptx {

// The modifiers of instructions, under PTX's names. Those of one group exclude each other.
// clang-format off
enum modifier : unsigned {
    rn = 0, rz = 1, rm = 2, rp = 3, to_whole = 4, rna = 8,
    rni = rn | to_whole, rzi = rz | to_whole, rmi = rm | to_whole, rpi = rp | to_whole,
    ftz = 1 << 4, sat = 1 << 5, relu = 1 << 6, satfinite = 1 << 7, keep_nan = 1 << 8, xorsign = 1 << 9, of_abs = 1 << 10,
    cc = 1 << 11, clamp = 1 << 12, shiftamt = 1 << 13,
    lt = 1 << 14, eq = 1 << 15, gt = 1 << 16, unordered = 1 << 17, le = lt | eq, ge = gt | eq, ne = lt | gt, num = ne | eq,
    ltu = lt | unordered, equ = eq | unordered, gtu = gt | unordered, leu = le | unordered, geu = ge | unordered,
    neu = ne | unordered, with_or = 1 << 18, with_xor = 1 << 19,
    relaxed = 1 << 20, acquire = 1 << 21, release = 1 << 22, acq_rel = acquire | release, sc = 1 << 23,
    cta = 1 << 24, gpu = 1 << 25, sys = 1 << 26, nc = 1 << 27, cg = relaxed | gpu, uncached = relaxed | sys,
    trans = 1 << 28,
};
// clang-format on

template <typename Format, typename Bits>
struct narrow {
    using format = Format;
    Bits bits;
};

template <typename Element>
struct packed {
    Element low, high;
};

using f16 = narrow<detail::half_format, uint16_t>;
using bf16 = narrow<detail::bfloat16_format, uint16_t>;
using e4m3 = narrow<detail::e4m3_format, uint8_t>;
using e5m2 = narrow<detail::e5m2_format, uint8_t>;
using f16x2 = packed<f16>;
using bf16x2 = packed<bf16>;
using e4m3x2 = packed<e4m3>;
using e5m2x2 = packed<e5m2>;
using f32x2 = packed<float>;
using s16x2 = packed<int16_t>;
using u16x2 = packed<uint16_t>;
using b128 = unsigned __int128;

template <typename Value>
struct is_packed : std::false_type {};
template <typename Element>
struct is_packed<packed<Element>> : std::true_type {};

template <typename To, typename From>
W2W_DEVICE_INLINE To as(From from) {
    if constexpr (std::is_same_v<To, From>) {
        return from;
    } else if constexpr (std::is_floating_point_v<From>) {
        // PTX's decimal literals are doubles, which stand for a float where that is the width.
        using Real = detail::choose<sizeof(To) == 8, double, float>;
        return detail::from_bits<To>(detail::to_bits(static_cast<Real>(from)));
    } else if constexpr (std::is_class_v<From> && !std::is_convertible_v<From, int64_t>) {
        return as<To>(detail::to_bits(from));
    } else if constexpr (std::is_class_v<To> || std::is_floating_point_v<To>) {
        return detail::from_bits<To>((uint64_t)from);
    } else if constexpr (std::is_pointer_v<From> || std::is_pointer_v<To>) {
        return (To)(uint64_t)from;
    } else {
        return (To)from;
    }
}

// A source operand.
template <typename Value>
struct in {
    template <typename Any>
    W2W_DEVICE_INLINE in(Any any) : value(as<Value>(any)) {}

    // A lone `bool` is passed as one bit and read as a byte, for which the compiler goes through memory.
    detail::choose<std::is_same_v<Value, bool>, int, Value> value;
};

// The results of an instruction that has several.
template <typename Value, int count>
struct several {
    Value at[count];
};

// A source operand in braces.
template <typename Value, int count>
struct in_braces : several<Value, count> {
    template <typename... Any>
    W2W_DEVICE_INLINE in_braces(Any... any) : several<Value, count>{{as<Value>(any)...}} {
        static_assert(sizeof...(Any) == count, "the instruction takes another number of registers");
    }
};

// The destination operands. There may be fewer than results.
template <typename... Targets>
struct targets {
    template <typename Value, int count>
    W2W_DEVICE_INLINE void operator=(const several<Value, count>&) {}
};

template <typename First, typename... Rest>
struct targets<First, Rest...> {
    First& first;
    targets<Rest...> rest;

    template <typename Value>
    W2W_DEVICE_INLINE void operator=(Value value) {
        first = as<std::remove_cv_t<First>>(value);
    }

    template <typename Value, int count>
    W2W_DEVICE_INLINE void operator=(const several<Value, count>& values) {
        *this = values.at[0];
        several<Value, count> later = values;
        for (int at = 1; at < count; ++at) later.at[at - 1] = values.at[at];
        rest = later;
    }
};

W2W_DEVICE_INLINE targets<> out() { return {}; }

template <typename First, typename... Rest>
W2W_DEVICE_INLINE targets<std::remove_reference_t<First>, std::remove_reference_t<Rest>...> out(First&& first,
                                                                                                Rest&&... rest) {
    return {first, out(rest...)};
}

// Applies `operation` to its operands, or to each half of packed ones.
template <typename Operation, typename Value, typename... More>
W2W_DEVICE_INLINE auto lanewise(Operation operation, Value first, More... more) {
    if constexpr (is_packed<Value>::value) {
        using Result = decltype(operation(first.low, more.low...));
        return packed<Result>{operation(first.low, more.low...), operation(first.high, more.high...)};
    } else {
        return operation(first, more...);
    }
}

template <typename Value>
W2W_DEVICE_INLINE Value mov(in<Value> a) {
    return a.value;
}

template <typename Whole, typename... Parts>
W2W_DEVICE_INLINE Whole pack(Parts... parts) {
    using Part = detail::bits_of<char[sizeof(Whole) / sizeof...(Parts)]>;
    return detail::bit_cast<Whole>(several<Part, sizeof...(Parts)>{{as<Part>(parts)...}});
}

template <typename Whole, int count>
W2W_DEVICE_INLINE auto unpack(in<Whole> a) {
    return detail::bit_cast<several<detail::bits_of<char[sizeof(Whole) / count]>, count>>(a.value);
}

// Keeps the compiler from moving memory accesses past a statement, as `asm volatile` does.
W2W_DEVICE_INLINE void keep_order() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// For a hint about caches or scheduling that has no counterpart.
template <typename... Operands>
W2W_DEVICE_INLINE uint64_t hint(Operands...) {
    return 0;
}

// A macro that assembles PTX is lowered for each text that the project gives it. Spacing does not count.
constexpr bool is(const char* text, const char* known) {
    for (;; ++text, ++known) {
        while (*text && *text <= ' ') ++text;
        while (*known && *known <= ' ') ++known;
        if (*text != *known || !*text) return *text == *known;
    }
}

__device__ __attribute__((error("this PTX was not translated: run warp2wave again"))) void unknown_text();

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
