// The fragments of `nvcuda::wmma`, with the sizes and the layouts that they have on sm_80.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "../math/half_types.h"
#include "multiply.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

namespace detail {

template <typename Kind, typename Stored>
struct described {
    using kind = Kind;
    using stored = Stored;
};

template <typename Type>
struct element : described<void, Type> {};

#define W2W_ELEMENT(Type, Kind, Stored) \
    template <>                         \
    struct element<Type> : described<w2w::mma::Kind, Stored> {}
W2W_ELEMENT(__half, f16, __half);
W2W_ELEMENT(__hip_bfloat16, bf16, __hip_bfloat16);
W2W_ELEMENT(signed char, s8, signed char);
W2W_ELEMENT(unsigned char, u8, unsigned char);
W2W_ELEMENT(double, f64, double);
W2W_ELEMENT(precision::tf32, tf32, float);
W2W_ELEMENT(experimental::precision::s4, s4, int);
W2W_ELEMENT(experimental::precision::u4, u4, unsigned);
W2W_ELEMENT(experimental::precision::b1, b1_xor, unsigned);
#undef W2W_ELEMENT

// A product is made of tiles that have eight columns. One with 8 rows and 32 columns is made transposed.
template <int m, int n>
struct tiling {
    static constexpr bool is_transposed = m < n;
    static constexpr int rows = is_transposed ? n : m, columns = is_transposed ? m : n;
    static constexpr int tile_rows = rows < 16 ? rows : 16, row_tiles = rows / tile_rows, column_tiles = columns / 8;
};

template <typename Type, int count, int stored_count>
struct alignas(8) storage {
    enum { num_elements = count, num_storage_elements = stored_count };
    using element_type = Type;
    using storage_element_type = typename element<Type>::stored;

    storage_element_type x[stored_count];
};

template <typename Use, int m, int n, int k, typename Type>
struct operand {
    using Kind = typename element<Type>::kind;
    using Word = w2w::mma::word_of<Kind>;
    static constexpr int lines = std::is_same_v<Use, matrix_a> ? m : n, per_word = w2w::mma::per_word<Kind>;
    static constexpr int words = lines * k / 32 / per_word, runs = k / 4 / per_word;
    static constexpr int halves =
        std::is_same_v<Use, matrix_a> != tiling<m, n>::is_transposed ? tiling<m, n>::tile_rows / 8 : 1;
    // For Volta's sake, a fragment of halves repeats its elements until it has 16.
    static constexpr int count = std::is_same_v<Type, __half> ? 16 : words * per_word;
    using Storage = storage < Type, count, Kind::width<8 ? words : count>;

    // The row of A or column of B that a word of this lane is from, and its first k.
    static W2W_DEVICE_INLINE unsigned line(int word) {
        return (word / (halves * runs) * halves + word % halves) * 8 + w2w::lane_id() / 4;
    }
    static W2W_DEVICE_INLINE unsigned first_k(int word) {
        return (word / halves % runs * 4 + w2w::lane_id() % 4) * per_word;
    }
};

}  // namespace detail

template <typename Use, int m, int n, int k, typename Type, typename Layout = void>
class fragment : public detail::operand<Use, m, n, k, Type>::Storage {};

template <int m, int n, int k, typename Type>
class fragment<accumulator, m, n, k, Type, void> : public detail::storage<Type, m * n / 32, m * n / 32> {};

}  // namespace wmma
}  // namespace nvcuda

}  // extern "C++"
#endif
