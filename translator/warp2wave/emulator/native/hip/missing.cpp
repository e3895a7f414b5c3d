// The end of every call that the emulator lacks. exports.py writes the stubs that lead here.
#include "machine/report.h"

namespace emulator {

[[noreturn]] void stop_for_missing_call(const char* symbol) {
    stop({FaultKind::unsupported, "the emulator lacks the call " + demangle(symbol)});
}

[[noreturn]] void stop_for_missing_library(const char* name) {
    stop({FaultKind::unsupported, format("needs %s, which the emulator does not provide", name)});
}

}  // namespace emulator
