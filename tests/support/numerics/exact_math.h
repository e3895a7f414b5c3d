// In long double, the functions of CUDA's math library that glibc lacks. Simple and slow.
#pragma once

#include <cmath>
#include <initializer_list>

namespace exact {

using Real = long double;

// Where a rising function reaches a value, between 0 and 30. Halving the exponent's range first suits tiny roots.
template <class Function>
Real root(Function rising, Real value) {
    Real low = 1e-400L, high = 30;
    for (int step = 0; step < 74; ++step) {
        const Real middle = sqrtl(low * high);
        (rising(middle) < value ? low : high) = middle;
    }
    return high;
}

inline Real erfcinv(Real y);

inline Real erfinv(Real y) {
    if (y == 0 || y != y) return y;
    return copysignl(fabsl(y) > 0.5 ? erfcinv(1 - fabsl(y)) : root([](Real x) { return erfl(x); }, fabsl(y)), y);
}

inline Real erfcinv(Real y) {
    if (!(y >= 0 && y <= 2)) return NAN;
    if (y >= 0.5) return erfinv(1 - y);
    return y == 0 ? INFINITY : root([](Real x) { return -erfcl(x); }, -y);
}

// Laplace's continued fraction, where the product would lose digits.
inline Real erfcx(Real x) {
    if (x < -30) return INFINITY;
    const Real high = static_cast<float>(x), low = x - high;
    if (!(x > 5)) return expl(high * high) * expl(low * (x + high)) * erfcl(x);
    Real tail = x;
    for (int term = 100; term > 0; --term) tail = x + term / 2.0L / tail;
    return 1 / (tail * sqrtl(M_PIl));
}

inline Real sinpi(Real x) {
    const Real nearest = rintl(x), value = sinl((x - nearest) * M_PIl);
    return value == 0 ? copysignl(0, x) : fmodl(nearest, 2) ? -value : value;
}

inline Real cospi(Real x) { return sinpi(0.5L - fabsl(remainderl(x, 2))); }

// The power series, whose terms all have one sign.
inline Real bessel_i(int order, Real x) {
    if (fabsl(x) > 1000) return order ? x * INFINITY : INFINITY;
    Real term = order ? x / 2 : 1, sum = term;
    for (int at = 1; fabsl(term) > fabsl(sum) * 1e-22L; ++at) sum += term *= x * x / (4.0L * at * (at + order));
    return x != x ? x : sum;
}

// The last three, with its sign.
inline int quotient_bits(Real a, Real b) {
    int quotient = 0;
    return std::isnan(remquol(a, b, &quotient)) ? 0 : quotient % 8;
}

inline Real norm(std::initializer_list<Real> coordinates) {
    Real length = 0;
    for (Real each : coordinates) length = hypotl(length, each);
    return length;
}

}  // namespace exact
