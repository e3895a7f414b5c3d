// Torch's streams are the emulator's. A stream's id is its handle, so the default stream is the null one.
#include <c10/hip/HIPFunctions.h>
#include <c10/hip/impl/HIPGuardImpl.h>

#include "device.h"

namespace emulated_torch {
namespace {

constexpr size_t streams_per_priority = 32;  // torch hands the same ones out in turn

thread_local hipStream_t current_stream;

c10::cuda::CUDAStream as_torchs(hipStream_t stream, c10::DeviceIndex device) {
    c10::cuda::set_device(device);
    return c10::cuda::CUDAStream(c10::Stream(c10::Stream::UNSAFE, gpu, reinterpret_cast<c10::StreamId>(stream)));
}

hipStream_t pooled_stream(bool is_urgent) {
    struct Pool {
        std::array<hipStream_t, streams_per_priority> streams{};
        size_t handed_out = 0;
    };
    static std::mutex mutex;
    static Pool pools[2];
    std::scoped_lock lock(mutex);
    hipStream_t& stream = pools[is_urgent].streams[pools[is_urgent].handed_out++ % streams_per_priority];
    if (!stream) C10_CUDA_CHECK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, is_urgent ? -1 : 0));
    return stream;
}

}  // namespace

unsigned long long capture_of(hipStream_t stream) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    unsigned long long capture = 0;
    if (stream) C10_CUDA_CHECK(hipStreamGetCaptureInfo(stream, &status, &capture));
    return status == hipStreamCaptureStatusNone ? 0 : capture;
}

void put_after(hipStream_t waiter, hipStream_t source) {
    hipEvent_t done;
    C10_CUDA_CHECK(hipEventCreateWithFlags(&done, hipEventDisableTiming));
    C10_CUDA_CHECK(hipEventRecord(done, source));
    C10_CUDA_CHECK(hipStreamWaitEvent(waiter, done));
    C10_CUDA_CHECK(hipEventDestroy(done));
}

FOR_PYTHON hipStream_t w2w_torch_current_stream() { return current_stream; }
FOR_PYTHON void w2w_torch_set_stream(hipStream_t stream) { current_stream = stream; }
FOR_PYTHON unsigned long long w2w_torch_current_capture() { return capture_of(current_stream); }

}  // namespace emulated_torch

namespace c10::cuda {

using emulated_torch::as_torchs;

CUDAStream getDefaultCUDAStream(DeviceIndex device) { return as_torchs(nullptr, device); }
CUDAStream getCurrentCUDAStream(DeviceIndex device) { return as_torchs(emulated_torch::current_stream, device); }
CUDAStream getStreamFromExternal(hipStream_t stream, DeviceIndex device) { return as_torchs(stream, device); }
CUDAStream getStreamFromPool(int priority, DeviceIndex device) { return getStreamFromPool(priority < 0, device); }
void setCurrentCUDAStream(CUDAStream stream) { emulated_torch::current_stream = stream; }

CUDAStream getStreamFromPool(bool is_urgent, DeviceIndex device) {
    return as_torchs(emulated_torch::pooled_stream(is_urgent), device);
}

hipStream_t CUDAStream::stream() const { return reinterpret_cast<hipStream_t>(id()); }

bool CUDAStream::query() const {
    hipError_t status = hipStreamQuery(stream());
    if (status == hipErrorNotReady) {
        (void)hipGetLastError();
        return false;
    }
    C10_CUDA_CHECK(status);
    return true;
}

void CUDAStream::synchronize() const { stream_synchronize(stream()); }

#if TORCH_VERSION_MINOR >= 16
void stream_wait_stream(CUDAStream waiter, CUDAStream source) { emulated_torch::put_after(waiter, source); }
uint64_t impl::CUDAGuardImpl::getStreamCaptureId(const Stream& of) const {
    return emulated_torch::capture_of(CUDAStream(of));
}
#endif

std::ostream& operator<<(std::ostream& out, const CUDAStream& stream) { return out << stream.unwrap(); }

}  // namespace c10::cuda
