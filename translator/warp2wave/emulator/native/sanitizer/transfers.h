// Checking the accesses of work that runs no kernel. Each is declared by the current job, before it is made.
#pragma once

#include "sanitizer/jobs.h"

namespace emulator::sanitizer {

// What a library computes with.
void note_read(u64 address, u64 bytes, bool must_be_set = true);
void note_write(u64 address, u64 bytes);
// Either side may be the program's own memory. True if it takes to the host device memory of which nothing was written.
// Buffers are often copied whole when only a part was, so that counts only if it holds for all the rows.
bool note_copy(u64 target, u64 source, u64 bytes);
void note_unset_copy(u64 source);
void note_fill(u64 address, u64 bytes, u32 value, u32 element_bytes);
// Of a whole allocation, whose memory other work may get at once.
void note_release(u64 base);
// A stream waits for this flag. It is told before it first looks, and again once the flag is set.
void note_poll(u64 address, u64 bytes);

}  // namespace emulator::sanitizer
