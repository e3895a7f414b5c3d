// Torch's allocators. They cache and pad next to nothing, so that the emulator sees an overrun or a stale pointer.
#include <ATen/core/CachingHostAllocator.h>
#include <c10/hip/HIPCachingAllocator.h>

#include <set>

#include "device.h"

namespace emulated_torch {
namespace {

using Capture = unsigned long long;

constexpr size_t atomic_unit = 4;     // torch's atomics on smaller types take the whole word
constexpr size_t counted_unit = 512;  // torch's statistics round each block up to this

struct Block {
    size_t bytes = 0;
    bool is_pinned = false;
    hipStream_t stream = nullptr;              // on which it was allocated, and where torch would reuse it at once
    std::set<hipStream_t> other_streams = {};  // from `record_stream`
    Capture capture = 0;                       // of a graph that may touch it, as long as that can be replayed
    bool was_in_graph = false, is_wanted = true;
};

// On a GPU, a kernel that reads a little too far meets the rest of torch's block or of its cache, and no fault.
size_t padded(size_t bytes) {
    static const size_t margin = std::getenv("W2W_EMULATOR_PAD_TENSORS") ? counted_unit : 0;
    return emulator::round_up(bytes, atomic_unit) + margin;
}

// It carries only allocations and frees, so no other work waits for them and no capture takes them.
hipStream_t private_stream() {
    static const hipStream_t stream = [] {
        hipStream_t made;
        C10_CUDA_CHECK(hipStreamCreateWithFlags(&made, hipStreamNonBlocking));
        return made;
    }();
    return stream;
}

class Blocks {
public:
    void* allocate(size_t bytes, bool is_pinned, hipStream_t stream) {
        if (bytes == 0) return nullptr;
        c10::cuda::CUDAStreamCaptureModeGuard relaxed(hipStreamCaptureModeRelaxed);
        void* pointer = nullptr;
        hipError_t status =
            is_pinned ? hipHostMalloc(&pointer, bytes) : hipMallocAsync(&pointer, padded(bytes), private_stream());
        if (status == hipErrorOutOfMemory) {
            (void)hipGetLastError();
            C10_THROW_ERROR(OutOfMemoryError, c10::str("HIP out of memory. Tried to allocate ", bytes, " bytes"));
        }
        C10_CUDA_CHECK(status);
        std::scoped_lock lock(mutex_);
        count(blocks_[pointer] = {.bytes = bytes,
                                  .is_pinned = is_pinned,
                                  .stream = stream,
                                  .capture = capture_of(stream)},
              1);
        return pointer;
    }

    void free(void* pointer) {
        std::unique_lock lock(mutex_);
        auto found = blocks_.find(pointer);
        if (found == blocks_.end()) return;
        Block& block = found->second;
        count(block, -1);
        block.is_wanted = false;
        for (hipStream_t stream : {block.stream, c10::cuda::getCurrentCUDAStream().stream()})
            if (!block.capture) block.capture = capture_of(stream);
        if (block.capture) return;
        auto node = blocks_.extract(found);
        lock.unlock();
        release(pointer, node.mapped());
    }

    void forget(Capture capture) {
        std::map<void*, Block> unwanted;
        {
            std::scoped_lock lock(mutex_);
            for (auto next = blocks_.begin(); next != blocks_.end();) {
                auto each = next++;
                if (each->second.capture != capture) continue;
                each->second.capture = 0;
                each->second.was_in_graph = true;
                if (!each->second.is_wanted) unwanted.insert(blocks_.extract(each));
            }
        }
        for (const auto& [pointer, block] : unwanted) release(pointer, block);
    }

    void record_stream(void* pointer, hipStream_t stream) {
        std::scoped_lock lock(mutex_);
        auto found = blocks_.find(pointer);
        if (found == blocks_.end()) return;
        if (Capture capture = capture_of(stream))
            found->second.capture = capture;
        else
            found->second.other_streams.insert(stream);
    }

    // The block that holds an address.
    std::optional<std::pair<void*, Block>> find(const void* pointer) {
        std::scoped_lock lock(mutex_);
        auto after = blocks_.upper_bound(const_cast<void*>(pointer));
        if (after == blocks_.begin()) return std::nullopt;
        auto& [base, block] = *std::prev(after);
        if (emulator::address_of(pointer) - emulator::address_of(base) >= block.bytes) return std::nullopt;
        return std::pair(base, block);
    }

    c10::CachingDeviceAllocator::DeviceStats device_statistics() {
        std::scoped_lock lock(mutex_);
        c10::CachingDeviceAllocator::DeviceStats all;
        all.allocation[0] = all.segment[0] = all.active[0] = usage_[false].blocks;
        all.allocated_bytes[0] = all.reserved_bytes[0] = all.active_bytes[0] = usage_[false].rounded_bytes;
        all.requested_bytes[0] = usage_[false].bytes;
        return all;
    }

    at::HostStats pinned_statistics() {
        std::scoped_lock lock(mutex_);
        at::HostStats all;
        all.allocations = all.active_requests = usage_[true].blocks;
        all.allocated_bytes = all.active_bytes = usage_[true].bytes;
        return all;
    }

    void reset(bool is_pinned, void (c10::CachingAllocator::Stat::*part)()) {
        std::scoped_lock lock(mutex_);
        Usage& usage = usage_[is_pinned];
        for (auto* each : {&usage.blocks, &usage.bytes, &usage.rounded_bytes}) (each->*part)();
    }

private:
    struct Usage {
        c10::CachingAllocator::Stat blocks, bytes, rounded_bytes;
    };

