// bfloat16 for host compilers, which can read CUDA's header and cannot read HIP's. The types have the names, layout and
// calling convention of HIP's, so objects from either compiler can exchange them.
#pragma once

#include <hip/hip_vector_types.h>

#include "formats.h"

// With its guard defined, HIP's header is passed over from here on.
#ifndef HIP_INCLUDE_HIP_HIP_BF16_H
#define HIP_INCLUDE_HIP_HIP_BF16_H

extern "C++" {

typedef struct alignas(2) {
    unsigned short x;
} __hip_bfloat16_raw;

typedef struct alignas(4) {
    unsigned short x, y;
} __hip_bfloat162_raw;

struct alignas(2) __hip_bfloat16 {
    __hip_bfloat16() = default;
    constexpr __hip_bfloat16(const __hip_bfloat16_raw& raw) : __x(raw.x) {}
    __hip_bfloat16(float value) : __x(w2w::detail::bfloat16_format::encode(value)) {}
    __hip_bfloat16(double value) : __x(w2w::detail::bfloat16_format::encode(value)) {}
    template <typename Integer, typename std::enable_if<std::is_integral<Integer>::value, int>::type = 0>
    __hip_bfloat16(Integer value)
        : __hip_bfloat16(w2w::detail::integer_to_double(+value, w2w::rounding::nearest, true)) {}

    operator __hip_bfloat16_raw() const { return {__x}; }
    operator float() const { return w2w::detail::bfloat16_format::decode(__x); }

protected:
    unsigned short __x;
};

struct alignas(4) __hip_bfloat162 {
    __hip_bfloat16 x, y;

    __hip_bfloat162() = default;
    constexpr __hip_bfloat162(const __hip_bfloat16& low, const __hip_bfloat16& high) : x(low), y(high) {}
    __hip_bfloat162(const __hip_bfloat162_raw& raw) : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
    // HIP's is not trivial either, so a pair is passed by address.
    __hip_bfloat162(const __hip_bfloat162& other) : x(other.x), y(other.y) {}
    __hip_bfloat162& operator=(const __hip_bfloat162&) = default;

    operator __hip_bfloat162_raw() const { return {w2w::detail::to_bits(x), w2w::detail::to_bits(y)}; }
};

inline short __bfloat16_as_short(__hip_bfloat16 value) { return w2w::detail::to_bits(value); }
inline unsigned short __bfloat16_as_ushort(__hip_bfloat16 value) { return w2w::detail::to_bits(value); }
inline __hip_bfloat16 __ushort_as_bfloat16(unsigned short bits) { return __hip_bfloat16_raw{bits}; }
inline __hip_bfloat16 __short_as_bfloat16(short bits) { return __ushort_as_bfloat16(bits); }

#define HIPRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define HIPRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define HIPRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define HIPRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define HIPRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define HIPRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define HIPRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)

inline __hip_bfloat16 __float2bfloat16(float value) { return value; }
inline __hip_bfloat16 __double2bfloat16(double value) { return value; }
inline float __bfloat162float(__hip_bfloat16 value) { return value; }

#define W2W_FROM_REAL(suffix, mode, Real)                                               \
    inline __hip_bfloat16 __##Real##2bfloat16_##suffix(Real value) {                    \
        return __ushort_as_bfloat16(w2w::detail::bfloat16_format::encode(value, mode)); \
    }
W2W_FOR_EACH_ROUNDING(W2W_FROM_REAL, float)
#undef W2W_FROM_REAL

// CUDA gives the host one rounding in each direction.
#define W2W_INTEGER(name, Integer)                                                          \
    inline __hip_bfloat16 __##name##2bfloat16_rn(Integer value) { return value; }           \
    inline Integer __bfloat162##name##_rz(__hip_bfloat16 value) {                           \
        return w2w::detail::rounded_to_integer<Integer>(float(value), w2w::rounding::zero); \
    }
W2W_INTEGER(short, short)
W2W_INTEGER(ushort, unsigned short)
W2W_INTEGER(int, int)
W2W_INTEGER(uint, unsigned)
W2W_INTEGER(ll, long long)
W2W_INTEGER(ull, unsigned long long)
#undef W2W_INTEGER

