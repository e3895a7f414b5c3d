// W2W_PREFERRED follows the parameters of a function that HIP declares too. It makes the function a separate
// overload, and the one that calls choose, where it would otherwise be a redefinition.
#pragma once

#ifdef __clang__
#define W2W_PREFERRED __attribute__((enable_if(true, "")))
#else
#define W2W_PREFERRED
#endif
