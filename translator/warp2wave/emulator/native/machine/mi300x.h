// The limits of the GPU that is emulated.
#pragma once

#include "base.h"

namespace emulator::mi300x {

constexpr int compute_units = 304;
constexpr int dies = 8;
constexpr int simds_per_unit = 4;
constexpr int waves_per_simd = 8;
constexpr int lanes = 64;
constexpr u32 max_threads = 1024;
constexpr u32 lds_bytes = 64 << 10;
constexpr u32 lds_granule = 512;
constexpr u32 vector_registers = 512;
constexpr u32 vector_register_granule = 8;
constexpr u64 memory_bytes = u64{192} << 30;
constexpr u32 default_stack_bytes = 1024;
constexpr u64 clock_hertz = 2'100'000'000;
constexpr u64 wall_clock_hertz = 100'000'000;

}  // namespace emulator::mi300x
