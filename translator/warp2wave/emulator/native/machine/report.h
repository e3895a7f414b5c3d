// What the emulator tells the user, and the process that started it.
#pragma once

#include "base.h"
#include "isa/counts.h"

namespace emulator {

enum class FaultKind : u8 {
    memory,  // an access outside an allocation, the LDS or the stack
    launch,  // a launch past a limit
    deadlock,
    trap,         // a failed assert, or abort
    unsupported,  // an instruction or a call that the emulator lacks
    emulator,     // it could not do its job, through no fault of the program's
};

struct Fault {
    FaultKind kind;
    std::string message;
    std::string kernel = {};       // the symbol
    std::string code_object = {};  // the file in which `pc` can be looked up
    u64 pc = 0;
    std::string host_frames = {};  // of the call at fault, if that has returned by the time of the report
};

// Prints the fault and records it, which makes `emulate` fail whatever the program's own status.
void report(const Fault& fault);
// Reports the fault, and ends the process as a fault on the GPU does.
[[noreturn]] void stop(const Fault& fault);
// For work in a stream. It stops the process too, unless the program has asked to outlive faults: then it throws the
// fault, for the queue to report.
[[noreturn]] void fail_work(const Fault& fault);
// Tells the user something that does not fail the run.
void remark(const std::string& message);

// Records how this process exits, however often it is asked to.
void follow_program();
void report_start(const std::string& kernel);
bool are_launches_wanted();
void report_launch(const std::string& kernel, u64 waves, const Counts& counts);

// Whether the session has a file of this name, to which records may be added. Each is the members of a JSON object.
bool session_wants(const char* file_name);
void append_record(const char* file_name, const std::string& members);
std::string json_string(std::string_view text);

// Faults and hazards are then kept, as the members of a JSON array, until they are taken.
void keep_problems();
std::string take_problems(const char* file_name);

// The folder that `emulate` shares with this process. Stops the process if there is none.
std::string session_folder();
std::string demangle(const std::string& symbol);

}  // namespace emulator
