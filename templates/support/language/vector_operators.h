// HIP's element-wise operators, for the plain vector types. A project that builds its own only for NVIDIA relies on
// them.
#pragma once

#include "vector_types.h"

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace w2w {
namespace detail {

template <typename Vector, typename = void>
struct is_plain_vector : std::false_type {};
template <typename Vector>
struct is_plain_vector<Vector, typename Vector::w2w_plain_vector> : std::true_type {};

// The vector among two operands, if the other is of the same type or a number.
template <typename Left, typename Right, bool IsLeft = is_plain_vector<Left>::value,
          typename Vector = typename std::conditional<IsLeft, Left, Right>::type,
          typename Other = typename std::conditional<IsLeft, Right, Left>::type>
using vector_among = typename std::enable_if<is_plain_vector<Vector>::value && (std::is_same<Vector, Other>::value ||
                                                                                std::is_arithmetic<Other>::value),
                                             Vector>::type;

template <typename Scalar, typename Vector, typename = typename Vector::w2w_plain_vector>
__host__ __device__ Scalar element_of(const Vector& vector, unsigned index) {
    return (&vector.x)[index];
}
template <typename Scalar, typename Number, typename = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
__host__ __device__ Scalar element_of(Number number, unsigned) {
    return number;
}

}  // namespace detail
}  // namespace w2w

#define W2W_ELEMENT_WISE(symbol)                                                                             \
    template <typename Left, typename Right, typename Vector = w2w::detail::vector_among<Left, Right>>       \
    __host__ __device__ Vector operator symbol(const Left& left, const Right& right) {                       \
        using Scalar = decltype(Vector::x);                                                                  \
        Vector result;                                                                                       \
        for (unsigned at = 0; at < sizeof(Vector) / sizeof(Scalar); ++at)                                    \
            (&result.x)[at] =                                                                                \
                w2w::detail::element_of<Scalar>(left, at) symbol w2w::detail::element_of<Scalar>(right, at); \
        return result;                                                                                       \
    }                                                                                                        \
    template <typename Vector, typename Right, typename = typename Vector::w2w_plain_vector,                 \
              typename = w2w::detail::vector_among<Vector, Right>>                                           \
    __host__ __device__ Vector& operator symbol## = (Vector & left, const Right& right) {                    \
        return left = left symbol right;                                                                     \
    }
W2W_ELEMENT_WISE(+)
W2W_ELEMENT_WISE(-)
W2W_ELEMENT_WISE(*)
W2W_ELEMENT_WISE(/)
W2W_ELEMENT_WISE(%)
W2W_ELEMENT_WISE(&)
W2W_ELEMENT_WISE(|)
W2W_ELEMENT_WISE(^)
W2W_ELEMENT_WISE(<<)
W2W_ELEMENT_WISE(>>)
#undef W2W_ELEMENT_WISE

template <typename Vector, typename = typename Vector::w2w_plain_vector>
__host__ __device__ Vector operator-(Vector vector) {
    for (unsigned at = 0; at < sizeof(Vector) / sizeof(vector.x); ++at) (&vector.x)[at] = -(&vector.x)[at];
    return vector;
}

template <typename Vector, typename = typename Vector::w2w_plain_vector>
__host__ __device__ bool operator==(const Vector& left, const Vector& right) {
    bool is_equal = true;
    for (unsigned at = 0; at < sizeof(Vector) / sizeof(left.x); ++at) is_equal &= (&left.x)[at] == (&right.x)[at];
    return is_equal;
}

template <typename Vector, typename = typename Vector::w2w_plain_vector>
__host__ __device__ bool operator!=(const Vector& left, const Vector& right) {
    return !(left == right);
}

}  // extern "C++"
#endif
