// What every call of the runtime shares: its entry point, its errors, the lock and handles.
#pragma once

#include <hip/hip_runtime_api.h>

#include "machine/report.h"

namespace emulator {

// The toolchain's, unless the program links the other major version.
int hip_version();
inline bool since_hip(int major, int minor = 0) { return hip_version() >= major * 10'000'000 + minor * 100'000; }

// For what ROCm does not check before it follows the pointer.
[[noreturn]] inline void crash_for(const std::string& misuse) {
    stop({FaultKind::memory, "ROCm would crash, or use freed memory, on " + misuse});
}

// A call fails by throwing its hipError_t.
inline void require(bool condition, hipError_t error = hipErrorInvalidValue) {
    if (!condition) throw error;
}

// What a pointer that must not be null points to.
template <class T>
T& required(T* pointer) {
    require(pointer);
    return *pointer;
}

inline void require_device(int device) { require(device == 0, hipErrorInvalidDevice); }

inline void require_device(const hipMemLocation& location) {
    require(location.type == hipMemLocationTypeDevice && location.id == 0);
}

extern std::mutex runtime_mutex;

// Holds the runtime's one lock for the length of a call.
class Call {
public:
    explicit Call(bool is_per_thread = false);
    Call(const Call&) = delete;
    ~Call();

    // Makes the result the thread's last error, as the program's version of HIP would.
    hipError_t finish(hipError_t result);
    // Whether the null stream stands for the thread's own stream in this call.
    static bool is_per_thread();
};

// Lets other threads make calls while a kernel or the program's own code runs. Any object may be gone afterwards.
class Unlocked {
public:
    Unlocked();
    Unlocked(const Unlocked&) = delete;
    ~Unlocked();
};

// Fails the call. The fault is reported unless the program then asks for the error.
[[noreturn]] void fail_unless_noticed(hipError_t error, const Fault& fault);

// Reports this thread's launch that failed, if the program has not asked for the error, and clears that.
void report_unnoticed_launch();

template <auto body, bool is_per_thread = false>
struct Entry;

template <class... Arguments, void (*body)(Arguments...), bool is_per_thread>
struct Entry<body, is_per_thread> {
    static hipError_t call(Arguments... arguments) {
        Call call(is_per_thread);
        try {
            body(arguments...);
        } catch (hipError_t error) {
            return call.finish(error);
        }
        return call.finish(hipSuccess);
    }
};

// Exports a function under a label, which cannot clash with HIP's prototypes as they change from version to version.
// The jump passes on whatever arguments there are.
#define EXPORT_AS(symbol, ...) EXPORT_NUMBERED(__COUNTER__, symbol, __VA_ARGS__)
#define EXPORT_NUMBERED(number, ...) EXPORT_JUMP(number, __VA_ARGS__)
#define EXPORT_JUMP(number, symbol, ...)                                             \
    [[gnu::naked, gnu::visibility("default")]] void exported_##number() asm(symbol); \
    void exported_##number() { asm("jmp %P0" : : "i"(&__VA_ARGS__)); }

// Begins the definition of one of HIP's calls. Its body is `<name>_body`.
#define HIP_CALL(name, ...)                    \
    static void name##_body(__VA_ARGS__);      \
    EXPORT_AS(#name, Entry<name##_body>::call) \
    static void name##_body(__VA_ARGS__)

// The same, for a call that -fgpu-default-stream=per-thread renames.
#define HIP_STREAM_CALL(name, ...)                          \
    static void name##_body(__VA_ARGS__);                   \
    EXPORT_AS(#name, Entry<name##_body>::call)              \
    EXPORT_AS(#name "_spt", Entry<name##_body, true>::call) \
    static void name##_body(__VA_ARGS__)

// Something that the program knows by a handle. Handles are never reused, so a stale or wild one is just not found.
class Object {
public:
    struct Handle {
        u64 value;

        template <class Opaque>
        operator Opaque*() const {
            return reinterpret_cast<Opaque*>(value);
        }
    };

    Object();
    Object(const Object&) = delete;
    virtual ~Object();

    const Handle handle;
};

Object* find_object(const void* handle);
// The handles of the objects that exist, oldest first.
std::vector<const void*> all_handles();

template <class T>
T* find(const void* handle) {
    return dynamic_cast<T*>(find_object(handle));
}

template <class T>
std::vector<T*> find_all() {
    std::vector<T*> found;
    for (const void* handle : all_handles())
        if (T* object = find<T>(handle)) found.push_back(object);
    return found;
}

template <class T>
T& lookup(const void* handle, hipError_t error = hipErrorInvalidValue) {
    T* object = find<T>(handle);
    require(object, error);
    return *object;
}

}  // namespace emulator
