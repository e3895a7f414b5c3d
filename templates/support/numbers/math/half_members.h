// What the classes of half and bfloat16 need beyond HIP's. Their bits are in the member `__x`.
//
// A conversion can only be a member, and ROCm's libraries and PyTorch need HIP's own classes. So half.h and bfloat16.h
// read HIP's header with `protected`, which it spells once, defined as the members to add. The classes of pairs lack
// that word, so another that is spelled once in each class serves for them.
#pragma once

#include "../preferred.h"
#include "formats.h"

extern "C++" {

struct __half;
struct __hip_bfloat16;

namespace w2w {
struct half_raw;
}

// The format of a 16-bit float, or of its raw struct. These are never called.
w2w::detail::half_format w2w_held_format(const __half*);
w2w::detail::half_format w2w_held_format(const w2w::half_raw*);
w2w::detail::bfloat16_format w2w_held_format(const __hip_bfloat16*);

namespace w2w {
namespace detail {

// Makes a half in a constant expression.
struct half_bits {
    unsigned short bits;
};

template <bool condition>
using only_if = typename std::enable_if<condition, int>::type;

template <typename Type, typename Wanted>
using if_same = only_if<std::is_same<Type, Wanted>::value>;

template <typename Type>
using if_integer = only_if<std::is_integral<Type>::value && !std::is_same<Type, bool>::value>;

template <typename Type, typename Format>
using if_holds = if_same<decltype(w2w_held_format(static_cast<typename std::decay<Type>::type*>(nullptr))), Format>;

template <typename Type>
W2W_INLINE unsigned short held_bits(const Type& value) {
    return to_bits(value);
}

template <typename Type>
W2W_INLINE unsigned short held_bits(const volatile Type& value) {
    return reinterpret_cast<const volatile unsigned short&>(value);
}

// The braces of `pair = {}` and `pair = {low, high}`.
template <typename Half, int line>
struct braced {
    uint32_t bits;

    W2W_INLINE braced() : bits() {}
    W2W_INLINE braced(const Half& low, const Half& high) : bits(held_bits(low) | uint32_t(held_bits(high)) << 16) {}
};

template <typename Target>
W2W_INLINE Target& assign_bits(Target& target, uint32_t bits) {
    __builtin_memcpy(static_cast<void*>(&target), &bits, sizeof target);
    return target;
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

// For the class of one number and for that of a pair: nvcc chooses among the assignments that braces fit, where clang
// finds them ambiguous. One number can only fill a pair's raw struct, so there it is bits. The line keeps a second use
// in one class from being an error.
#define W2W_FROM_BRACES(Half, format)                                                                     \
    W2W_PREFERRED W2W_INLINE auto operator=(w2w::detail::braced<Half, __LINE__> list)->decltype(*this) {  \
        return w2w::detail::assign_bits(*this, list.bits);                                                \
    }                                                                                                     \
    template <typename Number, w2w::detail::only_if<std::is_arithmetic<Number>::value && __LINE__> = 0>   \
    W2W_INLINE auto operator=(const Number(&list)[1])->decltype(*this) {                                  \
        return w2w::detail::assign_bits(                                                                  \
            *this, sizeof *this == 2 ? w2w::detail::format::encode(double(list[0])) : uint16_t(list[0])); \
    }

#define W2W_FROM_NUMBER(Half, format, Number, exact)                                         \
    W2W_INLINE Half(Number value) W2W_PREFERRED : __x(w2w::detail::format::encode(exact)) {} \
    W2W_INLINE Half& operator=(Number value) W2W_PREFERRED {                                 \
        __x = w2w::detail::format::encode(exact);                                            \
        return *this;                                                                        \
    }

// Going through a float would round a large integer twice.
#define W2W_FROM_INTEGER(Half, format, Integer) \
    W2W_FROM_NUMBER(Half, format, Integer, w2w::detail::integer_to_float_for_rounding(value))

#define W2W_FROM_NUMBERS(Half, format)            \
    W2W_FROM_NUMBER(Half, format, float, value)   \
    W2W_FROM_NUMBER(Half, format, double, value)  \
    W2W_FROM_INTEGER(Half, format, int)           \
    W2W_FROM_INTEGER(Half, format, unsigned)      \
    W2W_FROM_INTEGER(Half, format, long)          \
    W2W_FROM_INTEGER(Half, format, unsigned long) \
    W2W_FROM_INTEGER(Half, format, long long)     \
    W2W_FROM_INTEGER(Half, format, unsigned long long)

// It truncates and saturates, where HIP's cast is undefined out of range.
#define W2W_TO_WHOLE(format, Integer)                                                                           \
    W2W_INLINE operator Integer() const W2W_PREFERRED {                                                         \
        return w2w::detail::rounded_to_integer<Integer>(w2w::detail::format::decode(__x), w2w::rounding::zero); \
    }

#define W2W_FROM_OTHER_HALF(Half, format, other_format)                                  \
    template <typename Type, w2w::detail::if_holds<Type, w2w::detail::other_format> = 0> \
    W2W_INLINE explicit Half(Type&& other)                                               \
        : __x(w2w::detail::format::encode(w2w::detail::other_format::decode(w2w::detail::held_bits(other)))) {}

#define W2W_ASSIGNMENT(Half, format, target, source)                               \
    template <typename Type, w2w::detail::if_holds<Type, w2w::detail::format> = 0> \
    W2W_INLINE target Half& operator=(const source Type& other) target {           \
        __x = w2w::detail::held_bits(other);                                       \
        return *this;                                                              \
    }

// Most of HIP's are for the host only.
#define W2W_VOLATILE_ASSIGNMENTS(Half, format) \
    W2W_ASSIGNMENT(Half, format, , )           \
    W2W_ASSIGNMENT(Half, format, , volatile)   \
    W2W_ASSIGNMENT(Half, format, volatile, )   \
    W2W_ASSIGNMENT(Half, format, volatile, volatile)

// A comparison of pairs holds only if it holds for both halves. That goes for `!=` too.
#define W2W_PAIR_COMPARISON(Pair, format, sign)                                                                \
    W2W_INLINE bool operator sign(const Pair& left, const Pair& right) W2W_PREFERRED {                         \
        using namespace w2w::detail;                                                                           \
        const uint32_t a = to_bits(left), b = to_bits(right);                                                  \
        return format::decode(a & 0xffff) sign format::decode(b & 0xffff) && format::decode(a >> 16)           \
                                                                                 sign format::decode(b >> 16); \
    }

#define W2W_PAIR_COMPARISONS(Pair, format) \
    W2W_PAIR_COMPARISON(Pair, format, ==)  \
    W2W_PAIR_COMPARISON(Pair, format, !=)  \
    W2W_PAIR_COMPARISON(Pair, format, <)   \
    W2W_PAIR_COMPARISON(Pair, format, <=)  \
    W2W_PAIR_COMPARISON(Pair, format, >)   \
    W2W_PAIR_COMPARISON(Pair, format, >=)
