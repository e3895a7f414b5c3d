// Becoming torch's `cuda` device, in the place of a CUDA build's own if there is one.
#include <ATen/core/CachingHostAllocator.h>
#include <ATen/hip/HIPGeneratorImpl.h>
#include <c10/hip/impl/HIPGuardImpl.h>

#include "fallback.h"

namespace emulated_torch {
namespace {

struct Hooks : at::CUDAHooksInterface {
    void init() const override {}
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return true; }
    bool hasCUDA() const override { return true; }
    bool hasROCM() const override { return true; }
    std::string showConfig() const override { return "  - an MI300X, emulated by warp2wave\n"; }

    bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
    int getNumGPUs() const override { return 1; }
    c10::DeviceIndex deviceCount() const override { return 1; }
    c10::DeviceIndex current_device() const override { return 0; }
    c10::DeviceIndex getCurrentDevice() const override { return 0; }
    void deviceSynchronize(c10::DeviceIndex) const override { c10::cuda::device_synchronize(); }

    c10::Device getDeviceFromPtr(void*) const override { return gpu; }
    bool isPinnedPtr(const void* pointer) const override { return is_pinned(pointer); }
    c10::Allocator* getCUDADeviceAllocator() const override { return device_allocator(); }
    c10::Allocator* getPinnedMemoryAllocator() const override { return pinned_allocator(); }

    const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const override {
        return at::cuda::detail::getDefaultCUDAGenerator(device);
    }
    at::Generator getNewGenerator(c10::DeviceIndex device) const override {
        return at::cuda::detail::createCUDAGenerator(device);
    }
};

}  // namespace

// Torch looks for its hooks only once, so this must come before its Python module starts.
FOR_PYTHON void w2w_torch_install() {
    constexpr uint8_t highest_priority = 255;
    emulator::outlive_faults();
    at::CUDAHooksRegistry()->Register(
        "CUDAHooks", [](at::CUDAHooksArgs) { return std::make_unique<Hooks>(); }, c10::REGISTRY_PREFERRED);
    c10::impl::DeviceGuardImplRegistrar(c10::kCUDA, new c10::cuda::impl::CUDAGuardImpl);
    c10::SetAllocator(c10::kCUDA, device_allocator(), highest_priority);
    at::setHostAllocator(c10::kCUDA, static_cast<at::HostAllocator*>(pinned_allocator()), highest_priority);
    register_operators();
}

}  // namespace emulated_torch
