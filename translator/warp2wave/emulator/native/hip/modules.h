// Device code that the program has registered or loaded.
#pragma once

#include "hip/api.h"
#include "machine/code_object.h"

namespace emulator {

// It keeps its code loaded, for a graph that outlives the module.
using SharedKernel = std::shared_ptr<const Kernel>;

// `function` is a kernel's address in the host program, or a hipFunction_t.
SharedKernel find_kernel(const void* function, hipError_t error = hipErrorInvalidDeviceFunction);
// The device address of a range within a variable, which is given by its address in the host program.
void* symbol_range(const void* symbol, size_t offset, size_t bytes);
bool is_managed_variable(const void* address);
void reset_variables();

}  // namespace emulator
