// Moving 8x8 matrices of 16-bit elements. Lane 4r + t of a warp holds elements 2t and 2t + 1 of row r.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../warp/lanes.h"
#include "addresses.h"

namespace w2w {
namespace ptx {

// Lane 8m + r gives the address of row r of matrix m. It is always in shared memory.
template <typename Element>
W2W_DEVICE_INLINE auto& element_at(const char* own_row, int matrix, unsigned row, unsigned column) {
    typedef Element __attribute__((may_alias)) Aliasing;
    const uint32_t start = detail::read_lane<uint32_t>(to_shared(own_row), 8 * matrix + row);
    return *reinterpret_cast<Aliasing*>(shared(start, 2 * column));
}

template <int count, unsigned flags = 0>
W2W_DEVICE_INLINE several<uint32_t, count> ldmatrix(const char* own_row) {
    const unsigned row = lane_id() / 4, column = lane_id() % 4 * 2;
    several<uint32_t, count> words;
    syncwarp();
    for (int matrix = 0; matrix < count; ++matrix) {
        words.at[matrix] = flags & trans ? pack<uint32_t>(element_at<uint16_t>(own_row, matrix, column, row),
                                                          element_at<uint16_t>(own_row, matrix, column + 1, row))
                                         : element_at<uint32_t>(own_row, matrix, row, column);
    }
    syncwarp();
    return words;
}

W2W_DEVICE_INLINE uint32_t movmatrix(in<uint32_t> word) {
    const unsigned row = lane_id() / 4, column = lane_id() % 4 * 2;
    const auto element = [&](unsigned from_row) {
        return detail::read_lane(word.value, 4 * from_row + row / 2) >> row % 2 * 16;
    };
    return pack<uint32_t>(element(column), element(column + 1));
}

template <int count, unsigned flags = 0>
W2W_DEVICE_INLINE void stmatrix(char* own_row, in_braces<uint32_t, count> words) {
    syncwarp();
    for (int matrix = 0; matrix < count; ++matrix) {
        const uint32_t word = flags & trans ? movmatrix(words.at[matrix]) : words.at[matrix];
        element_at<uint32_t>(own_row, matrix, lane_id() / 4, lane_id() % 4 * 2) = word;
    }
    syncwarp();
}

}  // namespace ptx
}  // namespace w2w

}  // extern "C++"
#endif
