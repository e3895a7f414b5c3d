// What a kernel finds in memory when it starts: its arguments, the hidden ones, and the dispatch packet.
#pragma once

#include "machine/dispatch.h"
#include "machine/memory.h"

namespace emulator {

// The state behind a cooperative grid's barrier, as ROCm's device library reads it.
class GridBarrier {
public:
    explicit GridBarrier(const Dispatch& dispatch);

    u64 address() const { return buffer_.address(); }

private:
    InternalBuffer buffer_;
};

class KernelArguments {
public:
    // `grid_barrier` is 0 unless the launch is cooperative. Throws Trap.
    KernelArguments(const Dispatch& dispatch, u64 hostcall_queue, u64 grid_barrier);

    u64 packet_address() const { return buffer_.address(); }
    u64 queue_address() const { return buffer_.address() + packet_bytes; }
    u64 address() const { return queue_address() + queue_bytes; }

private:
    static constexpr u64 packet_bytes = 64, queue_bytes = 192;

    InternalBuffer buffer_;
};

u32 scratch_bytes_per_lane(const Dispatch& dispatch);

}  // namespace emulator
