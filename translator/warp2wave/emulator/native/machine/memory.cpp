#include "machine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <shared_mutex>

#include "machine/mi300x.h"
#include "machine/report.h"
#include "sanitizer/host_guard.h"

namespace emulator {

std::atomic<u64> release_count;

namespace {

constexpr u64 lazy_from_bytes = 256 << 20;
constexpr u64 pattern_bytes = 16 << 20;
constexpr size_t remembered_releases = 64;

struct Block {
    void* start = nullptr;  // null for adopted memory
    u64 mapped_bytes = 0;   // 0 if it came from malloc
};

struct Entry {
    Allocation allocation;
    Block block;
};

struct Registry {
    std::shared_mutex mutex;
    std::map<u64, Entry> entries;
    std::deque<Allocation> released;
    u64 device_bytes = 0;

    const Allocation* at_or_before(u64 address) const {
        auto after = entries.upper_bound(address);
        return after == entries.begin() ? nullptr : &std::prev(after)->second.allocation;
    }
};

int garbage_file() {
    static const int file = [] {
        std::vector<u32> pattern(pattern_bytes / sizeof(u32), garbage);
        int created = memfd_create("garbage", MFD_CLOEXEC);
        return write(created, pattern.data(), pattern_bytes) == pattern_bytes ? created : -1;
    }();
    return file;
}

// Copy-on-write views of one file, so that a huge allocation costs only the pages that the program writes.
bool map_garbage(std::byte* start, u64 bytes) {
    for (u64 done = 0; done < bytes; done += pattern_bytes) {
        if (mmap(start + done, std::min(pattern_bytes, bytes - done), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, garbage_file(), 0) == MAP_FAILED)
            return false;
    }
    return true;
}

void free_block(const Block& block) {
    if (block.mapped_bytes)
        munmap(block.start, block.mapped_bytes);
    else
        std::free(block.start);
}

Block reserve(u64 bytes, bool is_mapped) {
    if (!is_mapped) return {std::malloc(bytes)};
    void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? Block{} : Block{start, bytes};
}

bool fill(std::byte* start, u64 bytes, bool is_mapped) {
    static const bool is_zeroed = std::getenv("W2W_EMULATOR_ZERO_MEMORY");
    if (is_zeroed && is_mapped) return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
    if (is_zeroed) return std::memset(start, 0, bytes);
    if (bytes >= lazy_from_bytes) return map_garbage(start, bytes);
    if (is_mapped && mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) return false;
    if (is_mapped) madvise(start, bytes, MADV_HUGEPAGE);
    fill_with_garbage(start, bytes);
    return true;
}

}  // namespace

void* allocate(u64 size, MemoryKind kind, unsigned flags, u64 alignment) {
    if (size == 0 || size > mi300x::memory_bytes - (kind == MemoryKind::device ? device_bytes_in_use() : 0))
        return nullptr;
    // The margins keep an overrun from landing in a neighbour. They cost address space, and no memory.
    bool is_mapped = size >= 16 * page_bytes || (sanitizer::is_on() && kind != MemoryKind::internal);
    u64 margin = is_mapped ? round_up(size, page_bytes) : std::max(size, page_bytes);
    alignment = std::max(alignment, is_mapped ? page_bytes : 1);
    Block block = reserve(size + 2 * margin + alignment, is_mapped);
    if (!block.start) return nullptr;
    u64 base = round_up(address_of(block.start) + margin, alignment);
    if (!fill(pointer_to(base), round_up(size, 64), is_mapped)) {
        free_block(block);
        return nullptr;
    }
    Allocation allocation{base, size, kind, flags};
    sanitizer::watch(allocation, /*is_own=*/true);
    Registry& registry = immortal<Registry>();
    std::unique_lock lock(registry.mutex);
    registry.entries[base] = {allocation, block};
    // An access to its margins is now an overrun, whatever lay there before.
    std::erase_if(registry.released, [&](const Allocation& old) {
        return old.base < base + size + margin && base - margin < old.base + old.size;
    });
    if (kind == MemoryKind::device) registry.device_bytes += size;
    return pointer_to(base);
}

bool adopt(Allocation allocation) {
    Registry& registry = immortal<Registry>();
    std::unique_lock lock(registry.mutex);
    const Allocation* last = registry.at_or_before(allocation.base + allocation.size - 1);
    if (allocation.size == 0 || (last && last->base + last->size > allocation.base)) return false;
    registry.entries[allocation.base] = {allocation, {}};
    lock.unlock();  // the sanitizer looks up allocations while it holds its own lock
    sanitizer::watch(allocation, /*is_own=*/false);
    lock.lock();
    registry.entries[allocation.base] = {allocation, {}};
    return true;
}

bool release(const void* base) {
    Registry& registry = immortal<Registry>();
    std::unique_lock lock(registry.mutex);
    auto node = registry.entries.extract(address_of(base));
    if (!node) return false;
    const auto& [allocation, block] = node.mapped();
    ++release_count;
    if (allocation.kind == MemoryKind::device && block.start) registry.device_bytes -= allocation.size;
    if (allocation.kind != MemoryKind::internal) registry.released.push_front(allocation);
    if (registry.released.size() > remembered_releases) registry.released.pop_back();
    lock.unlock();
    sanitizer::stop_watching(allocation);
    free_block(block);
    return true;
}

std::optional<Allocation> find_allocation(u64 address) {
    Registry& registry = immortal<Registry>();
    std::shared_lock lock(registry.mutex);
    const Allocation* found = registry.at_or_before(address);
    return found && found->holds(address, 1) ? std::optional(*found) : std::nullopt;
}

std::vector<Allocation> all_allocations() {
    Registry& registry = immortal<Registry>();
    std::shared_lock lock(registry.mutex);
    std::vector<Allocation> all;
    for (const auto& [base, entry] : registry.entries) all.push_back(entry.allocation);
    return all;
}

u64 device_bytes_in_use() {
    Registry& registry = immortal<Registry>();
    std::shared_lock lock(registry.mutex);
    return registry.device_bytes;
}

std::string describe(const Allocation& allocation) {
    constexpr const char* kinds[] = {"device allocation",          "pinned allocation",        "managed allocation",
                                     "registered host allocation", "segment of a code object", "buffer of the runtime"};
    return format("a %lu-byte %s", allocation.size, kinds[int(allocation.kind)]);
}

std::string describe_address(u64 address, u64 bytes) {
    Registry& registry = immortal<Registry>();
    std::shared_lock lock(registry.mutex);
    auto is_near = [](u64 distance, const Allocation& each) { return distance < std::max(each.size, page_bytes); };
    if (address < 16 * page_bytes) return "through a null pointer";
    const Allocation* before = registry.at_or_before(address);
    if (before && before->holds(address, bytes)) return "in read-only memory";
    if (before && before->holds(address, 1)) return "across the end of " + describe(*before);
    for (const Allocation& each : registry.released)
        if (each.holds(address, 1)) return "in " + describe(each) + " that was freed";
    if (u64 distance = before ? address - before->base - before->size : 0; before && is_near(distance, *before))
        return format("%lu bytes past the end of %s", distance, describe(*before).c_str());
    auto after = registry.entries.upper_bound(address);
    if (after != registry.entries.end() && is_near(after->first - address - 1, after->second.allocation))
        return format("%lu bytes before the start of %s", after->first - address,
                      describe(after->second.allocation).c_str());
    if (u32(address >> 32) == garbage) return "through a pointer that was never set";
    return "outside every allocation: a wild index, or host memory that is neither pinned nor managed";
}

void fill_with_garbage(void* start, u64 bytes) {
    std::fill_n(static_cast<u32*>(start), divide_up(bytes, sizeof(u32)), garbage);
}

InternalBuffer::InternalBuffer(u64 size) : start_(static_cast<std::byte*>(allocate(size, MemoryKind::internal))) {
    if (!start_) stop({FaultKind::emulator, "the host is out of memory"});
    std::memset(start_, 0, size);
}

}  // namespace emulator
