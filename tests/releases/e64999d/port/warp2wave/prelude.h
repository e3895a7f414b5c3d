// What nvcc gives every .cu file before its first line: the runtime, parts of the C library, and a lenient dialect.
#pragma once

#ifdef __HIPCC__

#include <assert.h>
#include <ctype.h>
#include <hip/hip_runtime.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// nvcc accepts these, with the meaning that clang gives them once it stops calling them errors.
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#if __has_warning("-Wmissing-template-arg-list-after-template-kw")
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#endif

// With these, `std::printf` and `std::clock` work in device code too.
extern "C++" {
namespace std {
using ::clock;
using ::printf;
}  // namespace std
}

#include "intrinsic_overloads.h"
#include "math_overloads.h"

#endif
