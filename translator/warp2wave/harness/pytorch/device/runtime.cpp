// The one device, its errors, and the handles of ROCm's libraries.
#include <ATen/hip/Exceptions.h>
#include <ATen/hip/HIPContextLight.h>
#include <c10/hip/HIPFunctions.h>
#include <c10/hip/impl/HIPGuardImpl.h>

#include "device.h"

namespace emulated_torch {
namespace {

std::mutex errors_mutex;
std::string late_errors;
thread_local std::string pythons_error;

std::string take_problems(bool includes_hazards) {
    std::scoped_lock lock(errors_mutex);
    return emulator::explain_problems(includes_hazards) + std::exchange(late_errors, {});
}

// A library's handle for each thread, as torch has.
template <class Handle, class Status>
Handle new_handle(Status (*create)(Handle*)) {
    c10::cuda::CUDAStreamCaptureModeGuard relaxed(hipStreamCaptureModeRelaxed);
    Handle handle{};
    TORCH_CHECK(create(&handle) == Status{}, "a library of ROCm's failed to start");
    return handle;
}

}  // namespace

void check_device() {
    if (std::string problems = take_problems(/*includes_hazards=*/false); !problems.empty())
        C10_THROW_ERROR(Error, problems);
}

void fail_later(const std::string& message) {
    std::scoped_lock lock(errors_mutex);
    late_errors += message;
}

void fail_to_python(const std::exception& error) {
    auto* torchs = dynamic_cast<const c10::Error*>(&error);
    pythons_error = torchs ? torchs->what_without_backtrace() : error.what();
}

FOR_PYTHON const char* w2w_torch_take_error() {
    thread_local std::string taken;
    return (taken = std::exchange(pythons_error, {})).c_str();
}

FOR_PYTHON const char* w2w_torch_take_problems() {
    thread_local std::string problems;
    return (problems = for_python([] { return take_problems(/*includes_hazards=*/true); })).c_str();
}

FOR_PYTHON const char* w2w_torch_describe_device() {
    const hipDeviceProp_t& device = *at::cuda::getCurrentDeviceProperties();
    static const std::string json = c10::str(
        R"({"name": ")", device.name, R"(", "gcnArchName": ")", device.gcnArchName, R"(", "major": )", device.major,
        R"(, "minor": )", device.minor, R"(, "total_memory": )", device.totalGlobalMem, R"(, "warp_size": )",
        device.warpSize, R"(, "multi_processor_count": )", device.multiProcessorCount,
        R"(, "max_threads_per_multi_processor": )", device.maxThreadsPerMultiProcessor,
        R"(, "max_threads_per_block": )", device.maxThreadsPerBlock, R"(, "regs_per_multiprocessor": )",
        device.regsPerMultiprocessor, R"(, "shared_memory_per_block": )", device.sharedMemPerBlock,
        R"(, "shared_memory_per_multiprocessor": )", device.sharedMemPerMultiprocessor, R"(, "L2_cache_size": )",
        device.l2CacheSize, R"(, "clock_rate": )", device.clockRate, R"(, "memory_clock_rate": )",
        device.memoryClockRate, R"(, "memory_bus_width": )", device.memoryBusWidth, R"(, "pci_bus_id": )",
        device.pciBusID, R"(, "pci_device_id": )", device.pciDeviceID, R"(, "pci_domain_id": )", device.pciDomainID,
        R"(, "is_integrated": )", device.integrated, R"(, "is_multi_gpu_board": )", device.isMultiGpuBoard, "}");
    return json.c_str();
}

FOR_PYTHON void* w2w_torch_blas_handle() {
    return for_python([] { return at::cuda::getCurrentCUDABlasHandle(); });
}

}  // namespace emulated_torch

