// What streams and graphs carry. Work is checked as it is made and never changes, so graphs and their copies share it.
#pragma once

#include "hip/api.h"

namespace emulator {

struct Task;

struct Operation {
    explicit Operation(hipGraphNodeType type) : type(type) {}
    virtual ~Operation() = default;
    virtual void run() const {}
    // Called as the task that will run it is queued.
    virtual void join(const std::shared_ptr<Task>&) const {}
    // Whether it may wait for something that the host has yet to do.
    virtual bool may_block() const { return false; }
    // Whether it touches memory that the program may reuse as soon as the call returns.
    virtual bool is_synchronous() const { return false; }
    // Whether the emulator must run it on the calling thread, although the program is not to count on any wait.
    virtual bool needs_caller() const { return false; }

    const hipGraphNodeType type;
};

using Work = std::shared_ptr<const Operation>;

// Queues the work, or adds it to a graph if the stream is being captured.
void enqueue(hipStream_t stream, const Work& work);
// For the calls that ROCm does not capture: their work runs now, and is missing from the graph.
void enqueue_past_capture(hipStream_t stream, const Work& work);
// These also show what kernels printed.
void wait_for(hipStream_t stream);
void wait_for_device();
// For calls that might wait for the device, which CUDA and HIP forbid while a stream is being captured.
void forbid_during_capture();
inline void forbid_during_capture_since_hip_7() {
    if (since_hip(7)) forbid_during_capture();
}
// For calls that no thread may make while any stream is being captured, in whatever mode.
void forbid_during_any_capture(hipError_t error);

// The parameters of each kind of work are the ones that a graph's node of that kind takes and gives back.
template <class Parameters>
struct OperationWith : Operation {
    OperationWith(hipGraphNodeType type, const Parameters& parameters) : Operation(type), parameters(parameters) {}

    Parameters parameters;
};

Work make_work(const hipKernelNodeParams& launch);
Work make_work(const hipMemcpy3DParms& copy);
Work make_work(const hipMemsetParams& fill);
Work make_work(const hipHostNodeParams& call);
Work make_work(const hipEventRecordNodeParams& record);
Work make_work(const hipEventWaitNodeParams& wait);
Work make_work(const hipMemAllocNodeParams& allocation);
Work make_work(const hipMemFreeNodeParams& release);

template <class Parameters>
const Parameters& parameters_of(const Work& work) {
    return required(dynamic_cast<const OperationWith<Parameters>*>(work.get())).parameters;
}

bool is_cooperative(const Work& launch);
Work with_cooperation(const Work& launch, bool is_cooperative);

hipMemcpy3DParms linear_copy(void* target, const void* source, size_t bytes, hipMemcpyKind kind);
hipMemcpy3DParms copy_to_symbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                                hipMemcpyKind kind);
hipMemcpy3DParms copy_from_symbol(void* target, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind);
hipMemcpy3DParms driver_copy(const HIP_MEMCPY3D& copy);

}  // namespace emulator
