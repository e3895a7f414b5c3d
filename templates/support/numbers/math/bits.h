// What the numeric helpers share: access to bits, and clamping.
#pragma once

extern "C++" {

#include <stdint.h>

#include <limits>
#include <type_traits>

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#define W2W_INLINE __host__ __device__ inline __attribute__((always_inline))
#define W2W_DEVICE_INLINE __device__ inline __attribute__((always_inline))
#else
#define W2W_INLINE inline
#endif

// Opens a function in which each operation must round where it is written.
#ifdef __clang__
#define W2W_UNFUSED _Pragma("clang fp contract(off) reassociate(off)")
#else
#define W2W_UNFUSED
#endif

namespace w2w {
namespace detail {

template <bool condition, typename Yes, typename No>
using choose = typename std::conditional<condition, Yes, No>::type;

template <typename Value>
using bits_of = choose<sizeof(Value) == 1, uint8_t,
                       choose<sizeof(Value) == 2, uint16_t, choose<sizeof(Value) == 4, uint32_t, uint64_t>>>;

template <typename Value>
constexpr unsigned width_of() {
    return 8 * sizeof(Value);
}

template <typename To, typename From>
W2W_INLINE To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From), "the sizes differ");
    To to;
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <typename Value>
W2W_INLINE bits_of<Value> to_bits(const Value& value) {
    return bit_cast<bits_of<Value>>(value);
}

// Takes as many of the low bits as the type has.
template <typename Value>
W2W_INLINE Value from_bits(uint64_t bits) {
    return bit_cast<Value>(static_cast<bits_of<Value>>(bits));
}

template <typename Value>
W2W_INLINE Value smaller(Value left, Value right) {
    return right < left ? right : left;
}

template <typename Value>
W2W_INLINE Value larger(Value left, Value right) {
    return left < right ? right : left;
}

#ifdef __HIPCC__
// False in a build that flushes single-precision subnormals to zero. The optimiser works it out.
W2W_INLINE bool keeps_subnormals() { return to_bits(__builtin_canonicalizef(from_bits<float>(1))) != 0; }
#endif

// The nearest value that `Integer` has.
template <typename Integer, typename Wide>
W2W_INLINE Integer clamp_to(Wide value) {
    constexpr Integer lowest = (std::numeric_limits<Integer>::min)(), highest = (std::numeric_limits<Integer>::max)();
    if (std::is_signed<Wide>::value && sizeof(Integer) < sizeof(Wide))
        return static_cast<Integer>(smaller(larger(value, static_cast<Wide>(lowest)), static_cast<Wide>(highest)));
    if (value < 0) return value < static_cast<int64_t>(lowest) ? lowest : static_cast<Integer>(value);
    using Magnitude =
        choose<sizeof(Wide) <= 4 && sizeof(Integer) <= 4, uint32_t, choose<sizeof(Wide) <= 8, uint64_t, Wide>>;
    return static_cast<Magnitude>(value) > static_cast<Magnitude>(highest) ? highest : static_cast<Integer>(value);
}

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
