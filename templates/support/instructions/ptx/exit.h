// `exit`, which ends one thread. The hardware can only end a whole wavefront.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../memory/backing.h"
#include "operands.h"

namespace w2w {
namespace ptx {

// Turns off the lanes that pass false, and ends the wavefront once none is left. clang has no builtin for it.
__device__ void keep_lanes(bool) __asm__("llvm.amdgcn.kill");

// A caller would turn the lane on again, so this must be inlined into the kernel, which has no return address.
[[noreturn]] __device__ inline __attribute__((always_inline)) void exit_thread() {
#ifdef __HIP_DEVICE_COMPILE__
    // Without the optimiser, the builtin's block may come after the lanes are off, where its test no longer skips it.
    if (__builtin_return_address(0)) asm volatile("s_trap 2");
#endif
    detail::leave_block();
    keep_lanes(false);
    __builtin_unreachable();
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
