#include "machine/device_output.h"

namespace emulator {
namespace {

constexpr size_t most_queued_bytes = 16 << 20;

struct Piece {
    u64 workgroup;
    std::FILE* stream;
    std::string text;
};

struct Queue {
    std::recursive_mutex mutex;
    std::vector<Piece> pieces;
    size_t in_order = 0;  // the pieces of finished launches
    size_t bytes = 0;

    Queue() { std::atexit(flush_device_output); }
};

class Arguments {
public:
    explicit Arguments(std::span<const u64> words) : words_(words) {}

    bool empty() const { return words_.empty(); }

    u64 number() {
        if (empty()) return 0;
        return std::exchange(words_, words_.subspan(1)).front();
    }

    std::string text() {
        const char* start = reinterpret_cast<const char*>(words_.data());
        std::string text(start, strnlen(start, words_.size_bytes()));
        words_ = words_.subspan(std::min(words_.size(), text.size() / sizeof(u64) + 1));
        return text;
    }

private:
    std::span<const u64> words_;
};

std::string convert(std::string_view written, Arguments& arguments) {
    std::string specifier;
    for (char c : written) {
        if (c == '*')
            specifier += std::to_string(i32(arguments.number()));
        else if (c != 'L')  // long double is double on the device
            specifier += c;
    }
    if (size_t negative = specifier.find(".-"); negative != std::string::npos)  // which means no precision
        specifier.erase(negative, specifier.find_first_not_of("0123456789", negative + 2) - negative);
    char kind = specifier.back();
    if (kind == 's') return format(specifier.c_str(), arguments.text().c_str());
    u64 bits = arguments.number();
    if (kind == 'n') return "";
    return std::strchr("fFeEgGaA", kind) ? format(specifier.c_str(), from_bits<double>(bits))
                                         : format(specifier.c_str(), bits);
}

}  // namespace

std::string format_device_message(std::span<const u64> words) {
    Arguments arguments(words);
    std::string pattern = arguments.text(), text;
    for (size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] != '%' || pattern[at + 1] == '%') {
            text += pattern[at];
            at += pattern[at] == '%';
            continue;
        }
        size_t last = pattern.find_first_of("diouxXcfFeEgGaAspn", at);
        if (last == std::string::npos || arguments.empty()) break;
        text += convert(std::string_view(pattern).substr(at, last + 1 - at), arguments);
        at = last;
    }
    return text;
}

void queue_device_output(u64 workgroup, std::FILE* stream, std::string text) {
    Queue& queue = immortal<Queue>();
    std::scoped_lock lock(queue.mutex);
    queue.bytes += text.size() + sizeof(Piece);
    queue.pieces.push_back({workgroup, stream, std::move(text)});
    if (queue.bytes > most_queued_bytes) flush_device_output();
}

void close_launch_output() {
    Queue& queue = immortal<Queue>();
    std::scoped_lock lock(queue.mutex);
    std::stable_sort(queue.pieces.begin() + queue.in_order, queue.pieces.end(),
                     [](const Piece& a, const Piece& b) { return a.workgroup < b.workgroup; });
    queue.in_order = queue.pieces.size();
}

void flush_device_output() {
    Queue& queue = immortal<Queue>();
    std::scoped_lock lock(queue.mutex);
    close_launch_output();
    for (const Piece& piece : queue.pieces) std::fwrite(piece.text.data(), 1, piece.text.size(), piece.stream);
    queue.pieces.clear();
    queue.in_order = queue.bytes = 0;
}

}  // namespace emulator
