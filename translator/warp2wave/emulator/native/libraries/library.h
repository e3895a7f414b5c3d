// What the runtime offers to the host libraries.
//
// Each library is a shared object of its own, made from the folders that host_libraries.py lists. It exports the
// routines that it has, and otherwise uses HIP's public calls as the real one does.
#pragma once

#include <hip/hip_runtime_api.h>

#include <functional>

#include "base.h"

#pragma GCC visibility push(default)

// A library may define this, to serve names that it does not export. Null for a routine that it lacks.
extern "C" void* find_routine(const char* name);

namespace emulator {

// The routine that the program last called on this thread, or the one whose work is running.
const char* current_routine();

// Runs `work` in the stream's order, or each time that the graph which captures it is launched. It must own its copy of
// every argument, and may not call HIP.
hipError_t queue_work(hipStream_t stream, std::function<void()> work);

// Runs `work` in the stream's order too, but on this thread and before it returns. It may call HIP, and cannot be
// captured. To the sanitizer, the host has not waited.
hipError_t run_work(hipStream_t stream, std::function<void()> work);

// Unlike HIP's own query, it leaves the last error alone.
bool is_pinned(const void* pointer);

// For a library that the runtime has no stubs for. The name must last.
void name_routine(const char* name);

// From now on, a fault of a kernel or of a library's work ends only that work.
void outlive_faults();
// What `emulate` would say of the faults since the last call, and of the hazards too if asked. Empty if there were
// none.
std::string explain_problems(bool includes_hazards);

// `may_read` is for an operand of which a part may never have been written.
enum class Access : u8 { read, may_read, write };

struct Repeat {
    u64 count;
    i64 stride;  // in bytes
};

// Work declares all that it reads and writes, and nothing more, before it touches it. The region is `bytes` long, and
// is repeated by each of `repeats`, the innermost first. It is a fault if the device cannot reach all of it. What is
// updated is declared as read, and then as written.
void declare(Access access, const char* operand, const void* start, u64 bytes, const std::vector<Repeat>& repeats = {});

// Stops the program for a feature of the current routine, such as "an FP8 operand", that the emulator lacks.
[[noreturn]] void stop_for_lack(const std::string& feature);
// Stops the program for a call that would crash it, or give nonsense, on the GPU.
[[noreturn]] void stop_for_misuse(const std::string& reason);

// A symbol of a third party's shared library that host_libraries.py lists for a library which is loaded.
void* third_party_symbol(const std::string& name);

}  // namespace emulator

#pragma GCC visibility pop

// Begins the definition of a routine whose prototype gives it no visibility.
#define LIBRARY_ROUTINE extern "C" [[gnu::visibility("default")]]
