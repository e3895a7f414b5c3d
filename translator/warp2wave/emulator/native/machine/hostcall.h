// The packet queue through which the device library asks the host to print, and for memory behind malloc.
#pragma once

#include "machine/memory.h"

namespace emulator {

// Each host thread has its own, and serves it when a wave sleeps to wait for the answer.
class HostcallQueue {
public:
    HostcallQueue();

    u64 address() const { return buffer_.address(); }
    // False if nothing was asked.
    bool serve(u64 workgroup);

private:
    struct Layout;
    using Payload = std::array<u64, 8>;

    Layout& layout() const;
    void print(Payload& payload, u64 workgroup);

    InternalBuffer buffer_;
    std::map<u64, std::vector<u64>> messages_;  // a printf arrives in several packets
    u64 message_count_ = 0;
};

}  // namespace emulator
