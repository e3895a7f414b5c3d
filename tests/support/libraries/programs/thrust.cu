// Thrust's policies, and Thrust and CUB with the function objects and tuples of libcu++.
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system/cuda/memory.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cuda/functional>
#include <cuda/std/functional>
#include <cuda/std/tuple>
#include <cuda/std/utility>
#include <cuda/stream_ref>
#include <vector>

#include "expect.h"

struct CountingAllocator {
    using value_type = char;
    int calls = 0;

    char* allocate(std::ptrdiff_t size) { return ++calls, thrust::cuda::malloc<char>(size).get(); }
    void deallocate(char* memory, size_t) { cudaFree(memory); }
};

struct SumAndDifference {
    __host__ __device__ cuda::std::tuple<int, int> operator()(cuda::std::tuple<int, int> pair) const {
        const auto [a, b] = pair;
        return cuda::std::make_tuple(a + b, cuda::std::get<0>(pair) - thrust::get<1>(pair));
    }
};

int main() {
    constexpr int n = 300;
    std::vector<int> counting(n);
    for (int i = 0; i < n; ++i) counting[i] = i;
    thrust::device_vector<int> a(counting), b(counting), result(1);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    const auto zipped = thrust::make_zip_iterator(cuda::std::make_tuple(a.begin(), b.begin()));
    const auto twice = cuda::proclaim_return_type<int>([] __device__(int x) { return 2 * x; });
    thrust::transform(thrust::cuda::par_nosync.on(stream), a.begin(), a.end(), a.begin(), twice);
    thrust::transform(thrust::cuda::par_nosync.on(stream), zipped, zipped + n, zipped, SumAndDifference());
    cuda::stream_ref(stream).wait();
    EXPECT(a[7] == 21 && b[7] == 7);

    CountingAllocator allocator;
    EXPECT(thrust::reduce(thrust::cuda::par(allocator).on(stream), a.begin(), a.end(), 0, cuda::maximum<>{}) == 897);
    EXPECT(allocator.calls > 0);
    EXPECT(thrust::count_if(thrust::device, b.begin(), b.end(), cuda::std::not_fn(cuda::std::identity{})) == 1);
    EXPECT(thrust::make_transform_iterator(counting.begin(), cuda::std::identity{})[9] == 9);
    const cuda::std::pair<int, int> pair = thrust::make_pair(1, 2);
    EXPECT(cuda::std::get<1>(pair) == 2 && cuda::std::get<float>(cuda::std::make_tuple(1, 3.f)) == 3);

    size_t bytes = 1 << 16;
    void* scratch = allocator.allocate(bytes);
    cub::DeviceReduce::Reduce(scratch, bytes, b.data().get(), result.data().get(), n, cuda::std::plus<>{}, 5);
    EXPECT(result[0] == 5 + n * (n - 1) / 2);
    return finish();
}
