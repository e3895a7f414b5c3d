// The constants and traits with which programs write tuning policies for CUB, and which hipCUB lacks.
#pragma once

#ifdef __cplusplus
extern "C++" {

#include <type_traits>

namespace w2w::cub {

enum BlockHistogramMemoryPreference { GMEM, SMEM, BLEND };
enum RadixSortStoreAlgorithm { RADIX_SORT_STORE_DIRECT, RADIX_SORT_STORE_ALIGNED };
enum ScanTileStatus { SCAN_TILE_OOB, SCAN_TILE_INVALID = 99, SCAN_TILE_PARTIAL, SCAN_TILE_INCLUSIVE };
enum WarpMatchAlgorithm { WARP_MATCH_ANY, WARP_MATCH_ATOMIC_OR };
enum RadixRankAlgorithm {
    RADIX_RANK_BASIC,
    RADIX_RANK_MEMOIZE,
    RADIX_RANK_MATCH,
    RADIX_RANK_MATCH_EARLY_COUNTS_ANY,
    RADIX_RANK_MATCH_EARLY_COUNTS_ATOMIC_OR,
};

enum class CopyAlg { Memcpy, Copy };
enum class ForceInclusive { Yes, No };
enum class MayAlias { Yes, No };
enum class MemoryOrder { relaxed, acquire_release };
enum class ReadOption { Left, Right };
enum class SelectImpl { Select, SelectPotentiallyInPlace, Partition };
enum class SortOrder { Ascending, Descending };

namespace policy_detail {

constexpr int from_one_to(int most, int count) { return count > most ? most : count < 1 ? 1 : count; }

// The threads, in whole warps, whose items fill the 48 KiB that CUB plans for.
template <int Threads, int Items, typename T>
struct Tile {
    static constexpr int ITEMS_PER_THREAD = Items;
    static constexpr int BLOCK_THREADS = from_one_to(Threads, (48 * 1024 / (int{sizeof(T)} * Items) + 31) / 32 * 32);
};

}  // namespace policy_detail

constexpr int Nominal4BItemsToItemsCombined(int items, int combined_bytes) {
    return policy_detail::from_one_to(items, items * 8 / combined_bytes);
}

template <typename T>
constexpr int Nominal4BItemsToItems(int items) {
    return policy_detail::from_one_to(items, items * 4 / int{sizeof(T)});
}

template <typename T>
constexpr int Nominal8BItemsToItems(int items) {
    return policy_detail::from_one_to(items, (items * 8 + int{sizeof(T)} - 1) / int{sizeof(T)});
}

template <int Threads, int Items, typename T>
struct RegBoundScaling : policy_detail::Tile<Threads, Nominal4BItemsToItems<T>(Items), T> {};

template <int Threads, int Items, typename T>
struct MemBoundScaling
    : policy_detail::Tile<Threads, policy_detail::from_one_to(2 * Items, Items * 4 / int{sizeof(T)}), T> {};

template <typename T, typename Op>
struct BinaryOpHasIdxParam : ::std::is_invocable<Op, T, T, int> {
    static constexpr bool HAS_PARAM = ::std::is_invocable_v<Op, T, T, int>;
};

}  // namespace w2w::cub

}  // extern "C++"
#endif
