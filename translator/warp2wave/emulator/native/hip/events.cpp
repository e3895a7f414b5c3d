// Events. Their times are the host's, and say nothing of a GPU's.
#include "hip/streams.h"

namespace emulator {
namespace {

constexpr unsigned external = 1;  // hipEventRecordExternal and hipEventWaitExternal

struct Event : Object {
    unsigned flags = 0;
    SharedTask task;  // null until it is recorded
    Clock::time_point time;
    std::weak_ptr<Capture> capture;
    std::vector<hipGraphNode_t> frontier;
};

Event& event_of(hipEvent_t handle) { return lookup<Event>(handle, hipErrorInvalidHandle); }

Event& uncaptured(hipEvent_t handle) {
    Event& event = event_of(handle);
    if (auto capture = event.capture.lock()) capture->fail(hipErrorCapturedEvent);
    return event;
}

struct Record : OperationWith<hipEventRecordNodeParams> {
    using OperationWith::OperationWith;

    void join(const SharedTask& task) const override {
        Event& event = event_of(parameters.event);
        event.task = task;
        event.capture.reset();
    }

    void run() const override {
        if (Event* event = find<Event>(parameters.event)) event->time = Clock::now();
    }
};

struct Wait : OperationWith<hipEventWaitNodeParams> {
    using OperationWith::OperationWith;

    // One graph may record an event and then wait for it.
    void join(const SharedTask& task) const override {
        if (const SharedTask& recorded = event_of(parameters.event).task; recorded != task)
            task->after.push_back(recorded);
    }
};

}  // namespace

Work make_work(const hipEventRecordNodeParams& record) {
    event_of(record.event);
    return Work(new Record(hipGraphNodeTypeEventRecord, record));
}

Work make_work(const hipEventWaitNodeParams& wait) {
    event_of(wait.event);
    return Work(new Wait(hipGraphNodeTypeWaitEvent, wait));
}

HIP_CALL(hipEventCreateWithFlags, hipEvent_t* handle, unsigned flags) {
    constexpr unsigned known = hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess |
                               hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    require(handle && !(flags & ~known) && (!(flags & hipEventInterprocess) || flags & hipEventDisableTiming));
    auto event = new Event;
    event->flags = flags;
    *handle = event->handle;
}

HIP_CALL(hipEventCreate, hipEvent_t* handle) { hipEventCreateWithFlags_body(handle, 0); }
HIP_CALL(hipEventDestroy, hipEvent_t handle) { delete &event_of(handle); }
HIP_CALL(hipEventSynchronize, hipEvent_t handle) { wait_for_task(uncaptured(handle).task); }
HIP_CALL(hipEventQuery, hipEvent_t handle) { require(is_done(uncaptured(handle).task), hipErrorNotReady); }

HIP_CALL(hipEventRecordWithFlags, hipEvent_t handle, hipStream_t stream_handle, unsigned flags) {
    require(flags <= external);
    Event& event = event_of(handle);
    Stream& stream = stream_of(stream_handle);
    if (!stream.capture || flags == external)
        return enqueue(stream_handle, make_work(hipEventRecordNodeParams{handle}));
    event.capture = stream.capture;
    event.frontier = stream.frontier;
}

HIP_STREAM_CALL(hipEventRecord, hipEvent_t handle, hipStream_t stream) {
    hipEventRecordWithFlags_body(handle, stream, 0);
}

HIP_STREAM_CALL(hipStreamWaitEvent, hipStream_t stream_handle, hipEvent_t handle, unsigned flags) {
    require(flags <= external);
    Event& event = event_of(handle);
    Stream& stream = stream_of(stream_handle);
    if (auto capture = event.capture.lock()) return join_capture(stream, capture, event.frontier);
    if (!stream.capture || flags == external) enqueue(stream_handle, make_work(hipEventWaitNodeParams{handle}));
}

HIP_CALL(hipEventElapsedTime, float* milliseconds, hipEvent_t start_handle, hipEvent_t end_handle) {
    const Event &start = uncaptured(start_handle), &end = uncaptured(end_handle);
    require(start.task && end.task && !((start.flags | end.flags) & hipEventDisableTiming), hipErrorInvalidHandle);
    require(is_done(start.task) && is_done(end.task), hipErrorNotReady);
    required(milliseconds) = std::chrono::duration<float, std::milli>(end.time - start.time).count();
}

}  // namespace emulator
