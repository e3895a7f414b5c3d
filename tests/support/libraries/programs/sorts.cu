// Radix sorts on a range of bits that reaches the key's top, at sizes that rocPRIM merges.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <numeric>
#include <vector>

#include "expect.h"

constexpr int kCount = 2500, kSegment = 50;

template <class T>
T* managed(int count) {
    T* memory;
    cudaMallocManaged(&memory, count * sizeof(T));
    return memory;
}

template <class Key>
Key* random_keys() {
    Key* keys = managed<Key>(kCount);
    unsigned long long state = 1;
    for (int at = 0; at < kCount; ++at)
        keys[at] = (state = state * 6364136223846793005ull + 1) >> (64 - 8 * sizeof(Key));
    return keys;
}

// The places of the keys after a stable sort of each segment.
template <class Key>
std::vector<int> order(const Key* keys, int first_bit, bool is_descending, int segment = kCount) {
    std::vector<int> places(kCount);
    std::iota(places.begin(), places.end(), 0);
    for (auto first = places.begin(); first != places.end(); first += segment) {
        std::stable_sort(first, first + segment, [=](int a, int b) {
            return keys[is_descending ? b : a] >> first_bit < keys[is_descending ? a : b] >> first_bit;
        });
    }
    return places;
}

template <class Sort>
void run(Sort sort) {
    size_t bytes = 0;
    EXPECT(sort(nullptr, bytes) == cudaSuccess);
    EXPECT(sort(managed<char>(bytes), bytes) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
}

int main() {
    {
        int* keys = random_keys<int>();
        const std::vector<int> wanted = order(keys, 24, true);
        cub::DoubleBuffer<int> both(keys, managed<int>(kCount)), places(managed<int>(kCount), managed<int>(kCount));
        std::iota(places.Current(), places.Current() + kCount, 0);
        using Sorter = cub::DeviceRadixSort;
        run([&](void* room, size_t& bytes) {
            return Sorter::SortPairsDescending(room, bytes, both, places, kCount, 24);
        });
        EXPECT(std::equal(wanted.begin(), wanted.end(), places.Current()));
    }
    {
        size_t *keys = random_keys<size_t>(), *sorted = managed<size_t>(kCount);
        int* starts = managed<int>(kCount / kSegment + 1);
        for (int at = 0; at <= kCount / kSegment; ++at) starts[at] = at * kSegment;
        run([&](void* room, size_t& bytes) {
            return cub::DeviceSegmentedRadixSort::SortKeys(room, bytes, keys, sorted, kCount, kCount / kSegment, starts,
                                                           starts + 1, 60, 64);
        });
        const std::vector<int> wanted = order(keys, 60, false, kSegment);
        for (int at = 0; at < kCount; ++at) EXPECT(sorted[at] == keys[wanted[at]]);
    }
    return finish();
}
