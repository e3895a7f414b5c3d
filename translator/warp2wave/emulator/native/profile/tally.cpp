#include "profile/tally.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "machine/report.h"

namespace emulator::profile {
namespace {

// They fill whole pages. The file doubles from this, as most programs are small.
constexpr u64 fewest_tallies = 256;
static_assert(fewest_tallies * sizeof(Tally) % 4096 == 0);

[[noreturn]] void fail(int error) {
    stop({FaultKind::emulator, format("cannot keep counts in %s: %s", session_folder().c_str(), std::strerror(error))});
}

}  // namespace

TallyFile::TallyFile() {
    std::string path = session_folder() + "/tallies-XXXXXX";
    int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0) fail(errno);
    close(file);
    name_ = path.substr(path.rfind('/') + 1);
}

std::span<Tally> TallyFile::allocate(size_t wanted) {
    if (unused_.empty()) grow();
    std::span<Tally> given = unused_.first(std::min(wanted, unused_.size()));
    unused_ = unused_.subspan(given.size());
    return given;
}

// The file is opened anew, since a program may close descriptors that are not its own.
void TallyFile::grow() {
    int file = open((session_folder() + "/" + name_).c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) fail(errno);
    u64 added = std::max(bytes_, fewest_tallies * sizeof(Tally));
    if (int error = posix_fallocate(file, bytes_, added)) fail(error);
    void* start = mmap(nullptr, added, PROT_READ | PROT_WRITE, MAP_SHARED, file, bytes_);
    if (start == MAP_FAILED) fail(errno);
    close(file);
    bytes_ += added;
    unused_ = {static_cast<Tally*>(start), added / sizeof(Tally)};
}

}  // namespace emulator::profile
