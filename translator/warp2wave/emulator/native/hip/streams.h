// Streams, and their capture into graphs.
#pragma once

#include <thread>

#include "hip/queue.h"

namespace emulator {

struct Capture {
    u64 id;
    hipGraph_t graph;
    bool owns_graph;
    hipStream_t origin;
    hipStreamCaptureMode mode;
    std::thread::id thread = std::this_thread::get_id();
    bool is_invalid = false;

    [[noreturn]] void fail(hipError_t error) {
        is_invalid = true;
        throw error;
    }
};

struct Stream : Object {
    unsigned flags = 0;
    int priority = 0;
    int sync_policy = 1;  // hipSyncPolicyAuto
    SharedTask last;
    std::shared_ptr<Capture> capture;
    std::vector<hipGraphNode_t> frontier;  // what the next captured node depends on

    bool is_null() const;
    // Whether its work is ordered with that of the null stream.
    bool is_blocking() const { return !(flags & hipStreamNonBlocking); }
};

Stream& stream_of(hipStream_t handle);
const std::vector<Stream*>& all_streams();

// Makes the work a node of the graph that the stream is being captured into.
void capture(Stream& stream, const Work& work);
// Makes the stream's later work follow these nodes of a capture.
void join_capture(Stream& stream, const std::shared_ptr<Capture>& capture, const std::vector<hipGraphNode_t>& nodes);
// The null stream would wait for a blocking stream, which cannot be done while that is being captured.
void forbid_implicit_wait(const Stream& stream);

}  // namespace emulator