inline float __low2float(__hip_bfloat162 pair) { return pair.x; }
inline float __high2float(__hip_bfloat162 pair) { return pair.y; }
static inline float2 __bfloat1622float2(__hip_bfloat162 pair) { return {float(pair.x), float(pair.y)}; }
inline __hip_bfloat16 __low2bfloat16(__hip_bfloat162 pair) { return pair.x; }
inline __hip_bfloat16 __high2bfloat16(__hip_bfloat162 pair) { return pair.y; }
inline __hip_bfloat162 __float22bfloat162_rn(float2 pair) { return {pair.x, pair.y}; }
inline __hip_bfloat162 __halves2bfloat162(__hip_bfloat16 low, __hip_bfloat16 high) { return {low, high}; }
inline __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 both) { return {both, both}; }
inline __hip_bfloat162 __low2bfloat162(__hip_bfloat162 pair) { return {pair.x, pair.x}; }
inline __hip_bfloat162 __high2bfloat162(__hip_bfloat162 pair) { return {pair.y, pair.y}; }
inline __hip_bfloat162 __lows2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) { return {a.x, b.x}; }
inline __hip_bfloat162 __highs2bfloat162(__hip_bfloat162 a, __hip_bfloat162 b) { return {a.y, b.y}; }
inline __hip_bfloat162 __lowhigh2highlow(__hip_bfloat162 pair) { return {pair.y, pair.x}; }

// A float has more than twice the digits, so rounding its result again does no harm.
#define W2W_ARITHMETIC(name, pair_name, sign)                                                                  \
    inline __hip_bfloat16 name(__hip_bfloat16 a, __hip_bfloat16 b) { return float(a) sign float(b); }          \
    inline __hip_bfloat162 pair_name(__hip_bfloat162 a, __hip_bfloat162 b) {                                   \
        return {name(a.x, b.x), name(a.y, b.y)};                                                               \
    }                                                                                                          \
    inline __hip_bfloat16 operator sign(__hip_bfloat16 a, __hip_bfloat16 b) { return name(a, b); }             \
    inline __hip_bfloat162 operator sign(__hip_bfloat162 a, __hip_bfloat162 b) { return pair_name(a, b); }     \
    inline __hip_bfloat16& operator sign## = (__hip_bfloat16 & a, __hip_bfloat16 b) { return a = name(a, b); } \
    inline __hip_bfloat162& operator sign## = (__hip_bfloat162 & a, __hip_bfloat162 b) { return a = pair_name(a, b); }
W2W_ARITHMETIC(__hadd, __hadd2, +)
W2W_ARITHMETIC(__hsub, __hsub2, -)
W2W_ARITHMETIC(__hmul, __hmul2, *)
W2W_ARITHMETIC(__hdiv, __h2div, /)
#undef W2W_ARITHMETIC

inline __hip_bfloat16 __hneg(__hip_bfloat16 value) { return -float(value); }
inline __hip_bfloat16 __habs(__hip_bfloat16 value) { return w2w::detail::magnitude(float(value)); }
inline __hip_bfloat16 operator-(__hip_bfloat16 value) { return __hneg(value); }
inline __hip_bfloat16 operator+(__hip_bfloat16 value) { return value; }

inline __hip_bfloat16 __hmin(__hip_bfloat16 a, __hip_bfloat16 b) {
    return w2w::detail::extreme<float>(a, b, false, false);
}
inline __hip_bfloat16 __hmax(__hip_bfloat16 a, __hip_bfloat16 b) {
    return w2w::detail::extreme<float>(a, b, true, false);
}

// The operators compare through the conversion to float.
inline bool __heq(__hip_bfloat16 a, __hip_bfloat16 b) { return a == b; }
inline bool __hne(__hip_bfloat16 a, __hip_bfloat16 b) { return a < b || a > b; }
inline bool __hlt(__hip_bfloat16 a, __hip_bfloat16 b) { return a < b; }
inline bool __hle(__hip_bfloat16 a, __hip_bfloat16 b) { return a <= b; }
inline bool __hgt(__hip_bfloat16 a, __hip_bfloat16 b) { return a > b; }
inline bool __hge(__hip_bfloat16 a, __hip_bfloat16 b) { return a >= b; }
inline bool __hisnan(__hip_bfloat16 value) { return value != value; }
inline int __hisinf(__hip_bfloat16 value) { return __builtin_isinf_sign(float(value)); }

}  // extern "C++"
#endif
