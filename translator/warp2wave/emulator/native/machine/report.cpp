#include "machine/report.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "machine/device_output.h"
#include "machine/host_frames.h"

namespace emulator {
namespace {

constexpr int aborted_status = 134;
constexpr const char* kind_names[] = {"memory", "launch", "deadlock", "trap", "unsupported", "emulator"};

const char* session_variable() {
    static const char* const folder = std::getenv("W2W_EMULATOR_SESSION");
    return folder;
}

struct KeptProblems {
    std::mutex mutex;
    std::map<std::string, std::string> by_file;
};

void report_program(const std::string& status) {
    append_record("programs", format(R"("pid": %d, "name": %s, "status": %s)", getpid(),
                                     json_string(program_invocation_short_name).c_str(), status.c_str()));
}

}  // namespace

bool are_launches_wanted() {
    static const bool are_wanted = session_wants("launches");
    return are_wanted;
}

std::string json_string(std::string_view text) {
    std::string json = "\"";
    for (unsigned char c : text) json += c < ' ' || c == '"' || c == '\\' ? format("\\u%04x", c) : std::string(1, c);
    return json + '"';
}

// One line of JSON in one write, so that processes can share the file, and a crash loses nothing.
void append_record(const char* file_name, const std::string& members) {
    if (!session_variable()) return;
    int file = open(format("%s/%s", session_variable(), file_name).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return;
    std::string line = "{" + members + "}\n";
    if (write(file, line.data(), line.size()) < 0) std::perror("warp2wave");
    close(file);
    KeptProblems& kept = immortal<KeptProblems>();
    std::scoped_lock lock(kept.mutex);
    if (auto found = kept.by_file.find(file_name); found != kept.by_file.end())
        found->second += (found->second.empty() ? "" : ",") + line;
}

void keep_problems() { immortal<KeptProblems>().by_file = {{"faults", ""}, {"hazards", ""}}; }

std::string take_problems(const char* file_name) {
    KeptProblems& kept = immortal<KeptProblems>();
    std::scoped_lock lock(kept.mutex);
    return std::exchange(kept.by_file.at(file_name), {});
}

bool session_wants(const char* file_name) {
    return session_variable() && access(format("%s/%s", session_variable(), file_name).c_str(), F_OK) == 0;
}

void remark(const std::string& message) { std::fprintf(stderr, "warp2wave: %s\n", message.c_str()); }

void report(const Fault& fault) {
    flush_device_output();
    std::fflush(stdout);
    std::string kernel = demangle(fault.kernel);
    remark("error: " + (kernel.empty() ? "" : "kernel " + kernel + ": ") + fault.message);
    std::string frames = !fault.code_object.empty()   ? frame(fault.code_object, fault.pc)
                         : !fault.host_frames.empty() ? fault.host_frames
                                                      : current_host_frames();
    append_record("faults", format(R"("kind": "%s", "message": %s, "kernel": %s, "in_kernel": %d, "frames": [%s])",
                                   kind_names[int(fault.kind)], json_string(fault.message).c_str(),
                                   json_string(kernel).c_str(), !fault.code_object.empty(), frames.c_str()));
}

void stop(const Fault& fault) {
    report(fault);
    std::fflush(nullptr);
    _exit(aborted_status);
}

void fail_work(const Fault& fault) {
    if (immortal<KeptProblems>().by_file.empty()) stop(fault);
    throw fault;
}

// A process that a signal ends leaves only the first of its two records.
void follow_program() {
    static std::atomic<pid_t> followed;
    if (!are_launches_wanted() || followed.exchange(getpid()) == getpid()) return;
    report_program("null");
    on_exit(
        [](int status, void*) {
            if (followed == getpid()) report_program(std::to_string(status & 0xff));
        },
        nullptr);
}

void report_start(const std::string& kernel) {
    if (!are_launches_wanted()) return;
    append_record("starts", format(R"("name": %s)", json_string(demangle(kernel)).c_str()));
}

void report_launch(const std::string& kernel, u64 waves, const Counts& counts) {
    if (!are_launches_wanted()) return;
    std::string issued, lanes;
    for (size_t each = 0; each < class_names.size(); ++each) {
        issued += format("%s\"%s\": %lu", each ? ", " : "", class_names[each], counts.issued[each]);
        lanes += format("%s\"%s\": %lu", each ? ", " : "", class_names[each], counts.active_lanes[each]);
    }
    append_record("launches", format(R"("symbol": %s, "name": %s, "waves": %lu, "issued": {%s}, "active_lanes": {%s})",
                                     json_string(kernel).c_str(), json_string(demangle(kernel)).c_str(), waves,
                                     issued.c_str(), lanes.c_str()));
}

std::string session_folder() {
    if (!session_variable()) stop({FaultKind::emulator, "this libamdhip64 works only under `warp2wave emulate`"});
    return session_variable();
}

std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z")) return symbol;  // a C name such as `f` would be read as a type
    // Linking with -fgpu-rdc gives internal kernels a suffix.
    std::string mangled = symbol.substr(0, symbol.find('.'));
    std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
    return name ? name.get() : symbol;
}

}  // namespace emulator
