// FP8 with NVIDIA's encodings, E4M3 and E5M2, converted in software. gfx942's own formats (FNUZ) have another bias.
#pragma once

#include "math/formats.h"
#include "math/half_raw.h"

extern "C++" {
namespace w2w {

using fp8_storage_t = unsigned char;
using fp8x2_storage_t = unsigned short;
using fp8x4_storage_t = unsigned int;

enum saturation_t { no_saturation, saturate_finite };
enum fp8_interpretation_t { e4m3, e5m2 };

namespace detail {

template <typename Real>
W2W_INLINE fp8_storage_t encode_fp8(Real value, saturation_t saturation, fp8_interpretation_t format) {
    // A double's NaN keeps its sign and leading digits, and a narrower one does not.
    if (sizeof(Real) == 8 && value != value) {
        const uint64_t bits = to_bits(value);
        return (bits >> 56 & 0x80) | (format == e4m3 ? 0x7f : 0x7e | (bits >> 50 & 1));
    }
    return format == e4m3 ? e4m3_format::encode(value, rounding::nearest, saturation == saturate_finite)
                          : e5m2_format::encode(value, rounding::nearest, saturation == saturate_finite);
}

W2W_INLINE float decode_fp8(unsigned bits, fp8_interpretation_t format) {
    return format == e4m3 ? e4m3_format::decode(bits) : half_format::decode(bits << 8 & 0xff00);
}

}  // namespace detail

// Each defines the conversions of one value and of a pair.
#define W2W_TO_FP8(name, pair_name, Single, Pair, read, low, high)                                                     \
    W2W_INLINE fp8_storage_t cvt_##name##_to_fp8(Single value, saturation_t saturation, fp8_interpretation_t format) { \
        return detail::encode_fp8(read, saturation, format);                                                           \
    }                                                                                                                  \
    W2W_INLINE fp8x2_storage_t cvt_##pair_name##_to_fp8x2(Pair pair, saturation_t saturation,                          \
                                                          fp8_interpretation_t format) {                               \
        return cvt_##name##_to_fp8(low, saturation, format) | cvt_##name##_to_fp8(high, saturation, format) << 8;      \
    }

#define W2W_RAW_TO_FP8(name, Raw, Pair, format)                                          \
    W2W_TO_FP8(name, name##2, Raw, Pair, detail::format::decode(detail::to_bits(value)), \
               detail::from_bits<Raw>(detail::to_bits(pair)), detail::from_bits<Raw>(detail::to_bits(pair) >> 16))

W2W_TO_FP8(float, float2, float, float2, value, pair.x, pair.y)
W2W_TO_FP8(double, double2, double, double2, value, pair.x, pair.y)
W2W_RAW_TO_FP8(halfraw, half_raw, half2_raw, half_format)
W2W_RAW_TO_FP8(bfloat16raw, __hip_bfloat16_raw, __hip_bfloat162_raw, bfloat16_format)
#undef W2W_RAW_TO_FP8
#undef W2W_TO_FP8

W2W_INLINE half_raw cvt_fp8_to_halfraw(fp8_storage_t bits, fp8_interpretation_t format) {
    return detail::from_bits<half_raw>(detail::half_format::encode(detail::decode_fp8(bits, format)));
}

W2W_INLINE half2_raw cvt_fp8x2_to_halfraw2(fp8x2_storage_t bits, fp8_interpretation_t format) {
    const uint32_t low = detail::to_bits(cvt_fp8_to_halfraw(bits, format));
    const uint32_t high = detail::to_bits(cvt_fp8_to_halfraw(bits >> 8, format));
    return detail::from_bits<half2_raw>(low | high << 16);
}

// The types' constructors saturate.
template <fp8_interpretation_t format>
struct fp8 {
    fp8_storage_t __x;

    fp8() = default;
    W2W_INLINE explicit fp8(float value) : __x(cvt_float_to_fp8(value, saturate_finite, format)) {}
    W2W_INLINE explicit fp8(double value) : __x(cvt_double_to_fp8(value, saturate_finite, format)) {}
    W2W_INLINE explicit fp8(__half value) : __x(cvt_halfraw_to_fp8(value, saturate_finite, format)) {}
    template <typename Integer, typename std::enable_if<std::is_integral<Integer>::value, int>::type = 0>
    W2W_INLINE explicit fp8(Integer value) : fp8(static_cast<float>(value)) {}

    W2W_INLINE explicit operator float() const { return detail::decode_fp8(__x, format); }
    W2W_INLINE explicit operator double() const { return float(*this); }
    W2W_INLINE explicit operator __half() const { return cvt_fp8_to_halfraw(__x, format); }
    W2W_INLINE explicit operator bool() const { return (__x & 0x7f) != 0; }
    template <typename Integer, typename std::enable_if<std::is_integral<Integer>::value, int>::type = 0>
    W2W_INLINE explicit operator Integer() const {
        return detail::rounded_to_integer<Integer>(float(*this), rounding::zero);
    }

    W2W_INLINE explicit fp8(__hip_bfloat16 value) : fp8(detail::bfloat16_format::decode(detail::to_bits(value))) {}
    W2W_INLINE explicit operator __hip_bfloat16() const {
        return detail::from_bits<__hip_bfloat16>(detail::bfloat16_format::encode(float(*this)));
    }
};

template <fp8_interpretation_t format>
struct fp8x2 {
    fp8x2_storage_t __x;

    fp8x2() = default;
    W2W_INLINE explicit fp8x2(float2 pair) : __x(cvt_float2_to_fp8x2(pair, saturate_finite, format)) {}
    W2W_INLINE explicit fp8x2(double2 pair) : __x(cvt_double2_to_fp8x2(pair, saturate_finite, format)) {}
    W2W_INLINE explicit fp8x2(__half2 pair) : __x(cvt_halfraw2_to_fp8x2(pair, saturate_finite, format)) {}
    W2W_INLINE explicit fp8x2(__hip_bfloat162 pair) : __x(cvt_bfloat16raw2_to_fp8x2(pair, saturate_finite, format)) {}

    W2W_INLINE explicit operator __half2() const { return cvt_fp8x2_to_halfraw2(__x, format); }
    W2W_INLINE explicit operator float2() const {
        return {detail::decode_fp8(__x, format), detail::decode_fp8(__x >> 8, format)};
    }
};

template <fp8_interpretation_t format>
struct fp8x4 {
    fp8x4_storage_t __x;

    fp8x4() = default;
    template <typename Pair>
    W2W_INLINE explicit fp8x4(Pair low, Pair high)
        : __x(fp8x2<format>(low).__x | fp8x4_storage_t{fp8x2<format>(high).__x} << 16) {}
    W2W_INLINE explicit fp8x4(float4 all) : fp8x4(float2{all.x, all.y}, float2{all.z, all.w}) {}
    W2W_INLINE explicit fp8x4(double4 all) : fp8x4(double2{all.x, all.y}, double2{all.z, all.w}) {}

    W2W_INLINE explicit operator float4() const {
        return {detail::decode_fp8(__x, format), detail::decode_fp8(__x >> 8, format),
                detail::decode_fp8(__x >> 16, format), detail::decode_fp8(__x >> 24, format)};
    }
};

using fp8_e4m3 = fp8<e4m3>;
using fp8_e5m2 = fp8<e5m2>;
using fp8x2_e4m3 = fp8x2<e4m3>;
using fp8x2_e5m2 = fp8x2<e5m2>;
using fp8x4_e4m3 = fp8x4<e4m3>;
using fp8x4_e5m2 = fp8x4<e5m2>;

}  // namespace w2w
}  // extern "C++"
