// `cvt`, between any two types.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "floats.h"

namespace w2w {
namespace ptx {

template <typename To, typename From, unsigned flags = 0>
W2W_DEVICE_INLINE To cvt(in<From> a) {
    if constexpr (is_packed<To>::value) {
        using Half = decltype(To::low);
        return lanewise([](auto x) { return cvt<Half, decltype(x), flags>(x); }, a.value);
    } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
        return flags & sat ? detail::clamp_to<To>(a.value) : static_cast<To>(a.value);
    } else if constexpr (std::is_integral_v<From>) {
        if (std::is_same_v<To, float> && flags == rn) return as<To>(static_cast<float>(a.value));
        return result_of<To, flags>(detail::integer_to_double(a.value, mode_of<flags>, sizeof(To) < 8));
    } else {
        // Here `ftz` concerns single precision alone.
        const auto value = value_of<(std::is_same_v<From, float> ? flags : 0)>(a.value);
        constexpr unsigned result_flags = std::is_same_v<To, float> ? flags : flags & ~ftz;
        if constexpr (std::is_integral_v<To>)
            return detail::rounded_to_integer<To>(value, mode_of<flags>);
        else
            return result_of<To, result_flags>(flags & to_whole ? detail::whole(value, mode_of<flags>) : value);
    }
}

template <typename To, unsigned flags = 0>
W2W_DEVICE_INLINE To cvt_two(in<float> high, in<float> low) {
    if constexpr (std::is_same_v<To, f16x2> && flags == rn)
        return as<To>(detail::half_format::encode_two(low.value, high.value));
    return cvt<To, f32x2, flags>(f32x2{low.value, high.value});
}

template <unsigned flags = 0>
W2W_DEVICE_INLINE uint32_t cvt_tf32(in<float> a) {
    using format = detail::tf32_format;
    const float value = result_of<float, flags & relu>(a.value);
    if (!(flags & rna)) return format::encode(value, mode_of<flags>, flags & satfinite) << 13;
    const uint32_t rounded = detail::round_to_tf32(value);
    return flags & satfinite && (rounded >> 13 & format::nan) == format::overflow ? rounded - (1 << 13) : rounded;
}

// Saturates `a` and `b` to fields of so many bits, and shifts them into `rest` from below.
template <bool is_signed, int width>
W2W_DEVICE_INLINE uint32_t cvt_pack(in<int32_t> a, in<int32_t> b, in<uint32_t> rest = 0) {
    constexpr int mask = (1 << width) - 1, highest = mask >> is_signed, lowest = highest - mask;
    const auto field = [](int value) {
        return uint32_t(detail::larger(+lowest, detail::smaller(value, +highest)) & mask);
    };
    return uint64_t{rest.value} << 2 * width | field(a.value) << width | field(b.value);
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
