// The functions of `nvcuda::wmma`, on 32-lane warps.
#pragma once

#ifdef __HIPCC__
extern "C++" {

#include "mma/fragment.h"

namespace nvcuda {
namespace wmma {
namespace detail {

// Where element `at` of this lane's accumulator lies in memory.
template <int m, int n>
W2W_DEVICE_INLINE unsigned offset_of(int at, unsigned stride, layout_t layout) {
    using Tiling = tiling<m, n>;
    constexpr int per_tile = Tiling::tile_rows / 4;
    const int tile = at / per_tile;
    const unsigned row = tile / Tiling::column_tiles * 16 + at % per_tile / 2 * 8 + w2w::lane_id() / 4;
    const unsigned column = tile % Tiling::column_tiles * 8 + w2w::lane_id() % 4 * 2 + at % 2;
    return (layout == mem_row_major) != Tiling::is_transposed ? row * stride + column : column * stride + row;
}

template <typename To, typename From>
W2W_DEVICE_INLINE To converted(From value) {
    if constexpr (std::is_same_v<From, __half> && !std::is_same_v<To, __half>)
        return w2w::detail::widened(value);
    else if constexpr (std::is_same_v<To, __half> && !std::is_same_v<From, __half>)
        return __float2half(value);
    else
        return value;
}

template <int m, int n, int k, typename Kind, typename D, typename A, typename B, typename C>
W2W_DEVICE_INLINE void multiply(D& d, const A& a, const B& b, const C& c, bool saturates) {
    using Tiling = tiling<m, n>;
    using Tile = w2w::mma::tile<Tiling::tile_rows, k, Kind, Kind>;
    typename Tile::Word rows[Tiling::row_tiles * Tile::a_words], columns[Tiling::column_tiles * Tile::b_words];
    __builtin_memcpy(rows, Tiling::is_transposed ? static_cast<const void*>(b.x) : a.x, sizeof rows);
    __builtin_memcpy(columns, Tiling::is_transposed ? static_cast<const void*>(a.x) : b.x, sizeof columns);
    typename Tile::Sum sums[m * n / 32];
    for (int at = 0; at < m * n / 32; ++at) sums[at] = converted<typename Tile::Sum>(c.x[at]);
    Tile::template add_products<Tiling::row_tiles, Tiling::column_tiles>(sums, rows, columns, saturates);
    for (int at = 0; at < m * n / 32; ++at) d.x[at] = converted<typename D::element_type>(sums[at]);
}

}  // namespace detail

W2W_DEVICE_INLINE float __float_to_tf32(float value) {
    return w2w::detail::from_bits<float>(w2w::detail::round_to_tf32(value));
}

template <typename Type, int count, int stored_count, typename Value>
W2W_DEVICE_INLINE void fill_fragment(detail::storage<Type, count, stored_count>& target, const Value& value) {
    for (auto& each : target.x) {
        if constexpr (count > stored_count) {
            constexpr unsigned mask = (1u << 32 * stored_count / count) - 1;
            each = (value & mask) * (0xffffffff / mask);
        } else {
            each = detail::converted<typename detail::element<Type>::stored>(value);
        }
    }
}

template <typename Use, int m, int n, int k, typename Type, typename Layout>
W2W_DEVICE_INLINE void load_matrix_sync(fragment<Use, m, n, k, Type, Layout>& target, const void* source,
                                        unsigned stride) {
    using Operand = detail::operand<Use, m, n, k, Type>;
    using Word = typename Operand::Word;
    typedef w2w::detail::bits_of<typename detail::element<Type>::stored> __attribute__((may_alias)) Element;
    typedef Word __attribute__((may_alias)) Run;
    Word words[sizeof target.x / (sizeof(Word))];
    w2w::syncwarp();
    for (int at = 0; at < Operand::words; ++at) {
        const unsigned line = Operand::line(at), first = Operand::first_k(at);
        if constexpr (std::is_same_v<Use, matrix_a> == std::is_same_v<Layout, row_major>) {
            words[at] =
                static_cast<const Run*>(source)[line * (stride / Operand::per_word) + first / Operand::per_word];
        } else {
            words[at] = 0;
            for (int each = 0; each < Operand::per_word; ++each)
                words[at] |= Word{static_cast<const Element*>(source)[(first + each) * stride + line]}
                             << each * Operand::Kind::width;
        }
    }
    for (unsigned at = Operand::words; at < sizeof words / sizeof(Word); ++at) words[at] = words[at - Operand::words];
    __builtin_memcpy(static_cast<void*>(target.x), words, sizeof words);
    w2w::syncwarp();
}

template <int m, int n, int k, typename Type>
W2W_DEVICE_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, Type>& target, const Type* source,
                                        unsigned stride, layout_t layout) {
    w2w::syncwarp();
    for (int at = 0; at < target.num_elements; ++at) target.x[at] = source[detail::offset_of<m, n>(at, stride, layout)];
    w2w::syncwarp();
}

template <int m, int n, int k, typename Type>
W2W_DEVICE_INLINE void store_matrix_sync(Type* target, const fragment<accumulator, m, n, k, Type>& source,
                                         unsigned stride, layout_t layout) {
    w2w::syncwarp();
    for (int at = 0; at < source.num_elements; ++at) target[detail::offset_of<m, n>(at, stride, layout)] = source.x[at];
    w2w::syncwarp();
}

template <int m, int n, int k, typename D, typename Type, typename ALayout, typename BLayout, typename C>
W2W_DEVICE_INLINE void mma_sync(fragment<accumulator, m, n, k, D>& d,
                                const fragment<matrix_a, m, n, k, Type, ALayout>& a,
                                const fragment<matrix_b, m, n, k, Type, BLayout>& b,
                                const fragment<accumulator, m, n, k, C>& c, bool saturates = false) {
    detail::multiply<m, n, k, typename detail::element<Type>::kind>(d, a, b, c, saturates);
}

template <typename Sums, typename A, typename B>
W2W_DEVICE_INLINE void bmma_sync(Sums& d, const A& a, const B& b, const Sums& c,
                                 experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                                 experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
    if (operation == experimental::bmmaBitOpXOR)
        detail::multiply<8, 8, 128, w2w::mma::b1_xor>(d, a, b, c, false);
    else
        detail::multiply<8, 8, 128, w2w::mma::b1_and>(d, a, b, c, false);
}

}  // namespace wmma
}  // namespace nvcuda

}  // extern "C++"
#endif
