// What kernels print. As on a GPU, it appears when the host next waits for the device.
#pragma once

#include "base.h"

namespace emulator {

// The text of one printf, given as 64-bit words: the format, then the arguments. Strings are stored in line.
std::string format_device_message(std::span<const u64> words);

void queue_device_output(u64 workgroup, std::FILE* stream, std::string text);
// Puts the finished launch's output in order of workgroups, so that it does not depend on the host's threads.
void close_launch_output();
void flush_device_output();

}  // namespace emulator
