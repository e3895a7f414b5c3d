// Keeps the threads of a loop together.
//
// clang may send some threads round a loop by a shortcut, past a test whose result it knows for them. It may
// also merge the end of their turn with the same code before the loop. The loop then becomes two nested ones, and a
// wavefront finishes the inner one before it lets the other threads go on.
#pragma once

#ifdef __cplusplus
extern "C++" {

namespace w2w {

// No shortcut passes a convergent call, and no two are merged. This one takes no instruction, and orders no memory.
#ifdef __HIP_DEVICE_COMPILE__
__attribute__((host, device, always_inline)) constexpr bool rejoin() {
    return __builtin_is_constant_evaluated() || (__builtin_amdgcn_wave_barrier(), true);
}
#else
constexpr bool rejoin() { return true; }
#endif

// Ends each turn of a loop that has no step to hold the call.
struct rejoining {
#ifdef __HIP_DEVICE_COMPILE__
    __attribute__((host, device, always_inline)) ~rejoining() { rejoin(); }
#endif
    constexpr explicit operator bool() const { return false; }
};

}  // namespace w2w

}  // extern "C++"
#endif
