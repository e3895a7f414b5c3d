// Enough of CUDA and the standard library for libclang to type a file, with no system headers.
// What is missing here makes an answer unknown, while a wrong type would make it wrong. So declare nothing loosely.
#define __CUDACC__ 1
#define __NVCC__ 1
#undef __CUDA__
#define W2W_CUDA_ARCH __CUDA_ARCH__
#define W2W_CUDA_VERSION CUDA_VERSION
#define W2W_WARP_SIZE 32
#define W2W_PREFERRED
#define W2W_HOST
#define W2W_DEVICE
#define W2W_CLAMPING
#define W2W_ROTATING
#define W2W_SATURATING
#define W2W_SATURATING_TO(...)
#define W2W_LAUNCH_BOUNDS(...)
#define W2W_ONLY_IF_USED inline
#define W2W_NOT_PORTED(reason) __builtin_unreachable()
#define W2W_ORIGINAL(...)
#define W2W_MISSING_TYPE(...) int

// Only kernels keep their mark, so that launches resolve. Any other function may call any other.
#pragma clang force_cuda_host_device begin
#define __global__ __attribute__((global))
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

#define NULL __null
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define INT64_MAX 0x7fffffffffffffffl
#define INT64_MIN (-INT64_MAX - 1)
#define LLONG_MAX 0x7fffffffffffffffll
#define LLONG_MIN (-LLONG_MAX - 1)
#define UINT_MAX 0xffffffffu
#define UINT32_MAX 0xffffffffu
#define UINT64_MAX 0xffffffffffffffffull
#define ULLONG_MAX UINT64_MAX
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FLT_MAX __FLT_MAX__
#define DBL_MAX __DBL_MAX__
#define M_PI 3.14159265358979323846
#define CHAR_BIT 8
#define assert(...) ((void)(__VA_ARGS__))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef unsigned uint;
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;

namespace std {
using ::size_t, ::ptrdiff_t, ::uintptr_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;

template <class T, T Value>
struct integral_constant {
    static constexpr T value = Value;
    constexpr operator T() const { return Value; }
};
template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T>
struct type_identity {
    using type = T;
};
template <bool, class T, class>
struct conditional : type_identity<T> {};
template <class T, class Other>
struct conditional<false, T, Other> : type_identity<Other> {};
template <bool Test, class T, class Other>
using conditional_t = typename conditional<Test, T, Other>::type;
template <bool, class = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> : type_identity<T> {};
template <bool Test, class T = void>
using enable_if_t = typename enable_if<Test, T>::type;
template <class T, class Other>
struct is_same : bool_constant<__is_same(T, Other)> {};
template <class T, class Other>
constexpr bool is_same_v = __is_same(T, Other);

#define W2W_TEST(name)                           \
    template <class T>                           \
    struct name : bool_constant<__##name(T)> {}; \
    template <class T>                           \
    constexpr bool name##_v = __##name(T)
W2W_TEST(is_integral);
W2W_TEST(is_floating_point);
W2W_TEST(is_arithmetic);
W2W_TEST(is_pointer);

#define W2W_CHANGE(name)                         \
    template <class T>                           \
    struct name : type_identity<__##name(T)> {}; \
    template <class T>                           \
    using name##_t = __##name(T)
W2W_CHANGE(decay);
W2W_CHANGE(remove_cv);
W2W_CHANGE(remove_const);
W2W_CHANGE(remove_pointer);
template <class T>
using remove_reference_t = __remove_reference_t(T);

template <class T>
T&& declval();
template <class T>
constexpr T&& forward(remove_reference_t<T>& value) {
    return static_cast<T&&>(value);
}
template <class T>
constexpr remove_reference_t<T>&& move(T&& value) {
    return static_cast<remove_reference_t<T>&&>(value);
}
template <class T>
constexpr T min(T first, T second) {
    return second < first ? second : first;
}
template <class T>
constexpr T max(T first, T second) {
    return first < second ? second : first;
}
template <class T, size_t Size>
struct array {
    T elements[Size];
    T& operator[](size_t) const;
};
}  // namespace std

namespace w2w {
template <class T>
constexpr T clamping(T count) {
    return count;
}
template <class T>
constexpr T rotating(T count) {
    return count;
}
template <class = int, class T>
constexpr T saturating(T value) {
    return value;
}
}  // namespace w2w

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned = 1, unsigned = 1, unsigned = 1);
};
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
template <class Stream = int>
int cudaConfigureCall(dim3, dim3, size_t = 0, Stream = 0);
int printf(const char*, ...);
void __syncthreads(), __threadfence(), __threadfence_block(), __threadfence_system();
