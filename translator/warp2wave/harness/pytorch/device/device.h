// Torch's `cuda` device, on the emulator: what libc10_hip and libtorch_hip are to a ROCm build.
//
// The sources are compiled as one unit, since torch's headers cost far more than they do.
#pragma once

// ROCm adds virtual functions in the middle of this class, and the torch that calls them was built without.
#undef USE_ROCM
#include <ATen/detail/CUDAHooksInterface.h>
#define USE_ROCM 1

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>
#include <c10/hip/HIPException.h>
#include <c10/hip/HIPStream.h>
#include <torch/headeronly/version.h>

#include "libraries/library.h"

// Begins a function that guest/library.py calls.
#define FOR_PYTHON extern "C" [[gnu::visibility("default")]]

namespace emulated_torch {

using emulator::is_pinned;

inline const c10::Device gpu(c10::kCUDA, 0);

// The pytest plugin knows these words, and reports the test as not run.
[[noreturn]] inline void lacks(const std::string& what) {
    C10_THROW_ERROR(NotImplementedError, "the emulator lacks " + what);
}

// Throws for a fault or an error of work that has run since the last call.
void check_device();
// For work that has no caller to throw to.
void fail_later(const std::string& message);

// The capture that a stream is part of, or 0.
unsigned long long capture_of(hipStream_t stream);
// Makes one stream wait for the work that another has now.
void put_after(hipStream_t waiter, hipStream_t source);

c10::Allocator* device_allocator();
c10::Allocator* pinned_allocator();
void resize_storage(c10::StorageImpl& storage, size_t bytes);

// A generator for one call of a CPU kernel, drawn from the device's.
at::Generator next_for_host(at::Generator generator);

// No exception may reach Python through a C call, so its message is kept for the caller to fetch.
void fail_to_python(const std::exception& error);

template <class Call>
auto for_python(Call call) -> decltype(call()) {
    try {
        return call();
    } catch (const std::exception& error) {
        fail_to_python(error);
        return decltype(call())();
    }
}

}  // namespace emulated_torch
