// CUB's warp and block classes against closed forms, in blocks that do not fill their last wavefront.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/cub.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>
#include <cuda/functional>

#include "expect.h"

using namespace cub;
namespace prims = ::cub;

// A range of threads. Joining two is not commutative, and only neighbours in order give a whole range.
struct Range {
    int first, end;
    __device__ bool is(int a, int b) const { return first == a && end == b; }
};

struct Join {
    __device__ Range operator()(Range a, Range b) const { return {a.first, a.end == b.first ? b.end : -99}; }
};

__device__ int sum(int first, int end) { return (first + end - 1) * (end - first) / 2; }

template <int Width>
__device__ void collectives() {
    typedef WarpReduce<Range, Width> WarpReduce;
    using Scan = prims::WarpScan<Range, Width>;
    __shared__ typename WarpReduce::TempStorage reduce[96];
    __shared__ typename Scan::TempStorage scan[96];
    const int t = threadIdx.x, lane = t % 32 % Width, first = t - lane;
    if ((Width & (Width - 1)) != 0 && t % 32 >= Width) return;
    const Range own{t, t + 1};

    const Range all = WarpReduce(reduce[first]).Reduce(own, Join());
    const Range some = WarpReduce(reduce[first]).Reduce(own, Join(), 5);
    if (lane == 0) EXPECT(all.is(t, t + Width) && some.is(t, t + 5));
    const Range headed = WarpReduce(reduce[first]).HeadSegmentedReduce(own, lane % 3 == 0, Join());
    const Range tailed = WarpReduce(reduce[first]).TailSegmentedReduce(own, lane % 3 == 2, Join());
    if (lane % 3 == 0) EXPECT(headed.is(t, min(t + 3, first + Width)) && tailed.is(t, headed.end));

    Range inclusive, exclusive, total;
    Scan(scan[first]).InclusiveScan(own, inclusive, Join(), total);
    EXPECT(inclusive.is(first, t + 1) && total.is(first, first + Width));
    Scan(scan[first]).ExclusiveScan(own, exclusive, Range{-5, first}, Join(), total);
    EXPECT(exclusive.is(-5, t) && total.is(first, first + Width));
    Scan(scan[first]).Scan(own, inclusive, exclusive, Range{-5, first}, Join());
    EXPECT(inclusive.is(-5, t + 1) && exclusive.is(-5, t));
    EXPECT(Scan(scan[first]).Broadcast(own, 3).first == first + 3);
}

template <int Width>
__device__ void movement(int* memory) {
    using Load = WarpLoad<int, 8, WARP_LOAD_TRANSPOSE, Width>;
    using Store = WarpStore<int, 8, WARP_STORE_TRANSPOSE, Width>;
    using Exchange = WarpExchange<int, 8, Width>;
    using Sort = WarpMergeSort<int, 8, Width>;
    __shared__ union {
        typename Load::TempStorage load;
        typename Store::TempStorage store;
        typename Exchange::TempStorage exchange;
        typename Sort::TempStorage sort;
    } storage[96 / Width];
    const int lane = threadIdx.x % Width, warp = threadIdx.x / Width;
    int items[8], *tile = memory + warp * Width * 8;
    for (int i = 0; i < 8; ++i) items[i] = lane * 8 + i;
    Store(storage[warp].store).Store(tile, items);
    __syncwarp();
    EXPECT(tile[lane + 3] == lane + 3);
    Load(storage[warp].load).Load(tile, items, 21, -1);
    for (int i = 0; i < 8; ++i) EXPECT(items[i] == (lane * 8 + i < 21 ? lane * 8 + i : -1));
    __syncwarp();
    for (int i = 0; i < 8; ++i) items[i] = lane * 8 + i;
    Exchange(storage[warp].exchange).BlockedToStriped(items, items);
    for (int i = 0; i < 8; ++i) EXPECT(items[i] == i * Width + lane);
    __syncwarp();
    Sort(storage[warp].sort).Sort(items, cuda::std::greater<int>());
    for (int i = 0; i < 8; ++i) EXPECT(items[i] == 8 * Width - 1 - lane * 8 - i);
    __syncthreads();
}

