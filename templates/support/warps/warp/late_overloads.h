// Lets a shuffle reach a project's overload that is declared after the calling template, or in its operand's namespace.
// A qualified call such as `w2w::shfl(...)` sees neither, so these repeat it unqualified.
#pragma once

#include "shuffle.h"

#ifdef __cplusplus
extern "C++" {

#include <type_traits>

namespace w2w {

// As an argument, it makes a call search this namespace when its template is instantiated.
struct searching_lane {
    int value;

    W2W_WARP_INLINE operator int() const { return value; }
};

namespace detail {

// As a parameter, it makes every visible overload a better match, and refuses a `searching_lane`.
struct last_resort {
    int value;

    template <typename Integer, typename = typename std::enable_if<std::is_arithmetic<Integer>::value ||
                                                                   std::is_enum<Integer>::value>::type>
    W2W_WARP_INLINE last_resort(Integer integer) : value(static_cast<int>(integer)) {}
};

}  // namespace detail

// clang-format off
#define W2W_LATE_OVERLOADS(name)                                                                                    \
    template <typename Value, typename... Width>                                                                    \
    W2W_WARP_INLINE auto name(const Value& value, detail::last_resort lane, Width... width)                         \
        -> decltype(name(const_cast<Value&>(value), searching_lane{}, width...)) {                                  \
        return name(const_cast<Value&>(value), searching_lane{lane.value}, width...);                               \
    }                                                                                                               \
    template <typename Value, typename... Width>                                                                    \
    W2W_WARP_INLINE auto name##_sync(detail::last_resort mask, const Value& value, detail::last_resort lane,        \
                                     Width... width)                                                                \
        -> decltype(name##_sync(0u, const_cast<Value&>(value), searching_lane{}, width...)) {                       \
        return name##_sync(static_cast<unsigned>(mask.value), const_cast<Value&>(value),                            \
                           searching_lane{lane.value}, width...);                                                   \
    }
// clang-format on

W2W_LATE_OVERLOADS(shfl)
W2W_LATE_OVERLOADS(shfl_up)
W2W_LATE_OVERLOADS(shfl_down)
W2W_LATE_OVERLOADS(shfl_xor)
#undef W2W_LATE_OVERLOADS

}  // namespace w2w

}  // extern "C++"
#endif
