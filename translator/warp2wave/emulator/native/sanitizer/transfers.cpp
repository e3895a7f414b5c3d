#include "sanitizer/transfers.h"

#include "machine/memory.h"
#include "sanitizer/hazards.h"
#include "sanitizer/history.h"
#include "sanitizer/host_guard.h"

namespace emulator::sanitizer {
namespace {

// A range that the current job touches.
class Range {
public:
    Range(u64 address, u64 bytes, Use use) : job_(current_job()), address_(address), bytes_(bytes), use_(use) {
        if (job_ && bytes) allocation_ = find_allocation(address).value_or(Allocation{});
        if (!shadow()) return;
        bytes_ = std::min(bytes, allocation_.base + allocation_.size - address);
        if (allocation_.guard) admit(*allocation_.guard, *job_, address, bytes_, use == Use::transfer);
    }

    Shadow* shadow() const { return allocation_.shadow; }
    bool is_on_device() const { return shadow() && allocation_.kind == MemoryKind::device; }

    // `visit` takes the line, the touch, and how far into the range that starts.
    void for_each_touch(auto visit) {
        if (!shadow()) return;
        for_each_line(address_, bytes_, [&](u64 line_address, u64 mask) {
            Line& line = shadow()->line_at(line_address_ = line_address);
            std::scoped_lock lock(line);
            visit(line, Touch{.bytes = mask, .job = job_, .use = use_}, std::max(address_, line_address) - address_);
        });
    }

    // `values` gives the new ones from an offset, or null if they are not known.
    void write(auto values) {
        for_each_touch([&](Line& line, const Touch& touch, u64 offset) {
            const std::byte* fresh = line.written ? values(offset) : nullptr;
            u64 changed =
                fresh ? changed_bytes(touch.bytes, pointer_to(address_ + offset), fresh, sizeof(u32)) : ~u64{0};
            remember_write(*shadow(), line, touch, changed, *this);
        });
    }

    void record_unset(u64 offset) {
        record_unset_read({.job = job_, .use = use_}, /*is_lds=*/false,
                          [&] { return describe_place(address_ + offset); });
    }

    void agree(u64) {}  // its own touch stays in the line, and shows that
    bool plainly_follows(const Touch& old) const { return old.job == job_ || job_->follows(*old.job); }
    void suspect(const Touch& old, const Touch& touch) {
        record_race(old, touch,
                    [&] { return describe_place(line_address_ + std::countr_zero(old.bytes & touch.bytes)); });
    }

private:
    Job* job_;
    u64 address_, bytes_, line_address_ = 0;
    Use use_;
    Allocation allocation_;
};

}  // namespace

void note_read(u64 address, u64 bytes, bool must_be_set) {
    Range range(address, bytes, Use::read);
    range.for_each_touch([&](Line& line, const Touch& touch, u64 offset) {
        remember(*range.shadow(), line, touch, range);
        if (!must_be_set || range.shadow()->was_set_unseen((address + offset) / line_bytes * line_bytes)) return;
        for (u64 unwritten = touch.bytes & ~line.written; unwritten; unwritten &= unwritten - 1) {
            u64 at = offset + std::countr_zero(unwritten) - std::countr_zero(touch.bytes);
            if (range.shadow()->is_unset(address + at, pointer_to(address + at), 1)) return range.record_unset(at);
        }
    });
}

void note_write(u64 address, u64 bytes) {
    Range(address, bytes, Use::transfer).write([](u64) { return nullptr; });
}

bool note_copy(u64 target, u64 source, u64 bytes) {
    Range from(source, bytes, Use::read), to(target, bytes, Use::transfer);
    u64 any_written = 0, any_unwritten = 0;
    from.for_each_touch([&](Line& line, const Touch& touch, u64) {
        remember(*from.shadow(), line, touch, from);
        any_written |= touch.bytes & line.written;
        any_unwritten |= touch.bytes & ~line.written;
    });
    to.write([&](u64 offset) { return pointer_to(source + offset); });
    if (!from.is_on_device() || !any_unwritten) return false;
    auto is_unset = [&](u64 offset) {
        return from.shadow()->is_unset(source + offset, pointer_to(source + offset), 1);
    };
    if (!to.is_on_device()) return !any_written && is_unset(0);
    to.for_each_touch([&](Line& line, const Touch& touch, u64 offset) {
        for (u64 left = touch.bytes; left; left &= left - 1)
            if (is_unset(offset++)) line.written &= ~(left & -left);
    });
    return false;
}

void note_unset_copy(u64 source) { Range(source, 1, Use::read).record_unset(0); }

void note_fill(u64 address, u64 bytes, u32 value, u32 element_bytes) {
    std::byte pattern[line_bytes + sizeof value];
    for (size_t at = 0; at < sizeof pattern; ++at) pattern[at] = std::byte(value >> at % element_bytes * 8);
    Range(address, bytes, Use::transfer).write([&](u64 offset) { return pattern + offset % element_bytes; });
}

void note_release(u64 base) {
    Range range(base, ~u64{0}, Use::transfer);
    range.for_each_touch([&](Line& line, const Touch& touch, u64) {
        for (const Touch& old : line.touches())
            if (!range.plainly_follows(old)) range.suspect(old, touch);
    });
}

void note_poll(u64 address, u64 bytes) {
    Range(address, bytes, Use::marked_read).for_each_touch([](Line& line, const Touch& touch, u64) {
        for (const Touch& old : line.touches())
            if (old.bytes & touch.bytes && old.use > Use::marked_read) current_job()->hear_from(*old.job, true);
    });
}

}  // namespace emulator::sanitizer