__global__ void warps(int* memory) {
    const int t = threadIdx.x, lane = t % 32;
    __shared__ WarpReduce<int>::TempStorage reduce[3];
    __shared__ WarpScan<int>::TempStorage scan[3];
    if (t / 32 == 1) {
        int before;
        WarpScan<int>(scan[1]).ExclusiveSum(t, before);
        EXPECT(before == sum(32, t));
        collectives<8>();
    } else {
        const int total = WarpReduce<int>(reduce[t / 32]).Sum(t);
        if (lane == 0) EXPECT(total == sum(t, t + 32));
        collectives<32>();
    }
    collectives<7>();
    __syncwarp();
    EXPECT(ShuffleUp<32>(t, 2, 4, ~0u) == (lane >= 6 ? t - 2 : t));
    EXPECT(ShuffleDown<8>(t + 0.5, 1, 5, ~0u) == (t % 8 < 5 ? t + 1.5 : t + 0.5));
    EXPECT(ShuffleIndex<16>(Range{t, 0}, 3, ~0u).first == t / 16 * 16 + 3);
    EXPECT(MatchAny<2>(t) == 0x11111111u << t % 4 && WarpMask<8>(2) == 0xff0000);
#if CUB_VERSION < 300000
    EXPECT(LaneId() == lane && WarpId() == t / 32 && CUB_PTX_WARP_THREADS == 32 && CUB_WARP_THREADS(0) == 32);
    EXPECT(LaneMaskLt() == (1u << lane) - 1 && LaneMaskGe() == ~0u << lane && LaneMaskGt() == ~1u << lane);
    EXPECT(WARP_BALLOT(t >= 48, ~0u) == (t < 32 ? 0 : t < 64 ? -65536 : ~0) && cub::Min()(t, 5) == min(t, 5));
#endif
    movement<32>(memory);
    movement<8>(memory);
}

struct RunningTotal {
    int total;
    __device__ int operator()(int tile) { return (total += tile) - tile; }
};

template <int Threads>
__device__ void block_collectives() {
    const int t = threadIdx.x;
    const Range all = BlockReduce<Range, Threads>().Reduce(Range{t, t + 1}, Join());
    const int some = BlockReduce<int, Threads>().Sum(t, Threads - 7);
    if (t == 0) EXPECT(all.is(0, Threads) && some == sum(0, Threads - 7));

    Range pair[2] = {{2 * t, 2 * t + 1}, {2 * t + 1, 2 * t + 2}}, scanned[2], total;
    BlockScan<Range, Threads>().InclusiveScan(pair, scanned, Join(), total);
    EXPECT(scanned[0].is(0, 2 * t + 1) && scanned[1].is(0, 2 * t + 2) && total.is(0, 2 * Threads));
    __syncthreads();
    BlockScan<Range, Threads>().ExclusiveScan(pair, pair, Range{-5, 0}, Join());
    EXPECT(pair[0].is(-5, 2 * t) && pair[1].is(-5, 2 * t + 1));
    RunningTotal running{0};
    for (int item = t; item < 2 * Threads; item += Threads) {
        int before;
        BlockScan<int, Threads, BLOCK_SCAN_WARP_SCANS>().ExclusiveSum(item, before, running);
        EXPECT(before == sum(0, item));
        __syncthreads();
    }
    int ones[2] = {1, 1};
    BlockScan<int, Threads>().template InclusiveSum<2>(ones, ones);
    EXPECT(ones[1] == 2 * t + 2);
    __syncthreads();
    int largest;
    BlockScan<int, Threads>().InclusiveScan(t % 20, largest, cuda::maximum<>{});
    EXPECT(largest == min(t, 19));
}

template <int Threads>
__global__ void blocks(int* memory) {
    block_collectives<Threads>();
    using Load = BlockLoad<int, Threads, 4, BLOCK_LOAD_WARP_TRANSPOSE>;
    __shared__ typename Load::TempStorage load;
    __shared__ typename BlockStore<int, Threads, 4, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>::TempStorage store;
    const int t = threadIdx.x, striped = t / 32 * 128 + t % 32;
    int items[4] = {4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3}, heads[4];
    BlockStore<int, Threads, 4, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED>(store).Store(memory, items);
    __syncthreads();
    LoadDirectWarpStriped(t, memory, items);
    EXPECT(items[0] == striped && items[3] == striped + 96);
    BlockExchange<int, Threads, 4>().WarpStripedToBlocked(items, items);
    EXPECT(items[0] == 4 * t && items[3] == 4 * t + 3);
    BlockExchange<int, Threads, 4, true>().BlockedToStriped(items, items);
    EXPECT(items[0] == t && items[3] == 3 * Threads + t);
    BlockRadixSort<int, Threads, 4>().SortDescending(items);
    EXPECT(items[1] == 4 * Threads - 2 - 4 * t);
    BlockMergeSort<int, Threads == 96 ? 32 : Threads, 4> sorter;
    if (Threads != 96) sorter.Sort(items, cuda::std::less<>());
    if (Threads != 96) EXPECT(items[1] == 4 * t + 1);
    Load(load).Load(memory, items, 50, 0);
    EXPECT(items[1] == (t <= 12 ? 4 * t + 1 : 0));
    BlockDiscontinuity<int, Threads>().FlagHeads(heads, items, cuda::std::not_equal_to<>());
    EXPECT(heads[0] == (t <= 12));
    __shared__ unsigned bins[64];
    BlockHistogram<int, Threads, 4, 64>().Histogram(items, bins);
    __syncthreads();
    EXPECT(bins[0] == 4 * Threads - 49 && bins[1 + t % 49] == 1 && bins[50] == 0);
}

