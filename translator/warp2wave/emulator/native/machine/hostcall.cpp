#include "machine/hostcall.h"

#include "isa/wave.h"
#include "machine/device_output.h"

namespace emulator {
namespace {

constexpr u64 packet_count = 32;
enum Service : u32 { print_service = 2, memory_service = 3 };
// The first word of a printing payload: these flags, 3 bits of length from bit 5, and the message's id from bit 8.
enum MessageFlag : u64 { begins_message = 1, ends_message = 2 };

void manage_memory(std::array<u64, 8>& payload) {
    constexpr u64 slab_bytes = 2 << 20;
    u64 address = payload[0], size = payload[1];
    // The device's free() tells slabs from whole allocations by their alignment.
    if (address == 0)
        payload[0] = address_of(allocate(size, MemoryKind::device, 0, size == slab_bytes ? slab_bytes : 4096));
    else if (!release(pointer_to(address)))
        throw Trap{FaultKind::memory, format("free() of 0x%lx, which malloc() did not return", address)};
}

}  // namespace

// As ROCm's device library reads it. A stack holds a packet's index, with a tag above the mask's bits.
struct HostcallQueue::Layout {
    struct Header {
        u64 next;
        u64 active_lanes;
        u32 service;
        u32 is_waiting;
    };

    Header* headers;
    Payload (*payloads)[lane_count];
    u64* doorbell;
    u64 free_stack;
    u64 ready_stack;
    u64 index_mask;

    u64 signal[8];
    Header header_storage[packet_count];
    Payload payload_storage[packet_count][lane_count];
};

HostcallQueue::HostcallQueue() : buffer_(sizeof(Layout)) {
    Layout& queue = layout();
    queue.headers = queue.header_storage;
    queue.payloads = queue.payload_storage;
    queue.doorbell = queue.signal;
    queue.index_mask = packet_count - 1;
    for (u64 index = 0; index < packet_count; ++index) {
        queue.headers[index].next = queue.free_stack;
        queue.free_stack = packet_count + index;  // 0 would end the stack
    }
}

HostcallQueue::Layout& HostcallQueue::layout() const { return *reinterpret_cast<Layout*>(buffer_.data()); }

bool HostcallQueue::serve(u64 workgroup) {
    Layout& queue = layout();
    if (queue.ready_stack == 0) return false;
    for (u64 packet = std::exchange(queue.ready_stack, 0); packet;) {
        Layout::Header& header = queue.headers[packet & queue.index_mask];
        for_each_lane(header.active_lanes, [&](int lane) {
            Payload& payload = queue.payloads[packet & queue.index_mask][lane];
            if (header.service == print_service)
                print(payload, workgroup);
            else if (header.service == memory_service)
                manage_memory(payload);
            else
                throw Trap{FaultKind::unsupported, format("the emulator lacks host service %u", header.service)};
        });
        header.is_waiting = 0;
        packet = header.next;
    }
    return true;
}

void HostcallQueue::print(Payload& payload, u64 workgroup) {
    u64 descriptor = payload[0];
    if (descriptor & begins_message) descriptor = bit_field(descriptor & ~begins_message, 0, 8) | ++message_count_ << 8;
    u64 id = descriptor >> 8;
    std::vector<u64>& words = messages_[id];
    words.insert(words.end(), payload.begin() + 1, payload.begin() + 1 + bit_field(descriptor, 5, 3));
    payload[0] = descriptor;
    if (!(descriptor & ends_message) || words.empty()) return;
    std::string text = format_device_message(std::span(words).subspan(1));
    payload[0] = text.size();
    queue_device_output(workgroup, words[0] & 1 ? stderr : stdout, std::move(text));
    messages_.erase(id);
}

}  // namespace emulator
