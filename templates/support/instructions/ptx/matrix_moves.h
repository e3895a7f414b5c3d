// Moving 8x8 matrices of 16-bit elements. Lane 4r + t of a warp holds elements 2t and 2t + 1 of row r.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../warp/lanes.h"
#include "addresses.h"

namespace w2w {
namespace ptx {

// Lane 8m + r gives the address of row r of matrix m. It is always in shared memory.
W2W_DEVICE_INLINE unsigned lane_giving(int matrix, unsigned row) { return 8 * matrix + row; }

W2W_DEVICE_INLINE uint32_t ask_for_row(uint32_t own, int matrix, unsigned row) {
    return detail::wavefront_read(own, detail::warp_start() | lane_giving(matrix, row));
}

// To transpose, lanes 4r + t and 4(r + 1) + t read their columns of rows 2t and 2t + 1, and exchange elements.
W2W_DEVICE_INLINE unsigned row_to_load(bool transposes) {
    return transposes ? lane_id() % 4 * 2 + lane_id() / 4 % 2 : lane_id() / 4;
}

// The addresses that a lane loads from, given that it gives `own`. See matrix_rows.h.
struct known_rows {
    bool are_known;
    uint32_t own, plain[4], transposed[4];
};

W2W_DEVICE_INLINE auto& word_at(uint32_t row, unsigned column) {
    typedef uint32_t __attribute__((may_alias)) Aliasing;
    return *reinterpret_cast<Aliasing*>(shared(row) + 2 * column);
}

template <int count, unsigned flags = 0>
W2W_DEVICE_INLINE several<uint32_t, count> ldmatrix(const char* own_row, known_rows rows = {}) {
    const unsigned group = lane_id() / 4, is_odd = group % 2;
    const unsigned column = flags & trans ? group - is_odd : lane_id() % 4 * 2;
    const uint32_t own = to_shared(own_row), further = own - rows.own;
    const bool are_known = rows.are_known && __builtin_constant_p(further);
    several<uint32_t, count> words;
#pragma unroll
    for (int matrix = 0; matrix < count; ++matrix) {
        const uint32_t row = are_known ? (flags & trans ? rows.transposed : rows.plain)[matrix] + further
                                       : ask_for_row(own, matrix, row_to_load(flags & trans));
        const uint32_t word = word_at(row, column);
        words.at[matrix] = flags & trans ? __builtin_amdgcn_perm(detail::read_by<detail::Move::by_xor>(word, 4), word,
                                                                 is_odd ? 0x03020706 : 0x05040100)
                                         : word;
    }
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
        word_at(ask_for_row(to_shared(own_row), matrix, lane_id() / 4), lane_id() % 4 * 2) = word;
    }
    syncwarp();
}

}  // namespace ptx
}  // namespace w2w

// What a load is given, unless a parameter or a variable hides it.
constexpr w2w::ptx::known_rows w2w_rows = {};

}  // extern "C++"
#endif
