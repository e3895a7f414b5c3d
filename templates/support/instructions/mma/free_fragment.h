// Fragments for code that does not care which lane holds which element, as CUDA says that it must not.
//
// Of 16 x 16 x 16 products, a lane then has eight neighbours in one row of A or C, or in one column of B. It loads them
// at once, and one 32 x 32 MFMA serves both warps.
#pragma once

#include "../wmma.h"

#ifdef __HIPCC__
extern "C++" {

namespace nvcuda {
namespace wmma {

#ifdef W2W_HAS_MFMA

template <typename Use, int m, int n, int k, typename Type, typename Layout = void>
class free_fragment : public fragment<Use, m, n, k, Type, Layout> {};

template <typename Use, typename Type, typename Layout>
class free_fragment<Use, 16, 16, 16, Type, Layout> : public fragment<Use, 16, 16, 16, Type, Layout>::storage {};

template <typename Use, typename Type, typename Layout>
using lined_fragment = free_fragment<Use, 16, 16, 16, Type, Layout>;

namespace detail {

// In an interleaved kernel, this order gives each lane the sums of eight neighbouring columns.
constexpr unsigned line_of(unsigned lane) { return (lane & 8) | (lane & 1) << 2 | (lane & 16) >> 3 | (lane & 4) >> 2; }
constexpr unsigned half_of(unsigned lane) { return lane / 2 % 2; }
constexpr unsigned lane_with(unsigned line, unsigned half) {
    return (line & 8) | (line & 4) >> 2 | (line & 2) << 3 | (line & 1) << 2 | half << 1;
}

template <typename Element>
struct eight {
    using Bits = w2w::detail::bits_of<Element>;
    typedef Bits __attribute__((may_alias)) One;
    typedef Bits __attribute__((ext_vector_type(8), may_alias, aligned(sizeof(Bits) == 1 ? 8 : 16))) All;

    static W2W_DEVICE_INLINE unsigned offset(unsigned at, unsigned stride, bool is_along_lines) {
        const unsigned line = line_of(w2w::lane_id()), place = 8 * half_of(w2w::lane_id()) + at;
        return is_along_lines ? line * stride + place : place * stride + line;
    }

    template <size_t count>
    static W2W_DEVICE_INLINE void load(Element (&own)[count], const void* source, unsigned stride,
                                       bool is_along_lines) {
        const One* elements = static_cast<const One*>(source);
        All all;
        w2w::syncwarp();
        if (is_along_lines)
            all = *reinterpret_cast<const All*>(elements + offset(0, stride, true));
        else
            for (int at = 0; at < 8; ++at) all[at] = elements[offset(at, stride, false)];
        w2w::syncwarp();
        for (size_t at = 0; at < count; at += 8) __builtin_memcpy(static_cast<void*>(own + at), &all, sizeof all);
    }

    static W2W_DEVICE_INLINE void store(void* target, const Element* own, unsigned stride, bool is_along_lines) {
        One* elements = static_cast<One*>(target);
        All all;
        __builtin_memcpy(&all, own, sizeof all);
        w2w::syncwarp();
        if (is_along_lines)
            *reinterpret_cast<All*>(elements + offset(0, stride, true)) = all;
        else
            for (int at = 0; at < 8; ++at) elements[offset(at, stride, false)] = all[at];
        w2w::syncwarp();
    }
};

template <typename Kind>
struct lined_product {
    using Sum = w2w::mma::sum_of<Kind>;
    using Sums = w2w::mma::vector_of<Sum, 8>;
    static constexpr int words = Kind::width / 4;
    using Words = w2w::mma::vector_of<uint32_t, words>;

    static W2W_DEVICE_INLINE void by_mfma(w2w::mma::vector_of<Sum, 16>& wide, Words a, Words b) {
        using namespace w2w::mma;
        using Terms = signed_terms<Kind>;
#pragma unroll
        for (int step = 0; step < words / 2 * Terms::count * Terms::count; ++step) {
            const int first = step % (words / 2) * 2, term = step / (words / 2);
            const auto pair = [&](Words of, int which) {
                return vector_of<uint32_t, 2>{Terms::term(of[first], which), Terms::term(of[first + 1], which)};
            };
            wide = square_mfma<Kind>(pair(b, term % 2), pair(a, term / 2), wide);
        }
    }

    static __device__ __attribute__((noinline, cold)) Sums by_shuffles(Sums sums, Words a, Words b) {
        const unsigned lane = w2w::lane_id();
#pragma nounroll
        for (unsigned half = 0; half < 2; ++half) {
            const Words row = w2w::detail::read_lane(a, lane_with(line_of(lane), half));
#pragma unroll
            for (int at = 0; at < 8; ++at) {
                const Words column = w2w::detail::read_lane(b, lane_with(8 * half_of(lane) + at, half));
                for (int word = 0; word < words; ++word)
                    sums[at] = w2w::mma::dot<Kind, Kind>(row[word], column[word], sums[at]);
            }
        }
        return sums;
    }

    static W2W_DEVICE_INLINE Sums added(Sums sums, Words a, Words b) {
        if (!w2w::detail::runs_with<w2w::detail::interleaved_kernel>()) return by_shuffles(sums, a, b);
        Sum own[8];
        __builtin_memcpy(own, &sums, sizeof own);
        const auto apart = [&]() W2W_INLINED {
            sums = by_shuffles(w2w::mma::gathered<8>(own), a, b);
            __builtin_memcpy(own, &sums, sizeof own);
        };
        w2w::mma::add_interleaved<8, 8>(own, [&](auto* wide) W2W_INLINED { by_mfma(*wide, a, b); }, apart);
        return w2w::mma::gathered<8>(own);
    }
};

}  // namespace detail

template <typename Use, typename Type, typename Layout>
W2W_DEVICE_INLINE void load_matrix_sync(lined_fragment<Use, Type, Layout>& target, const void* source,
                                        unsigned stride) {
    constexpr bool is_along_lines = std::is_same_v<Use, matrix_a> == std::is_same_v<Layout, row_major>;
    detail::eight<Type>::load(target.x, source, stride, is_along_lines);
}

template <typename Type>
W2W_DEVICE_INLINE void load_matrix_sync(lined_fragment<accumulator, Type, void>& target, const Type* source,
                                        unsigned stride, layout_t layout) {
    detail::eight<Type>::load(target.x, source, stride, layout == mem_row_major);
}

template <typename Type>
W2W_DEVICE_INLINE void store_matrix_sync(Type* target, const lined_fragment<accumulator, Type, void>& source,
                                         unsigned stride, layout_t layout) {
    detail::eight<Type>::store(target, source.x, stride, layout == mem_row_major);
}

template <typename D, typename Type, typename ALayout, typename BLayout, typename C>
W2W_DEVICE_INLINE void mma_sync(lined_fragment<accumulator, D, void>& d,
                                const lined_fragment<matrix_a, Type, ALayout>& a,
                                const lined_fragment<matrix_b, Type, BLayout>& b,
                                const lined_fragment<accumulator, C, void>& c, bool saturates = false) {
    using Product = detail::lined_product<typename detail::element<Type>::kind>;
    using Sum = typename Product::Sum;
    const bool is_limited = std::is_integral_v<Sum> && saturates;
    typename Product::Words rows, columns;
    __builtin_memcpy(&rows, a.x, sizeof rows);
    __builtin_memcpy(&columns, b.x, sizeof columns);
    typename Product::Sums given, totals;
    for (int at = 0; at < 8; ++at) given[at] = detail::converted<Sum>(c.x[at]);
    totals = Product::added(is_limited ? 0 : given, rows, columns);
    for (int at = 0; at < 8; ++at)
        d.x[at] = detail::converted<D>(is_limited ? w2w::mma::limited_sum<Sum>(given[at], totals[at]) : totals[at]);
}

#else

template <typename Use, int m, int n, int k, typename Type, typename Layout = void>
using free_fragment = fragment<Use, m, n, k, Type, Layout>;

#endif

}  // namespace wmma
}  // namespace nvcuda

}  // extern "C++"
#endif
