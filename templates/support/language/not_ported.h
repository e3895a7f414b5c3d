// For code that cannot be ported, and that nothing used when it was translated. It compiles until something does.
#pragma once

#define W2W_ORIGINAL(...)
// A compiler may emit a function that is not inline, even if nothing calls it.
#define W2W_ONLY_IF_USED inline

// gcc would reject the uses in other declarations that are unavailable.
#ifdef __clang__
#define W2W_UNAVAILABLE(reason) __attribute__((unavailable(reason)))
#else
#define W2W_UNAVAILABLE(reason)
#endif

#ifdef __cplusplus

#ifdef __HIP__
#define W2W_ON_BOTH_SIDES __attribute__((host, device))
#else
#define W2W_ON_BOTH_SIDES
#endif

// A local class gives each reason a function of its own. The test lets this stand in a constexpr function.
#define W2W_NOT_PORTED(reason)                                                                       \
    do {                                                                                             \
        struct W2wNotPorted {                                                                        \
            W2W_ON_BOTH_SIDES __attribute__((noinline, error(reason))) static void used() noexcept { \
                ::w2w::code_that_was_not_ported();                                                   \
            }                                                                                        \
        };                                                                                           \
        if (!__builtin_is_constant_evaluated()) W2wNotPorted::used();                                \
        __builtin_unreachable();                                                                     \
    } while (0)

#define W2W_MISSING_TYPE(...) ::w2w::Missing<::w2w::number_for(#__VA_ARGS__)>
#define W2W_MISSING_POINTER ::w2w::MissingFunction*
#define W2W_MISSING_ENUM(...) int
#define W2W_MISSING_VALUE(...) ::w2w::missing<::w2w::number_for(#__VA_ARGS__)>
#define W2W_MISSING_CALL(...) ::w2w::Missing<0>()

extern "C++" {
namespace w2w {

constexpr int number_for(const char* name) {
    int number = 0;
    while (*name) number = (number * 31 + *name++) % 1000003;
    return number;
}

// Neither is defined, so the linker stops what the compiler lets through. It checks no call that may throw.
W2W_ON_BOTH_SIDES void code_that_was_not_ported() noexcept;
W2W_ON_BOTH_SIDES
__attribute__((error("this uses a name of CUDA's that HIP lacks, and that was left out as unused"))) void
use_missing() noexcept;

// Stands for a type or a value in a declaration. Code that makes or reads one at run time does not build.
template <int Number>
struct Missing {
    int number = 0;

    constexpr Missing(Missing*, int value) : number(value) {}

    template <class... Values>
    constexpr Missing(const Values&...) {
        if (!__builtin_is_constant_evaluated()) use_missing();
    }

    constexpr operator int() const {
        if (!__builtin_is_constant_evaluated()) use_missing();
        return number;
    }

    template <class Enum, class = char[__is_enum(Enum) ? 1 : -1]>
    constexpr operator Enum() const {
        if (!__builtin_is_constant_evaluated()) use_missing();
        return Enum();
    }
};

using MissingFunction = Missing<0>(...);

template <int Number>
constexpr Missing<0> missing(static_cast<Missing<0>*>(nullptr), Number);

}  // namespace w2w
}

#else

#define W2W_STOP_NAME(line) w2w_not_ported_##line
#define W2W_STOP_AT(line, reason)                                      \
    do {                                                               \
        __attribute__((error(reason))) void W2W_STOP_NAME(line)(void); \
        W2W_STOP_NAME(line)();                                         \
        __builtin_unreachable();                                       \
    } while (0)
#define W2W_NOT_PORTED(reason) W2W_STOP_AT(__LINE__, reason)

#define W2W_MISSING_TYPE(...) int
#define W2W_MISSING_VALUE(...) 0
#define W2W_MISSING_CALL(...) 0

#endif