namespace c10::cuda {

#if TORCH_VERSION_MINOR >= 14
CUDAErrorLogCapture::CUDAErrorLogCapture() noexcept {}
std::string CUDAErrorLogCapture::get_error_log_suffix() noexcept { return {}; }

void c10_cuda_check_implementation(int32_t error, const char* file, const char* function, uint32_t line, bool,
                                   CUDAErrorLogCapture*) {
#else
void c10_cuda_check_implementation(int32_t error, const char* file, const char* function, uint32_t line, bool) {
#endif
    // A fault is left for the next operator or wait, since destructors make checks too.
    if (error == hipSuccess) return;
    (void)hipGetLastError();
    throw AcceleratorError({function, file, line}, error, str("HIP error: ", hipGetErrorString(hipError_t(error))));
}

std::string get_cuda_error_help(hipError_t) noexcept { return {}; }
const char* get_cuda_check_suffix() noexcept { return ""; }

DeviceIndex device_count() noexcept { return 1; }
DeviceIndex device_count_ensure_non_zero() { return 1; }
DeviceIndex current_device() { return 0; }
bool hasPrimaryContext(DeviceIndex) { return true; }
std::optional<DeviceIndex> getDeviceIndexWithPrimaryContext() { return 0; }
void warn_or_error_on_sync() {}
void SetTargetDevice() {}

hipError_t GetDeviceCount(int* count) { return hipGetDeviceCount(count); }
hipError_t SetDevice(DeviceIndex device, bool) { return device > 0 ? hipErrorInvalidDevice : hipSuccess; }
hipError_t MaybeSetDevice(DeviceIndex device) { return SetDevice(device); }
void set_device(DeviceIndex device, bool) { C10_CUDA_CHECK(SetDevice(device)); }
DeviceIndex MaybeExchangeDevice(DeviceIndex device) { return ExchangeDevice(device); }

hipError_t GetDevice(DeviceIndex* device) {
    *device = 0;
    return hipSuccess;
}

DeviceIndex ExchangeDevice(DeviceIndex device) {
    set_device(device);
    return 0;
}

void device_synchronize() {
    C10_CUDA_CHECK(hipDeviceSynchronize());
    emulated_torch::check_device();
}

}  // namespace c10::cuda

namespace at::cuda {

hipDeviceProp_t* getDeviceProperties(DeviceIndex device) {
    c10::cuda::set_device(device);
    static hipDeviceProp_t properties = [] {
        hipDeviceProp_t found;
        C10_CUDA_CHECK(hipGetDeviceProperties(&found, 0));
        return found;
    }();
    return &properties;
}

hipDeviceProp_t* getCurrentDeviceProperties() { return getDeviceProperties(0); }
int warp_size() { return getCurrentDeviceProperties()->warpSize; }
bool canDeviceAccessPeer(DeviceIndex, DeviceIndex) { return false; }
c10::Allocator* getCUDADeviceAllocator() { return emulated_torch::device_allocator(); }

#if TORCH_VERSION_MINOR >= 12
hipblasHandle_t getCurrentCUDABlasHandle(bool) {
#else
hipblasHandle_t getCurrentCUDABlasHandle() {
#endif
    thread_local hipblasHandle_t handle = emulated_torch::new_handle(hipblasCreate);
    TORCH_CUDABLAS_CHECK(hipblasSetStream(handle, c10::cuda::getCurrentCUDAStream()));
    return handle;
}

hipblasLtHandle_t getCurrentCUDABlasLtHandle() {
    thread_local hipblasLtHandle_t handle = emulated_torch::new_handle(hipblasLtCreate);
    return handle;
}

size_t getCUDABlasLtWorkspaceSize() { return 1 << 20; }

void* getCUDABlasLtWorkspace() {
    thread_local std::map<hipStream_t, void*> workspaces;
    void*& workspace = workspaces[c10::cuda::getCurrentCUDAStream()];
    if (!workspace) workspace = getCUDADeviceAllocator()->raw_allocate(getCUDABlasLtWorkspaceSize());
    return workspace;
}

hipsparseHandle_t getCurrentCUDASparseHandle() { emulated_torch::lacks("hipSPARSE"); }
hipsolverDnHandle_t getCurrentCUDASolverDnHandle() { emulated_torch::lacks("hipSOLVER"); }

const char* blas::_cublasGetErrorEnum(hipblasStatus_t status) { return hipblasStatusToString(status); }

}  // namespace at::cuda
