// Comparing and selecting.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "floats.h"

namespace w2w {
namespace ptx {

template <unsigned flags, typename Type>
W2W_DEVICE_INLINE bool holds(Type left, Type right) {
    const auto a = value_of<flags>(left), b = value_of<flags>(right);
    return (flags & lt && a < b) || (flags & eq && a == b) || (flags & gt && a > b) ||
           (flags & unordered && (a != a || b != b));
}

template <unsigned flags>
W2W_DEVICE_INLINE bool combined(bool a, bool b) {
    return flags & with_or ? a || b : flags & with_xor ? a != b : a && b;
}

// The second result is for the opposite relation, or for the high halves of packed operands.
template <typename Type, unsigned flags>
W2W_DEVICE_INLINE several<bool, 2> setp(in<Type> a, in<Type> b, in<bool> c = true) {
    const auto result = lanewise([](auto x, auto y) { return holds<flags>(x, y); }, a.value, b.value);
    if constexpr (is_packed<Type>::value)
        return {{combined<flags>(result.low, c.value), combined<flags>(result.high, c.value)}};
    else
        return {{combined<flags>(result, c.value), combined<flags>(!result, c.value)}};
}

// Truth is all ones in an integer, and 1 in a float.
template <typename Result, typename Type, unsigned flags>
W2W_DEVICE_INLINE Result set(in<Type> a, in<Type> b, in<bool> c = true) {
    const several<bool, 2> truth = setp<Type, flags>(a, b, c);
    if constexpr (is_packed<Result>::value)
        return {result_of<decltype(Result::low), 0>(float(truth.at[0])),
                result_of<decltype(Result::low), 0>(float(truth.at[1]))};
    else if constexpr (is_packed<Type>::value)
        return pack<uint32_t>(-truth.at[0], -truth.at[1]);
    else if constexpr (std::is_integral_v<Result>)
        return -truth.at[0];
    else
        return result_of<Result, 0>(float(truth.at[0]));
}

template <typename Type>
W2W_DEVICE_INLINE Type selp(in<Type> a, in<Type> b, in<bool> takes_first) {
    return takes_first.value ? a.value : b.value;
}

template <typename Type, typename Tested, unsigned flags = 0>
W2W_DEVICE_INLINE Type slct(in<Type> a, in<Type> b, in<Tested> c) {
    return selp<Type>(a, b, value_of<flags>(c.value) >= 0);
}

#define W2W_TEST(name, condition)                     \
    template <typename Type>                          \
    W2W_DEVICE_INLINE bool testp_##name(in<Type> a) { \
        const Type x = a.value;                       \
        return condition;                             \
    }

W2W_TEST(finite, __builtin_isfinite(x))
W2W_TEST(infinite, __builtin_isinf(x))
W2W_TEST(number, x == x)
W2W_TEST(notanumber, x != x)
W2W_TEST(normal, __builtin_isnormal(x) || x == 0)  // PTX counts zero
W2W_TEST(subnormal, __builtin_isfinite(x) && !testp_normal<Type>(x))
#undef W2W_TEST

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
