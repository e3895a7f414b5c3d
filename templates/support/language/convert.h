// static_cast, with the conversions between half and bfloat16 that CUDA has and HIP lacks.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include <type_traits>

#include "halves.h"

namespace w2w {
namespace detail {

template <typename T>
struct is_short_float
    : std::integral_constant<bool, std::is_same<T, __half>::value || std::is_same<T, __hip_bfloat16>::value> {};

template <typename To, typename From>
struct needs_float : std::integral_constant<bool, is_short_float<To>::value && is_short_float<From>::value &&
                                                      !std::is_same<To, From>::value> {};

}  // namespace detail

// A float holds both exactly.
template <typename To, typename From>
__host__ __device__ constexpr To convert(From&& value) {
    using is_indirect = detail::needs_float<typename std::decay<To>::type, typename std::decay<From>::type>;
    using Step = typename std::conditional<is_indirect::value, float, From&&>::type;
    return static_cast<To>(static_cast<Step>(value));
}

}  // namespace w2w
}  // extern "C++"
#endif
