// One operator for each part of torch's C++ that an extension may use.
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <curand_kernel.h>
#include <torch/library.h>

#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/PhiloxUtils.cuh>

__global__ void sum_rows(const float* in, float* out, int columns, int extra) {
    float sum = 0;
    for (int i = threadIdx.x; i < columns + extra; i += warpSize) {
        sum += in[blockIdx.x * columns + i];  // <- the read
    }
    for (int step = warpSize / 2; step; step /= 2) sum += __shfl_xor_sync(0xffffffff, sum, step);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

// `extra` columns are read past the end of each row. The sums pass through memory that no tensor holds.
at::Tensor row_sums(const at::Tensor& x, int64_t extra, bool ignores_stream) {
    const c10::cuda::CUDAGuard guard(x.device());
    cudaStream_t stream = ignores_stream ? nullptr : c10::cuda::getCurrentCUDAStream().stream();
    at::Tensor in = x.contiguous(), out = x.new_empty({x.size(0)});
    c10::DataPtr sums = c10::cuda::CUDACachingAllocator::get()->allocate(out.nbytes());
    sum_rows<<<x.size(0), 32, 0, stream>>>(in.data_ptr<float>(), static_cast<float*>(sums.get()), x.size(1), extra);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    C10_CUDA_CHECK(cudaMemcpyAsync(out.data_ptr(), sums.get(), out.nbytes(), cudaMemcpyDeviceToDevice, stream));
    return out;
}

__global__ void draw(float* out, at::PhiloxCudaState philox) {
    auto [seed, offset] = at::cuda::philox::unpack(philox);
    curandStatePhilox4_32_10_t state;
    curand_init(seed, threadIdx.x, offset, &state);
    out[threadIdx.x] = curand_uniform(&state);
}

void randomise(at::Tensor x, std::optional<at::Generator> given) {
    auto* generator =
        at::get_generator_or_default<at::CUDAGeneratorImpl>(given, at::cuda::detail::getDefaultCUDAGenerator());
    draw<<<1, x.numel(), 0, c10::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>(), generator->philox_cuda_state(1));
}

__global__ void count_last(c10::Half* x, int size) { gpuAtomicAdd(x + size - 1, c10::Half(1)); }

void count_threads(at::Tensor x, int64_t threads) { count_last<<<1, threads>>>(x.data_ptr<c10::Half>(), x.numel()); }

void add_scaled(at::Tensor y, const at::Tensor& x, double factor) {
    const float alpha = factor;
    auto status = cublasSaxpy(at::cuda::getCurrentCUDABlasHandle(), y.numel(), &alpha, x.data_ptr<float>(), 1,
                              y.data_ptr<float>(), 1);
    TORCH_CHECK(status == CUBLAS_STATUS_SUCCESS);
}

TORCH_LIBRARY(parts, library) {
    library.def("row_sums(Tensor x, int extra=0, bool ignores_stream=False) -> Tensor");
    library.def("randomise(Tensor(a!) x, Generator? generator=None) -> ()");
    library.def("count_threads(Tensor(a!) x, int threads) -> ()");
    library.def("add_scaled(Tensor(a!) y, Tensor x, float factor) -> ()");
}

TORCH_LIBRARY_IMPL(parts, CUDA, library) {
    library.impl("row_sums", row_sums);
    library.impl("randomise", randomise);
    library.impl("count_threads", count_threads);
    library.impl("add_scaled", add_scaled);
}
