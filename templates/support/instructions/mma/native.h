// Elements as AMD's matrix instructions take them. Every value is kept exactly.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "elements.h"

// For a lambda.
#define W2W_INLINED __attribute__((always_inline))

namespace w2w {
namespace mma {

template <typename Element, int count>
using vector_of = Element __attribute__((ext_vector_type(count)));

// A word becomes `parts` words of `Kind`, each with a share of its elements.
template <typename Element>
struct native {
    using Kind = Element;
    static constexpr int parts = 1;
    static W2W_DEVICE_INLINE word_of<Element> part(word_of<Element> word, int) {
        return std::is_same_v<Element, tf32> ? word & 0xffffe000 : word;
    }
};

// gfx942's own FP8 has another bias, no minus zero and no infinity, so NVIDIA's are widened to halves.
template <>
struct native<e5m2> {
    using Kind = f16;
    static constexpr int parts = 2;
    static W2W_DEVICE_INLINE uint32_t part(uint32_t word, int which) { return word << 8 * which & 0xff00ff00; }
};

template <>
struct native<e4m3> : native<e5m2> {
    static W2W_DEVICE_INLINE uint32_t part(uint32_t word, int which) {
        using Halves = vector_of<_Float16, 2>;
        const uint32_t bytes = word << 8 * which, magnitudes = bytes >> 1 & 0x3f803f80;
        const uint32_t nans = (magnitudes + 0x00800080) & 0x40004000;
        const Halves too_small = detail::bit_cast<Halves>((bytes & 0x80008000) | magnitudes | nans);
        return detail::bit_cast<uint32_t>(too_small * _Float16{256});
    }
};

template <bool is_signed>
struct native<integer<is_signed, 4>> {
    using Kind = s8;
    static constexpr int parts = 2;
    static W2W_DEVICE_INLINE uint32_t part(uint32_t word, int which) {
        const uint32_t nibbles = word >> 4 * which & 0x0f0f0f0f, signs = nibbles & 0x08080808;
        return is_signed ? nibbles | ((signs << 5) - (signs << 1)) : nibbles;
    }
};

}  // namespace mma
}  // namespace w2w

}  // extern "C++"
#endif
