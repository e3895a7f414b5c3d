// Clang's host code converts 16-bit floats by calling these routines of its own runtime library. A program is linked by
// the host's compiler, whose libgcc has those for half only from GCC 12, and those for bfloat16 only from GCC 13.
//
// A 16-bit float travels in the low bits of a vector register. A `float` stands for it here, since clang may call
// these very routines to pass the real type.
#pragma once

#if defined(__HIPCC__) && !defined(__HIP_DEVICE_COMPILE__) && defined(__x86_64__) && defined(__ELF__)
extern "C++" {
namespace w2w {
namespace detail {

template <typename To, typename From>
__attribute__((always_inline)) inline To same_bits(From from) {
    return __builtin_bit_cast(To, from);
}

// Rounds once, to the nearest value and ties to the even one. The arithmetic is exact in `WideFloat`.
template <int exponent_bits, int fraction_bits, typename WideFloat>
inline float narrowed_for_clang(WideFloat value) {
    constexpr int bias = (1 << (exponent_bits - 1)) - 1;
    constexpr unsigned infinity = 0x8000 - (1u << fraction_bits);
    const unsigned bits = same_bits<unsigned>(static_cast<float>(value)), sign = bits >> 16 & 0x8000;
    if ((bits & 0x7fffffff) > 0x7f800000) return same_bits<float>(0x7fffu);
    // Where the cast has rounded up to a power of two, so does the result.
    const int float_exponent = int(bits >> 23 & 0xff) - 127;
    if (float_exponent > bias) return same_bits<float>(sign | infinity);
    const int exponent = float_exponent < 1 - bias ? 1 - bias : float_exponent;
    const double scale = same_bits<double>((1023ull + fraction_bits - exponent) << 52);
    const auto steps = (sign ? -value : value) * scale;
    const unsigned below = static_cast<unsigned>(steps);
    const bool goes_up = steps - below > 0.5 || (steps - below == 0.5 && below % 2);
    return same_bits<float>(sign | ((unsigned(exponent + bias - 1) << fraction_bits) + below + goes_up));
}

inline float widened_for_clang(float narrow) {
    const unsigned bits = same_bits<unsigned>(narrow), code = bits & 0x7fff;
    const unsigned magnitude = code >= 0x7c00  ? code << 13 | 0x7f800000
                               : code >= 0x400 ? (code << 13) + ((127 - 15) << 23)
                                               : same_bits<unsigned>(code / 16777216.0f);
    return same_bits<float>((bits & 0x8000) << 16 | magnitude);
}

}  // namespace detail
}  // namespace w2w
}  // extern "C++"

// Each object has a weak copy, which no other library sees.
#define W2W_ROUTINE extern "C" __attribute__((used, visibility("hidden"))) inline
#define W2W_ROUTINES(WideFloat, mode)                                                                               \
    W2W_ROUTINE float __trunc##mode##hf2(WideFloat value) { return w2w::detail::narrowed_for_clang<5, 10>(value); } \
    W2W_ROUTINE float __trunc##mode##bf2(WideFloat value) { return w2w::detail::narrowed_for_clang<8, 7>(value); }  \
    W2W_ROUTINE WideFloat __extendhf##mode##2(float narrow) { return w2w::detail::widened_for_clang(narrow); }

W2W_ROUTINES(float, sf)
W2W_ROUTINES(double, df)
W2W_ROUTINES(long double, xf)
#undef W2W_ROUTINES
#undef W2W_ROUTINE

#endif
