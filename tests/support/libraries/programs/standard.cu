// cuda::std and libcu++'s extensions, with the same checks on the host and on the device.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/__algorithm_>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/chrono>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/cstdint>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/utility>

#include "expect.h"

namespace cstd = cuda::std;

__host__ __device__ int total(cuda::std::span<const int> items) {
    int sum = 0;
    for (int item : items) sum += item;
    return sum;
}

__host__ __device__ void containers(int one) {
    cstd::array<int, 3> a{one, 2, 3}, b;
    b.fill(7);
    cstd::swap(a, b);
    const auto [x, y, z] = b;
    EXPECT(a[2] == 7 && x == 1 && y + z == 5 && b < a && a != b && cstd::get<1>(b) == 2);
    cstd::array<cstd::pair<int, float>, 2> pairs{{{one, 2.f}, {3, 4.f}}};
    pairs[0] = pairs[1];
    pairs[1] = {5, 6.f};
    EXPECT(pairs[0] == cstd::make_pair(3, 4.f) && pairs[0] < pairs[1] && cstd::get<1>(pairs[1]) == 6);
    int raw[] = {one, 2, 4, 8};
    cuda::std::span whole(raw);
    static_assert(decltype(whole)::extent == 4);
    EXPECT(total(b) == 6 && total(whole.subspan(1, 2)) == 6 && total({raw, 3}) == 7 && whole.last<1>()[0] == 8);

    cuda::std::tuple<int, float> tuple;
    tuple = cuda::std::make_tuple(one, 2.5f);
    int first;
    float second;
    cstd::tie(first, second) = tuple;
    cstd::tie(first, cstd::ignore) = pairs[1];
    auto [i, f, c] = cstd::tuple_cat(tuple, cstd::tuple('c'));
    EXPECT(first == 5 && second == 2.5f && i == 1 && f == 2.5f && c == 'c' && cstd::get<float>(tuple) == 2.5f);
    EXPECT(cstd::apply(cstd::multiplies<>(), tuple) == 2.5f && cstd::exchange(first, 0) == 5 && first == 0);

    cuda::std::optional<int> maybe;
    EXPECT(!maybe && maybe.value_or(4) == 4 && maybe == cstd::nullopt);
    maybe = one;
    EXPECT(maybe.value() == 1 && maybe == 1 && maybe == cstd::make_optional(1) && maybe.emplace(3) == 3);
    maybe = cstd::nullopt;
    EXPECT(!maybe.has_value());
}

__host__ __device__ void numbers(int one) {
    const ::cuda::std::uint8_t byte = 0x13 * one;
    EXPECT(cstd::countl_zero(byte) == 3 && cstd::countr_one(byte) == 2 && cstd::countr_zero(one - 1ull) == 64);
    EXPECT(cstd::rotr(byte, 1) == 0x89 && cstd::rotl(byte, -1) == 0x89 && cstd::rotl(5u, one - 1) == 5);
    EXPECT(cstd::bit_ceil(byte) == 32 && cstd::bit_floor(byte) == 16 && cstd::byteswap(0x102 * one) == 0x02010000);
    EXPECT(cstd::bit_cast<unsigned>(1.f * one) == 0x3f800000 && cstd::cmp_less(-one, 1u));
    EXPECT(cuda::ceil_div(0x7fffffff * one, 2) == 1 << 30 && cuda::round_up(9 * one, 4) == 12);
    EXPECT(cuda::maximum<>{}(one, 2.5) == 2.5 && cuda::minimum<int>{}(one, 2) == 1);
    EXPECT(cstd::clamp(9 * one, 0, 5) == 5 && cstd::min({3, one, 2}) == 1 && cstd::invoke(cstd::negate<>(), one) == -1);
    EXPECT(cstd::sqrt(4.f * one) == 2 && cstd::fmaxf(one, 2) == 2 && cstd::abs(-one) == 1 && !cstd::isnan(1. * one));

    using half_limits = cuda::std::numeric_limits<__half>;
    using bfloat_limits = cuda::std::numeric_limits<__nv_bfloat16>;
    EXPECT(float(half_limits::lowest()) == -65504 && float(half_limits::epsilon()) == 0x1p-10f);
    EXPECT(float(bfloat_limits::max()) == 0x1.fep127f && float(bfloat_limits::min()) == 0x1p-126f);
    EXPECT(cstd::isinf(float(half_limits::infinity())) && cstd::bit_cast<unsigned short>(__half(1.f * one)) == 0x3c00);
    static_assert(half_limits::digits == 11 && half_limits::min_exponent == -13 && half_limits::max_exponent10 == 4);
    static_assert(bfloat_limits::max_digits10 == 4 && bfloat_limits::min_exponent10 == -37);

    cuda::std::complex<float> z(3 * one, 4);
    z *= cstd::conj(z) / cuda::std::complex<float>(5, 0);
    EXPECT(cstd::abs(z - 5.f) < 1e-5f && cstd::abs(cstd::exp(cstd::complex<double>(0, one)).real() - 0.540302) < 1e-6);
    EXPECT(cstd::chrono::duration_cast<cuda::std::chrono::milliseconds>(cstd::chrono::seconds(one)).count() == 1000);
}

__host__ __device__ void unqualified(int one) {
    using namespace cuda::std;
    static_assert(is_same_v<remove_cvref_t<const int&>, int>);
    array<unsigned, 2> items{7u * one, numeric_limits<unsigned>::max()};
    EXPECT(popcount(get<0>(items)) == 3 && items[1] == ~0u);
}

__host__ __device__ void all_checks(int one) { containers(one), numbers(one), unqualified(one); }

__global__ void on_device(int one) { all_checks(one); }

int main() {
    all_checks(1);
    on_device<<<1, 1>>>(1);
    return finish();
}
