// The lock, handles, and each thread's last error.
#include "hip/api.h"

#include "machine/device_output.h"

namespace emulator {
namespace {

// No pointer can have such a value.
constexpr u64 first_handle = u64{1} << 60;

struct Objects {
    std::map<u64, Object*> by_handle;
    u64 next_handle = first_handle;
};

struct UnnoticedFault {
    hipError_t error;
    Fault fault;
};

// Those of all threads, so that one is reported even if its thread has ended.
using UnnoticedFaults = std::vector<const UnnoticedFault*>;

constinit std::atomic<bool> was_used;
thread_local bool is_per_thread_call;
thread_local hipError_t last_error, last_result;
thread_local const UnnoticedFault* unnoticed;

void forget_fault() {
    if (!unnoticed) return;
    std::erase(immortal<UnnoticedFaults>(), unnoticed);
    delete std::exchange(unnoticed, nullptr);
}

Fault as_unnoticed(Fault fault) {
    fault.message += "; the launch failed, and the program did not ask for its error";
    return fault;
}

hipError_t peek_at_last_error() {
    Call call;
    forget_fault();
    return last_error;
}

hipError_t take_last_error() {
    hipError_t error = peek_at_last_error();
    last_error = hipSuccess;
    return error;
}

hipError_t take_last_result() {
    if (last_result == last_error) peek_at_last_error();
    return std::exchange(last_result, hipSuccess);
}

[[gnu::destructor]] void finish_process() {
    if (!was_used) return;
    flush_device_output();
    for (const UnnoticedFault* each : immortal<UnnoticedFaults>()) report(as_unnoticed(each->fault));
}

}  // namespace

constinit std::mutex runtime_mutex;

Call::Call(bool is_per_thread) {
    follow_program();
    runtime_mutex.lock();
    was_used = true;
    is_per_thread_call = is_per_thread;
}

Call::~Call() { runtime_mutex.unlock(); }

hipError_t Call::finish(hipError_t result) {
    last_result = result;
    if (since_hip(7) && (result == hipSuccess || result == hipErrorNotReady)) return result;
    if (unnoticed && unnoticed->error != result) stop(as_unnoticed(unnoticed->fault));
    return last_error = result;
}

bool Call::is_per_thread() { return is_per_thread_call; }

Unlocked::Unlocked() { runtime_mutex.unlock(); }
Unlocked::~Unlocked() { runtime_mutex.lock(); }

void fail_unless_noticed(hipError_t error, const Fault& fault) {
    if (!unnoticed) immortal<UnnoticedFaults>().push_back(unnoticed = new UnnoticedFault{error, fault});
    throw error;
}

void report_unnoticed_launch() {
    if (!unnoticed) return;
    report(as_unnoticed(unnoticed->fault));
    take_last_error();
}

Object::Object() : handle{immortal<Objects>().next_handle += alignof(std::max_align_t)} {
    immortal<Objects>().by_handle[handle.value] = this;
}

Object::~Object() { immortal<Objects>().by_handle.erase(handle.value); }

Object* find_object(const void* handle) {
    const auto& objects = immortal<Objects>().by_handle;
    auto found = objects.find(address_of(handle));
    return found == objects.end() ? nullptr : found->second;
}

std::vector<const void*> all_handles() {
    std::vector<const void*> handles;
    for (const auto& [value, object] : immortal<Objects>().by_handle) handles.push_back(object->handle);
    return handles;
}

EXPORT_AS("hipPeekAtLastError", peek_at_last_error)
EXPORT_AS("hipGetLastError", take_last_error)
EXPORT_AS("hipExtGetLastError", take_last_result)

}  // namespace emulator
