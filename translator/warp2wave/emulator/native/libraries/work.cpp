// A library's work: its place in a stream, and the memory that it touches.
#include "hip/work.h"

#include "hip/streams.h"
#include "libraries/library.h"
#include "libraries/routine.h"
#include "machine/host_frames.h"
#include "machine/memory.h"
#include "machine/unpacking.h"
#include "sanitizer/transfers.h"

namespace emulator {
namespace {

struct LibraryWork : Operation {
    explicit LibraryWork(std::function<void()> work) : Operation(hipGraphNodeTypeKernel), work(std::move(work)) {}

    void run() const override {
        const char* outer = std::exchange(routine_name, routine);
        sanitizer::name_job(routine);
        queuing_call = &callers;
        try {
            work();
        } catch (const Fault& fault) {
            report(fault);  // while the call is still known
        }
        queuing_call = nullptr;
        routine_name = outer;
    }

    const char* routine = routine_name;
    std::vector<const void*> callers = return_addresses();
    std::function<void()> work;
};

void enqueue_library_work(hipStream_t stream, std::function<void()>* work) {
    enqueue(stream, Work(new LibraryWork(std::move(*work))));
}

struct CallersWork : LibraryWork {
    using LibraryWork::LibraryWork;

    bool needs_caller() const override { return true; }

    void run() const override {
        Unlocked unlocked;
        LibraryWork::run();
    }
};

void run_callers_work(hipStream_t stream, std::function<void()>* work) {
    require(!is_captured(stream), hipErrorStreamCaptureUnsupported);
    enqueue(stream, Work(new CallersWork(std::move(*work))));
}

struct Toucher {
    Access access;
    const char* operand;
    Allocation allocation = {};  // the last one that was touched

    // A run of bytes may cross from one mapping of virtual memory into the next.
    void touch(u64 address, u64 bytes) {
        for (u64 at = address; at - address < bytes; at = allocation.base + allocation.size) {
            if (!allocation.holds(at, 1)) allocation = find_allocation(at).value_or(Allocation{});
            if (!allocation.size || (access == Access::write && !allocation.is_writable))
                fail_work({FaultKind::memory,
                           format("%s %s %s %s", routine_name, access == Access::write ? "writes" : "reads", operand,
                                  describe_address(address, bytes).c_str())});
            if (access == Access::write)
                sanitizer::note_write(at, address + bytes - at);
            else
                sanitizer::note_read(at, address + bytes - at, /*must_be_set=*/access == Access::read);
        }
    }

    void touch(u64 address, u64 bytes, std::span<const Repeat> repeats) {
        if (repeats.empty()) return touch(address, bytes);
        auto [count, stride] = repeats.back();
        for (u64 each = 0; each < count; ++each)
            touch(address + each * stride, bytes, repeats.first(repeats.size() - 1));
    }
};

// It saves a look at each piece of a strided region.
bool lies_in_one_allocation(u64 address, u64 bytes, const std::vector<Repeat>& repeats) {
    for (auto [count, stride] : repeats) {
        if (count == 0 || stride < 0) return false;
        bytes += (count - 1) * stride;
    }
    std::optional<Allocation> allocation = find_allocation(address);
    return allocation && allocation->is_writable && allocation->holds(address, bytes);
}

}  // namespace

const char* current_routine() { return routine_name; }

hipError_t queue_work(hipStream_t stream, std::function<void()> work) {
    return Entry<enqueue_library_work>::call(stream, &work);
}

hipError_t run_work(hipStream_t stream, std::function<void()> work) {
    return Entry<run_callers_work>::call(stream, &work);
}

bool is_pinned(const void* pointer) {
    std::optional<Allocation> allocation = find_allocation(address_of(pointer));
    return allocation && (allocation->kind == MemoryKind::pinned || allocation->kind == MemoryKind::registered);
}

void name_routine(const char* name) { routine_name = name; }

void outlive_faults() { keep_problems(); }

std::string explain_problems(bool includes_hazards) {
    report_unnoticed_launch();
    std::string faults = take_problems("faults"), hazards = includes_hazards ? take_problems("hazards") : "";
    if (faults.empty() && hazards.empty()) return {};
    return ask_session("explain", "[[" + faults + "], [" + hazards + "]]");
}

void declare(Access access, const char* operand, const void* start, u64 bytes, const std::vector<Repeat>& repeats) {
    if (!sanitizer::is_on() && lies_in_one_allocation(address_of(start), bytes, repeats)) return;
    std::span<const Repeat> apart = repeats;
    for (; !apart.empty() && (apart[0].count == 1 || u64(apart[0].stride) == bytes); apart = apart.subspan(1))
        bytes *= apart[0].count;
    if (bytes) Toucher{access, operand}.touch(address_of(start), bytes, apart);
}

void stop_for_lack(const std::string& feature) {
    stop({FaultKind::unsupported, format("the emulator lacks %s in %s", feature.c_str(), routine_name)});
}

void stop_for_misuse(const std::string& reason) {
    stop({FaultKind::memory, format("%s: %s", routine_name, reason.c_str())});
}

}  // namespace emulator