__global__ void ragged_block() { block_collectives<40>(); }

// Layouts, traits and constants. nvcc accepts the same assertions of CUB itself.
template <int Threads>
using Layout = cub::BlockRakingLayout<int, Threads>;

static_assert(Layout<128>::RAKING_THREADS == 32 && Layout<128>::SEGMENT_LENGTH == 4);
static_assert(Layout<128>::GRID_ELEMENTS == 160 && Layout<128>::CONFLICT_DEGREE == 4 && Layout<128>::UNGUARDED);
static_assert(Layout<70>::RAKING_THREADS == 24 && Layout<70>::GRID_ELEMENTS == 72 && !Layout<70>::UNGUARDED);
static_assert(Layout<20>::MAX_RAKING_THREADS == 20 && Layout<20>::CONFLICT_DEGREE == 0 && !Layout<70>::HAS_CONFLICTS);
static_assert(sizeof(Layout<33>::TempStorage) == 144 && alignof(Layout<33>::TempStorage) == 16);

struct Wide {
    char bytes[200];
};

struct Policy {
    static constexpr int BLOCK_THREADS = 64, ITEMS_PER_THREAD = 2;
    static constexpr auto LOAD_ALGORITHM = cub::BLOCK_LOAD_DIRECT;
};

static_assert(cub::Nominal4BItemsToItems<double>(9) == 4 && cub::Nominal4BItemsToItems<char>(9) == 9);
static_assert(cub::Nominal8BItemsToItems<Wide>(30) == 2 && cub::Nominal4BItemsToItemsCombined(9, 12) == 6);
static_assert(cub::SCAN_TILE_INCLUSIVE == 101 && cub::RADIX_RANK_MATCH == 2 && int(cub::SortOrder::Descending) == 1);
static_assert(CUB_PTX_SUBSCRIPTION_FACTOR == 5 && !cub::BinaryOpHasIdxParam<int, int (*)(int, int)>::value);
static_assert(std::is_same_v<cub::BlockLoadType<Policy, float*>::type, cub::BlockLoad<float, 64, 2>>);

#if CUB_VERSION >= 300000
namespace scaling = cub::detail;
#else
namespace scaling = cub;
#endif
static_assert(scaling::RegBoundScaling<512, 8, Wide>::BLOCK_THREADS == 256);
static_assert(scaling::RegBoundScaling<512, 8, char>::ITEMS_PER_THREAD == 8);
static_assert(scaling::MemBoundScaling<512, 8, char>::ITEMS_PER_THREAD == 16);

template <int Threads>
__global__ void rake() {
    using Grid = Layout<Threads>;
    __shared__ typename Grid::TempStorage grid;
    const int t = threadIdx.x;
    *Grid::PlacementPtr(grid, t) = t;
    __syncthreads();
    if (t >= 32) return;
    int sum = 0;
    for (int i = 0; i < Grid::SEGMENT_LENGTH && t * Grid::SEGMENT_LENGTH + i < Threads; ++i) {
        sum += Grid::RakingPtr(grid, t)[i];
    }
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    EXPECT(sum == Threads * (Threads - 1) / 2);
}

int main() {
    int* memory;
    CubDebugExit(cudaMalloc(&memory, 96 * 8 * sizeof(int)));
    warps<<<1, 96>>>(memory);
    blocks<32><<<1, 32>>>(memory);
    blocks<96><<<1, 96>>>(memory);
    ragged_block<<<1, 40>>>();
    rake<128><<<1, 128>>>();
    rake<70><<<1, 70>>>();
    return finish();
}
