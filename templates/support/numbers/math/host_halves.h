// Half and bfloat16 for host compilers, to which CUDA's headers give far more than HIP's. The types have the names,
// layout and calling convention of HIP's, so objects from either compiler can exchange them.
#pragma once

#include <hip/hip_vector_types.h>

#include "../target.h"
#include "half_members.h"

// Before CUDA 12.2 the host converts only to float, so that `std::cout << value` is not ambiguous.
#if W2W_CUDA_VERSION < 12020
#define W2W_HOST_EXPLICIT explicit
#else
#define W2W_HOST_EXPLICIT
#endif

#define W2W_HOST_HALF_MEMBERS(Half, Raw, format)   \
    Half() = default;                              \
    constexpr Half(const Raw& raw) : __x(raw.x) {} \
    W2W_VOLATILE_ASSIGNMENTS(Half, format)         \
    operator Raw() const { return {__x}; }         \
    operator Raw() const volatile { return {__x}; }

#define W2W_HOST_HALF_CASTS(Half, format)                               \
    W2W_FROM_NUMBERS(Half, format)                                      \
    operator float() const { return w2w::detail::format::decode(__x); } \
    template <typename Integer, w2w::detail::if_integer<Integer> = 0>   \
    W2W_HOST_EXPLICIT W2W_TO_WHOLE(format, Integer)

#define W2W_HOST_PAIR_MEMBERS(Half, Pair, Raw, PairRaw)                    \
    Half x, y;                                                             \
    Pair() = default;                                                      \
    constexpr Pair(const Half& low, const Half& high) : x(low), y(high) {} \
    Pair(const PairRaw& raw) : x(Raw{raw.x}), y(Raw{raw.y}) {}             \
    operator PairRaw() const { return {w2w::detail::to_bits(x), w2w::detail::to_bits(y)}; }

// A float has more than twice the digits, so rounding its result again does no harm.
#define W2W_HOST_HALF_ARITHMETIC(Half, Pair, half, name, pair_name, sign)                                    \
    inline Half name(Half a, Half b) { return __float2##half(__##half##2float(a)sign __##half##2float(b)); } \
    inline Pair pair_name(Pair a, Pair b) { return {name(a.x, b.x), name(a.y, b.y)}; }

#define W2W_HOST_HALF_FUNCTIONS(Half, Pair, Raw, half, format)                                                     \
    inline short __##half##_as_short(Half value) { return w2w::detail::to_bits(value); }                           \
    inline unsigned short __##half##_as_ushort(Half value) { return w2w::detail::to_bits(value); }                 \
    inline Half __ushort_as_##half(unsigned short bits) { return Raw{bits}; }                                      \
    inline Half __short_as_##half(short bits) { return __ushort_as_##half(bits); }                                 \
    inline Half __float2##half(float value) { return __ushort_as_##half(w2w::detail::format::encode(value)); }     \
    inline Half __float2##half##_rn(float value) { return __float2##half(value); }                                 \
    inline float __##half##2float(Half value) { return w2w::detail::format::decode(w2w::detail::to_bits(value)); } \
    inline float __low2float(Pair pair) { return __##half##2float(pair.x); }                                       \
    inline float __high2float(Pair pair) { return __##half##2float(pair.y); }                                      \
    static inline float2 __##half##22float2(Pair pair) { return {__low2float(pair), __high2float(pair)}; }         \
    inline Pair __float22##half##2_rn(float2 pair) { return {__float2##half(pair.x), __float2##half(pair.y)}; }    \
    inline Half __low2##half(Pair pair) { return pair.x; }                                                         \
    inline Half __high2##half(Pair pair) { return pair.y; }                                                        \
    inline Pair __halves2##half##2(Half low, Half high) { return {low, high}; }                                    \
    inline Pair __##half##2##half##2(Half both) { return {both, both}; }                                           \
    inline Pair __low2##half##2(Pair pair) { return {pair.x, pair.x}; }                                            \
    inline Pair __high2##half##2(Pair pair) { return {pair.y, pair.y}; }                                           \
    inline Pair __lows2##half##2(Pair a, Pair b) { return {a.x, b.x}; }                                            \
    inline Pair __highs2##half##2(Pair a, Pair b) { return {a.y, b.y}; }                                           \
    inline Pair __lowhigh2highlow(Pair pair) { return {pair.y, pair.x}; }                                          \
    W2W_HOST_HALF_ARITHMETIC(Half, Pair, half, __hadd, __hadd2, +)                                                 \
    W2W_HOST_HALF_ARITHMETIC(Half, Pair, half, __hsub, __hsub2, -)                                                 \
    W2W_HOST_HALF_ARITHMETIC(Half, Pair, half, __hmul, __hmul2, *)                                                 \
    W2W_HOST_HALF_ARITHMETIC(Half, Pair, half, __hdiv, __h2div, /)                                                 \
    inline Half __hneg(Half value) { return __float2##half(-__##half##2float(value)); }                            \
    inline Half __habs(Half value) { return __float2##half(__builtin_fabsf(__##half##2float(value))); }            \
    inline Pair __hneg2(Pair pair) { return {__hneg(pair.x), __hneg(pair.y)}; }                                    \
    inline Pair __habs2(Pair pair) { return {__habs(pair.x), __habs(pair.y)}; }                                    \
    inline bool __hisnan(Half value) { return __builtin_isnan(__##half##2float(value)); }

// As templates, the binary operators leave `value * 2.f` to float, as CUDA did before 12.2.
#define W2W_HOST_HALF_OPERATOR(Type, name, sign)                   \
    template <typename Same, w2w::detail::if_same<Same, Type> = 0> \
    Type operator sign(const Same& a, const Same& b) {             \
        return name(a, b);                                         \
    }                                                              \
    inline Type& operator sign## = (Type & a, const Type& b) { return a = name(a, b); }

#define W2W_HOST_HALF_STEP(Type, step, name, one)                                \
    inline Type& operator step(Type& value) { return value = name(value, one); } \
    inline Type operator step(Type& value, int) {                                \
        const Type old = value;                                                  \
        step value;                                                              \
        return old;                                                              \
    }

#define W2W_HOST_HALF_OPERATORS(Type, add, subtract, multiply, divide, negate, one) \
    W2W_HOST_HALF_OPERATOR(Type, add, +)                                            \
    W2W_HOST_HALF_OPERATOR(Type, subtract, -)                                       \
    W2W_HOST_HALF_OPERATOR(Type, multiply, *)                                       \
    W2W_HOST_HALF_OPERATOR(Type, divide, /)                                         \
    W2W_HOST_HALF_STEP(Type, ++, add, one)                                          \
    W2W_HOST_HALF_STEP(Type, --, subtract, one)                                     \
    inline Type operator-(const Type& value) { return negate(value); }              \
    inline Type operator+(const Type& value) { return value; }

// Single values are compared through their conversion to float.
#define W2W_HOST_HALF_AND_PAIR_OPERATORS(Half, Pair, half, format)                           \
    W2W_HOST_HALF_OPERATORS(Half, __hadd, __hsub, __hmul, __hdiv, __hneg, __float2##half(1)) \
    W2W_HOST_HALF_OPERATORS(Pair, __hadd2, __hsub2, __hmul2, __h2div, __hneg2,               \
                            __##half##2##half##2(__float2##half(1)))                         \
    W2W_PAIR_COMPARISONS(Pair, format)
