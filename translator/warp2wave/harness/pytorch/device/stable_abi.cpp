// The device's part of torch's stable C interface, which `torch::stable` is built on.
#include <ATen/hip/HIPContextLight.h>
#include <c10/hip/HIPCachingAllocator.h>
#include <c10/hip/HIPGuard.h>

#include "device.h"

namespace emulated_torch {
namespace {

// No exception may cross the interface.
int32_t status_of(const std::function<void()>& call) {
    try {
        call();
        return 0;
    } catch (const c10::Error& error) {
        std::fprintf(stderr, "%s\n", error.what_without_backtrace());
        return 1;
    }
}

using c10::cuda::CUDAGuard;
using c10::cuda::CUDAStreamGuard;
using c10::cuda::getStreamFromExternal;

}  // namespace

#define STABLE_CALL extern "C" [[gnu::visibility("default")]] int32_t

STABLE_CALL aoti_torch_create_cuda_guard(int32_t device, CUDAGuard** guard) {
    return status_of([&] { *guard = new CUDAGuard(device); });
}

STABLE_CALL aoti_torch_cuda_guard_set_index(CUDAGuard* guard, int32_t device) {
    return status_of([&] { guard->set_index(device); });
}

STABLE_CALL aoti_torch_delete_cuda_guard(CUDAGuard* guard) {
    return status_of([&] { delete guard; });
}

STABLE_CALL aoti_torch_create_cuda_stream_guard(hipStream_t stream, int32_t device, CUDAStreamGuard** guard) {
    return status_of([&] { *guard = new CUDAStreamGuard(getStreamFromExternal(stream, device)); });
}

STABLE_CALL aoti_torch_delete_cuda_stream_guard(CUDAStreamGuard* guard) {
    return status_of([&] { delete guard; });
}

STABLE_CALL aoti_torch_get_current_cuda_stream(int32_t device, hipStream_t* stream) {
    return status_of([&] { *stream = c10::cuda::getCurrentCUDAStream(device); });
}

STABLE_CALL torch_set_current_cuda_stream(hipStream_t stream, int32_t device) {
    return status_of([&] { c10::cuda::setCurrentCUDAStream(getStreamFromExternal(stream, device)); });
}

STABLE_CALL torch_get_cuda_stream_from_pool(bool is_urgent, int32_t device, hipStream_t* stream) {
    return status_of([&] { *stream = c10::cuda::getStreamFromPool(is_urgent, device); });
}

STABLE_CALL torch_cuda_stream_synchronize(hipStream_t stream, int32_t device) {
    return status_of([&] { getStreamFromExternal(stream, device).synchronize(); });
}

STABLE_CALL aoti_torch_cuda_caching_allocator_raw_alloc(uint64_t bytes, void** pointer) {
    return status_of([&] { *pointer = c10::cuda::CUDACachingAllocator::raw_alloc(bytes); });
}

STABLE_CALL aoti_torch_cuda_caching_allocator_raw_delete(void* pointer) {
    return status_of([&] { c10::cuda::CUDACachingAllocator::raw_delete(pointer); });
}

STABLE_CALL torch_get_current_cuda_blas_handle(hipblasHandle_t* handle) {
    return status_of([&] { *handle = at::cuda::getCurrentCUDABlasHandle(); });
}

STABLE_CALL torch_get_current_cuda_blas_handle_v2(bool, hipblasHandle_t* handle) {
    return torch_get_current_cuda_blas_handle(handle);
}

STABLE_CALL torch_c10_cuda_check_msg(int32_t error, const char*, const char*, uint32_t, bool, char** message) {
    *message = nullptr;
    try {
        C10_CUDA_CHECK(hipError_t(error));
    } catch (const c10::Error& thrown) {
        *message = strdup(thrown.what_without_backtrace());
    }
    return 0;
}

extern "C" [[gnu::visibility("default")]] void torch_c10_cuda_free_error_msg(char* message) { std::free(message); }

}  // namespace emulated_torch
