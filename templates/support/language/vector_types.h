// float2, int4 and their kin as CUDA has them: plain structs. HIP's are classes whose constructors and operators
// compete with a project's own, so that `float2 a{3.f}` is (3, 3) and a complex product can become element-wise.
// In C they lack their alignment, so a struct that holds one has another layout than in C++.
//
// Headers that come later, such as hip_complex.h, see these types.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus
extern "C++" {

#define W2W_MAKER __host__ __device__ constexpr
#define W2W_RETURN(Vector) return
#define W2W_PLAIN_VECTOR using w2w_plain_vector = void;

// rocRAND reads components by subscript from ROCm 7, and before that through a member named `data`.
#define W2W_SUBSCRIPT(Scalar) \
    W2W_PLAIN_VECTOR          \
    __host__ __device__ Scalar operator[](unsigned index) const { return (&x)[index]; }
#ifdef __HIPCC__
#define W2W_COMPONENTS(Scalar)                                          \
    W2W_SUBSCRIPT(Scalar)                                               \
    __host__ __device__ const Scalar* components() const { return &x; } \
    __declspec(property(get = components)) const Scalar* data;
#else
#define W2W_COMPONENTS(Scalar) W2W_SUBSCRIPT(Scalar)
#endif

#else

#define W2W_MAKER static __inline__
#define W2W_RETURN(Vector) return __extension__(Vector)
#define W2W_PLAIN_VECTOR
#define W2W_COMPONENTS(Scalar)

#endif

// clang-format off
#define W2W_VECTOR_TYPES(name, Scalar)                                                                           \
    typedef struct w2w_##name##1 { Scalar x; W2W_PLAIN_VECTOR } w2w_##name##1;                                   \
    typedef struct __attribute__((aligned(2 * sizeof(Scalar)))) w2w_##name##2 {                                  \
        Scalar x, y;                                                                                             \
        W2W_COMPONENTS(Scalar)                                                                                   \
    } w2w_##name##2;                                                                                             \
    typedef struct w2w_##name##3 { Scalar x, y, z; W2W_PLAIN_VECTOR } w2w_##name##3;                             \
    typedef struct __attribute__((aligned(sizeof(Scalar) < 8 ? 4 * sizeof(Scalar) : 16))) w2w_##name##4 {        \
        Scalar x, y, z, w;                                                                                       \
        W2W_COMPONENTS(Scalar)                                                                                   \
    } w2w_##name##4;                                                                                             \
    W2W_MAKER w2w_##name##1 w2w_make_##name##1(Scalar x) { W2W_RETURN(w2w_##name##1){x}; }                       \
    W2W_MAKER w2w_##name##2 w2w_make_##name##2(Scalar x, Scalar y) { W2W_RETURN(w2w_##name##2){x, y}; }          \
    W2W_MAKER w2w_##name##3 w2w_make_##name##3(Scalar x, Scalar y, Scalar z) {                                   \
        W2W_RETURN(w2w_##name##3){x, y, z};                                                                      \
    }                                                                                                            \
    W2W_MAKER w2w_##name##4 w2w_make_##name##4(Scalar x, Scalar y, Scalar z, Scalar w) {                         \
        W2W_RETURN(w2w_##name##4){x, y, z, w};                                                                   \
    }
// clang-format on

W2W_VECTOR_TYPES(char, signed char)
W2W_VECTOR_TYPES(uchar, unsigned char)
W2W_VECTOR_TYPES(short, short)
W2W_VECTOR_TYPES(ushort, unsigned short)
W2W_VECTOR_TYPES(int, int)
W2W_VECTOR_TYPES(uint, unsigned)
W2W_VECTOR_TYPES(long, long)
W2W_VECTOR_TYPES(ulong, unsigned long)
W2W_VECTOR_TYPES(longlong, long long)
W2W_VECTOR_TYPES(ulonglong, unsigned long long)
W2W_VECTOR_TYPES(float, float)
W2W_VECTOR_TYPES(double, double)
#undef W2W_VECTOR_TYPES
#undef W2W_COMPONENTS
#undef W2W_SUBSCRIPT
#undef W2W_PLAIN_VECTOR
#undef W2W_RETURN
#undef W2W_MAKER

