// The kernels that stand for ATen's on the device.
#pragma once

#include "host_call.h"

namespace emulated_torch {

// Runs the CPU's kernel as work in the current stream, or adds that to the graph which captures the stream.
void run_on_host(const c10::OperatorHandle& op, Stack* stack);

// Gives each of ATen's operators a kernel for the device. No other operator gets one.
void register_operators();

}  // namespace emulated_torch
