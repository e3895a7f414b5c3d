// HIP's headers of 16-bit floats, read before a macro can change them.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include <hip/hip_runtime.h>

// They rely on HIP's own vector classes, which vector_types.h may have hidden already.
#pragma push_macro("float2")
#pragma push_macro("float4")
#pragma push_macro("double2")
#pragma push_macro("double4")
#pragma push_macro("make_float2")
#pragma push_macro("make_float4")
#pragma push_macro("make_double2")
#pragma push_macro("make_double4")
#undef float2
#undef float4
#undef double2
#undef double4
#undef make_float2
#undef make_float4
#undef make_double2
#undef make_double4

#include "bfloat16.h"
#include "half.h"
// It reads both of HIP's, so it comes last.
#include <hip/hip_fp8.h>

#pragma pop_macro("float2")
#pragma pop_macro("float4")
#pragma pop_macro("double2")
#pragma pop_macro("double4")
#pragma pop_macro("make_float2")
#pragma pop_macro("make_float4")
#pragma pop_macro("make_double2")
#pragma pop_macro("make_double4")

}  // extern "C++"
#elif defined(__cplusplus)
#include "bfloat16.h"
#include "half.h"
#endif