#ifdef __cplusplus
}  // extern "C++"
#endif

// Macros, so that names formed by token pasting follow too.
#define char1 w2w_char1
#define make_char1 w2w_make_char1
#define char2 w2w_char2
#define make_char2 w2w_make_char2
#define char3 w2w_char3
#define make_char3 w2w_make_char3
#define char4 w2w_char4
#define make_char4 w2w_make_char4
#define uchar1 w2w_uchar1
#define make_uchar1 w2w_make_uchar1
#define uchar2 w2w_uchar2
#define make_uchar2 w2w_make_uchar2
#define uchar3 w2w_uchar3
#define make_uchar3 w2w_make_uchar3
#define uchar4 w2w_uchar4
#define make_uchar4 w2w_make_uchar4
#define short1 w2w_short1
#define make_short1 w2w_make_short1
#define short2 w2w_short2
#define make_short2 w2w_make_short2
#define short3 w2w_short3
#define make_short3 w2w_make_short3
#define short4 w2w_short4
#define make_short4 w2w_make_short4
#define ushort1 w2w_ushort1
#define make_ushort1 w2w_make_ushort1
#define ushort2 w2w_ushort2
#define make_ushort2 w2w_make_ushort2
#define ushort3 w2w_ushort3
#define make_ushort3 w2w_make_ushort3
#define ushort4 w2w_ushort4
#define make_ushort4 w2w_make_ushort4
#define int1 w2w_int1
#define make_int1 w2w_make_int1
#define int2 w2w_int2
#define make_int2 w2w_make_int2
#define int3 w2w_int3
#define make_int3 w2w_make_int3
#define int4 w2w_int4
#define make_int4 w2w_make_int4
#define uint1 w2w_uint1
#define make_uint1 w2w_make_uint1
#define uint2 w2w_uint2
#define make_uint2 w2w_make_uint2
#define uint3 w2w_uint3
#define make_uint3 w2w_make_uint3
#define uint4 w2w_uint4
#define make_uint4 w2w_make_uint4
#define long1 w2w_long1
#define make_long1 w2w_make_long1
#define long2 w2w_long2
#define make_long2 w2w_make_long2
#define long3 w2w_long3
#define make_long3 w2w_make_long3
#define long4 w2w_long4
#define make_long4 w2w_make_long4
#define ulong1 w2w_ulong1
#define make_ulong1 w2w_make_ulong1
#define ulong2 w2w_ulong2
#define make_ulong2 w2w_make_ulong2
#define ulong3 w2w_ulong3
#define make_ulong3 w2w_make_ulong3
#define ulong4 w2w_ulong4
#define make_ulong4 w2w_make_ulong4
#define longlong1 w2w_longlong1
#define make_longlong1 w2w_make_longlong1
#define longlong2 w2w_longlong2
#define make_longlong2 w2w_make_longlong2
#define longlong3 w2w_longlong3
#define make_longlong3 w2w_make_longlong3
#define longlong4 w2w_longlong4
#define make_longlong4 w2w_make_longlong4
#define ulonglong1 w2w_ulonglong1
#define make_ulonglong1 w2w_make_ulonglong1
#define ulonglong2 w2w_ulonglong2
#define make_ulonglong2 w2w_make_ulonglong2
#define ulonglong3 w2w_ulonglong3
#define make_ulonglong3 w2w_make_ulonglong3
#define ulonglong4 w2w_ulonglong4
#define make_ulonglong4 w2w_make_ulonglong4
#define float1 w2w_float1
#define make_float1 w2w_make_float1
#define float2 w2w_float2
#define make_float2 w2w_make_float2
#define float3 w2w_float3
#define make_float3 w2w_make_float3
#define float4 w2w_float4
#define make_float4 w2w_make_float4
#define double1 w2w_double1
#define make_double1 w2w_make_double1
#define double2 w2w_double2
#define make_double2 w2w_make_double2
#define double3 w2w_double3
#define make_double3 w2w_make_double3
#define double4 w2w_double4
#define make_double4 w2w_make_double4
