// cuda::std::numeric_limits, which also knows the 16-bit floats.
#pragma once

#include "bit.h"

#ifdef __cplusplus
extern "C++" {

#include <limits>

namespace w2w::detail {

// The type is a parameter so that a file without 16-bit floats need not parse their headers.
template <typename Float, int Fraction>
struct limits_of_16_bits : ::std::numeric_limits<float> {
    static constexpr int bias = (1 << (14 - Fraction)) - 1;
    static constexpr int exponent_bits = 0x7fff >> Fraction << Fraction;

    static constexpr int digits = Fraction + 1;
    static constexpr int digits10 = Fraction * 30103 / 100000;
    static constexpr int max_digits10 = 2 + digits * 30103 / 100000;
    static constexpr int min_exponent = 2 - bias;
    static constexpr int max_exponent = 1 + bias;
    static constexpr int min_exponent10 = (1 - bias) * 30103 / 100000;
    static constexpr int max_exponent10 = max_exponent * 30103 / 100000;

    static constexpr Float(min)() noexcept { return with_bits(1 << Fraction); }
    static constexpr Float(max)() noexcept { return with_bits(exponent_bits - 1); }
    static constexpr Float lowest() noexcept { return with_bits(0x8000 | (exponent_bits - 1)); }
    static constexpr Float epsilon() noexcept { return with_bits((bias - Fraction) << Fraction); }
    static constexpr Float round_error() noexcept { return with_bits((bias - 1) << Fraction); }
    static constexpr Float infinity() noexcept { return with_bits(exponent_bits); }
    static constexpr Float quiet_NaN() noexcept { return with_bits(exponent_bits | 1 << (Fraction - 1)); }
    static constexpr Float signaling_NaN() noexcept { return with_bits(exponent_bits | 1 << (Fraction - 2)); }
    static constexpr Float denorm_min() noexcept { return with_bits(1); }

private:
    static constexpr Float with_bits(int bits) { return cuda::std::bit_cast<Float>(static_cast<unsigned short>(bits)); }
};

template <typename T>
using limits_of = ::std::conditional_t<
    ::std::is_same_v<T, __half>, limits_of_16_bits<T, 10>,
    ::std::conditional_t<::std::is_same_v<T, __hip_bfloat16>, limits_of_16_bits<T, 7>, ::std::numeric_limits<T>>>;

}  // namespace w2w::detail

namespace w2w::cuda::std {

template <typename T>
class numeric_limits : public detail::limits_of<::std::remove_cv_t<T>> {};

}  // namespace w2w::cuda::std

}  // extern "C++"
#endif
