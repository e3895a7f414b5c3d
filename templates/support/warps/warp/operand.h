// The type that a shuffle or match converts its operand to.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include <utility>

// Declared here so that a file without 16-bit floats need not parse their headers.
struct __half;
struct __half2;
struct __hip_bfloat16;
struct __hip_bfloat162;

namespace w2w {
namespace detail {

// CUDA has an overload for each of these types. Resolving a call against them picks what CUDA picks: `int` for a
// `bool`, `char` or `short`, and for a class the type that it converts to.
int as_warp_operand(int);
unsigned as_warp_operand(unsigned);
long as_warp_operand(long);
unsigned long as_warp_operand(unsigned long);
long long as_warp_operand(long long);
unsigned long long as_warp_operand(unsigned long long);
float as_warp_operand(float);
double as_warp_operand(double);
__half as_warp_operand(__half);
__half2 as_warp_operand(__half2);
__hip_bfloat16 as_warp_operand(__hip_bfloat16);
__hip_bfloat162 as_warp_operand(__hip_bfloat162);

template <typename Value>
using warp_operand = decltype(detail::as_warp_operand(std::declval<Value&>()));

}  // namespace detail
}  // namespace w2w

}  // extern "C++"
#endif
