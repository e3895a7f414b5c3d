// Room on the stack for the functions that a kernel calls indirectly, which clang does not count.
#pragma once

#ifdef __HIP__
extern "C++" {

namespace w2w {
namespace detail {

template <unsigned Bytes>
__attribute__((device, noinline)) void hold_stack() {
    char room[Bytes];
    __asm__ volatile("" : : "v"(room) : "memory");
}

}  // namespace detail

// A kernel gets a stack for the deepest of its direct calls, even for one that is never made.
template <unsigned Bytes>
inline __attribute__((device, always_inline)) void reserve_stack() {
#ifdef __HIP_DEVICE_COMPILE__
    int is_made = 0;
    __asm__ volatile("" : "+s"(is_made));
    if (is_made) detail::hold_stack<Bytes>();
#endif
}

}  // namespace w2w

}  // extern "C++"
#endif
