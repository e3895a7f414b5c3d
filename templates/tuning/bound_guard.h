// For bounds that a launch cannot test by itself: those of a kernel that is launched through its address, and those
// that differ between the instances of a template.
#pragma once

#ifndef __HIP__

#define W2W_GUARD(threads, ...)
#define W2W_MEMBER_TRAIT(trait, member)

#else

#include "adapted_kernels.h"
#include "launch_shapes.h"

// HIP would refuse a larger block with an error that few programs read.
#define W2W_GUARD(threads, ...) W2W_ADAPT(::w2w::tuning::guard<threads>, __VA_ARGS__)

// `trait<Type>::value` is that constant member of the type, or 0 if it has none.
#define W2W_MEMBER_TRAIT(trait, member)                                                              \
    extern "C++" {                                                                                   \
    namespace w2w::tuning {                                                                          \
    template <typename Type, typename = void>                                                        \
    struct trait : number<0> {};                                                                     \
    template <typename Type>                                                                         \
    struct trait<Type, decltype(void(number<(long long)Type::member>()))> : number<Type::member> {}; \
    }                                                                                                \
    }

// Only while tuning: the code object lists a kernel for each value that the host's code names.
#define W2W_PROBE(name)                    \
    extern "C++" {                         \
    namespace w2w::tuning {                \
    template <long long Value>             \
    __attribute__((global)) void name() {} \
    }                                      \
    }

extern "C++" {
namespace w2w::tuning {

template <long long Value>
struct number {
    static constexpr long long value = Value;
};

// An instance whose block is not known keeps the most that any block can have.
constexpr unsigned bound_of(long long block, unsigned least, unsigned most) {
    return block <= 0 || block > most ? most : block < least ? least : unsigned(block);
}

template <unsigned Threads>
struct guard : adaptation {
    static hipError_t substitute(const void*, w2wLaunch* launch) {
        const dim3 block = launch->askedBlockShape;
        const double threads = 1.0 * block.x * block.y * block.z;
        // One that no GPU takes must still fail as it did.
        if (launch->isQuery || threads <= Threads || threads > 1024) return hipSuccess;
        stop_at_block(threads);
    }
};

}  // namespace w2w::tuning
}  // extern "C++"

#endif
