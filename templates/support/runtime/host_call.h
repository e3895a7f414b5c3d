// What the wrappers of host calls share, so that one spelling serves both C and C++.
#pragma once

// A wrapper may be included inside `extern "C"`, where overloads and HIP's own templates are not allowed.
#ifdef __cplusplus
#define W2W_BEGIN_HOST_CALLS extern "C++" {
#define W2W_END_HOST_CALLS }
#define W2W_DEFAULT(value) = value
#else
#define W2W_BEGIN_HOST_CALLS
#define W2W_END_HOST_CALLS
#define W2W_DEFAULT(value)
#endif

// CUDA has changed the parameters of some calls between releases. W2W_FORM(name, count) names the form with that many
// parameters: an overload in C++, and in C a function of its own that W2W_CALL_FORM picks by counting arguments.
#ifdef __cplusplus
#define W2W_FORM(name, count) name
#else
#define W2W_FORM(name, count) name##_##count
#define W2W_TENTH(a1, a2, a3, a4, a5, a6, a7, a8, a9, tenth, ...) tenth
#define W2W_COUNTED_FORM(name, count) W2W_FORM(name, count)
#define W2W_CALL_FORM(name, ...) \
    W2W_COUNTED_FORM(name, W2W_TENTH(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))(__VA_ARGS__)
#endif

W2W_BEGIN_HOST_CALLS

#include <hip/hip_runtime_api.h>
#include <stddef.h>
#include <stdint.h>

// Programs often ignore a call's status and ask for the last error afterwards. HIP cannot be told to record one, so a
// call that must fail is made for that purpose.
static inline hipError_t w2wFailWith(hipError_t status) {
    (void)hipGetDevice(NULL);
    return status;
}

W2W_END_HOST_CALLS