    void count(const Block& block, int sign) {
        auto change = sign > 0 ? &c10::CachingAllocator::Stat::increase : &c10::CachingAllocator::Stat::decrease;
        Usage& usage = usage_[block.is_pinned];
        (usage.blocks.*change)(1);
        (usage.bytes.*change)(block.bytes);
        (usage.rounded_bytes.*change)(emulator::round_up(block.bytes, counted_unit));
    }

    // A free in the stream's order lets the sanitizer find a missing `record_stream`.
    static void release(void* pointer, const Block& block) {
        c10::cuda::CUDAStreamCaptureModeGuard relaxed(hipStreamCaptureModeRelaxed);
        if (block.is_pinned || block.was_in_graph) return (void)hipFree(pointer);
        if (block.other_streams.empty()) return (void)hipFreeAsync(pointer, block.stream);
        std::set<hipStream_t> users = block.other_streams;
        users.insert(block.stream);
        for (hipStream_t user : users)
            if (!capture_of(user)) put_after(private_stream(), user);
        C10_CUDA_CHECK_WARN(hipFreeAsync(pointer, private_stream()));
    }

    std::mutex mutex_;
    std::map<void*, Block> blocks_;
    Usage usage_[2];  // by whether it is pinned
};

Blocks& blocks() { return emulator::immortal<Blocks>(); }
void free_block(void* pointer) { blocks().free(pointer); }

// The class that it derives from differs from one torch to the next. The build gives each of its pure functions a body
// that throws.
struct DeviceAllocator final : c10::cuda::CUDACachingAllocator::CUDAAllocator {
    c10::DataPtr allocate(size_t bytes) override {
        void* pointer = raw_alloc(bytes);
        return {pointer, pointer, free_block, gpu};
    }

    void copy_data(void* target, const void* source, size_t bytes) const override {
        C10_CUDA_CHECK(hipMemcpyAsync(target, source, bytes, hipMemcpyDefault, c10::cuda::getCurrentCUDAStream()));
    }

    void* getBaseAllocation(void* pointer, size_t* bytes) override {
        auto found = blocks().find(pointer);
        TORCH_CHECK(found, "invalid device pointer: ", pointer);
        if (bytes) *bytes = found->second.bytes;
        return found->first;
    }

    void* raw_alloc(size_t bytes) override { return raw_alloc_with_stream(bytes, c10::cuda::getCurrentCUDAStream()); }
    void* raw_alloc_with_stream(size_t bytes, hipStream_t on) override { return blocks().allocate(bytes, false, on); }
    void raw_delete(void* pointer) override { free_block(pointer); }
    c10::DeleterFnPtr raw_deleter() const override { return free_block; }
    void recordStream(const c10::DataPtr& data, c10::cuda::CUDAStream on) override {
        blocks().record_stream(data.get(), on);
    }

    std::string name() override { return "native"; }
    void init(int) override {}
    bool initialized() override { return true; }
    void emptyCache(c10::MempoolId_t) override {}

    c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex) override {
        return blocks().device_statistics();
    }
    void resetPeakStats(c10::DeviceIndex) override { blocks().reset(false, &c10::CachingAllocator::Stat::reset_peak); }
    void resetAccumulatedStats(c10::DeviceIndex) override {
        blocks().reset(false, &c10::CachingAllocator::Stat::reset_accumulated);
    }
};

// A free waits for the device, so no copy can outlive its memory.
struct PinnedAllocator final : at::HostAllocator {
    c10::DataPtr allocate(size_t bytes) override {
        void* pointer = blocks().allocate(bytes, true, c10::cuda::getCurrentCUDAStream());
        return {pointer, pointer, free_block, c10::kCPU};
    }

    void copy_data(void* target, const void* source, size_t bytes) const override {
        default_copy_data(target, source, bytes);
    }
    c10::DeleterFnPtr raw_deleter() const override { return free_block; }
    bool record_event(void* pointer, void*, c10::Stream) override { return is_pinned(pointer); }
    void empty_cache() override {}

    at::HostStats get_stats() override { return blocks().pinned_statistics(); }
    void reset_peak_stats() override { blocks().reset(true, &c10::CachingAllocator::Stat::reset_peak); }
    void reset_accumulated_stats() override { blocks().reset(true, &c10::CachingAllocator::Stat::reset_accumulated); }
};

}  // namespace

c10::Allocator* device_allocator() { return &emulator::immortal<DeviceAllocator>(); }
c10::Allocator* pinned_allocator() { return &emulator::immortal<PinnedAllocator>(); }

void resize_storage(c10::StorageImpl& storage, size_t bytes) {
    c10::DataPtr resized = device_allocator()->allocate(bytes);
    if (size_t kept = std::min(bytes, storage.nbytes()))
        device_allocator()->copy_data(resized.get(), storage.data(), kept);
    storage.set_data_ptr_noswap(std::move(resized));
    storage.set_nbytes(bytes);
}

FOR_PYTHON void w2w_torch_resize_storage(c10::StorageImpl* storage, size_t bytes) {
    for_python([&] { resize_storage(*storage, bytes); });
}

FOR_PYTHON void* w2w_torch_allocate(size_t bytes, hipStream_t stream) {
    return for_python([&] { return blocks().allocate(bytes, false, stream); });
}

FOR_PYTHON void w2w_torch_forget_capture(Capture capture) { blocks().forget(capture); }
FOR_PYTHON void w2w_torch_free(void* pointer) { free_block(pointer); }

}  // namespace emulated_torch

std::atomic<c10::cuda::CUDACachingAllocator::CUDAAllocator*> c10::cuda::CUDACachingAllocator::allocator =
    &emulator::immortal<emulated_torch::DeviceAllocator>();
