// What nvcc gives every .cu file before its first line: the runtime, parts of the C library, and a lenient dialect.
#pragma once

#include "saturate.h"
#include "shift.h"

#ifdef __HIPCC__

// CUDA's calls may go unchecked with no warning, which matters under -Werror.
#pragma push_macro("nodiscard")
#define nodiscard
#include <hip/hip_runtime_api.h>
#pragma pop_macro("nodiscard")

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
#pragma clang diagnostic ignored "-Waddress-of-temporary"
#pragma clang diagnostic ignored "-Wincrement-bool"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wparentheses"  // for `a < b < c`
#pragma clang diagnostic ignored "-Welaborated-enum-class"
#pragma clang diagnostic ignored "-Winvalid-partial-specialization"
#pragma clang diagnostic ignored "-Wregister"
#if __has_warning("-Winvalid-specialization")
#pragma clang diagnostic ignored "-Winvalid-specialization"
#endif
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
#include "math/host_routines.h"
#include "math_overloads.h"
#include "per_thread_stream.h"

// The linker may give a kernel any unit's copy of an inline function. A port has a map's header only if it uses the
// map.
#if defined(__CLANG_RDC__) && __has_include("spread.h")
#define W2W_SPREAD_HEADER "spread.h"
#include W2W_SPREAD_HEADER
#endif
#if defined(__CLANG_RDC__) && __has_include("interleaved.h")
#define W2W_INTERLEAVED_HEADER "interleaved.h"
#include W2W_INTERLEAVED_HEADER
#endif

#endif
