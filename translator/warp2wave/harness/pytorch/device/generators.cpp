// The device's generators. Their state is CUDA's, a seed and an offset, and extensions' kernels use it for Philox.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/PhiloxRNGEngine.h>
#include <ATen/hip/HIPGeneratorImpl.h>

#include "device.h"

namespace emulated_torch {

at::Generator next_for_host(at::Generator generator) {
    std::scoped_lock lock(generator.mutex());
    auto [seed, offset] = generator.get<at::CUDAGeneratorImpl>()->philox_engine_inputs(4);
    return at::detail::createCPUGenerator(at::Philox4_32(seed, 0, offset)());
}

// Python cannot wrap a generator that C++ made, so it makes its own, and that shares the state.
FOR_PYTHON void w2w_torch_share_default_generator(c10::GeneratorImpl* pythons) {
    pythons->graphsafe_set_state(at::cuda::detail::getDefaultCUDAGenerator().getIntrusivePtr());
}

}  // namespace emulated_torch

namespace at {

const Generator& cuda::detail::getDefaultCUDAGenerator(DeviceIndex device) {
    static const Generator& generator = *new Generator(createCUDAGenerator(device));
    static const uint64_t seeded = Generator(generator).seed();
    return generator;
}

Generator cuda::detail::createCUDAGenerator(DeviceIndex device) {
    c10::cuda::set_device(device);
    return make_generator<CUDAGeneratorImpl>(0);
}

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device)
    : CUDAGeneratorImpl(device, c10::make_intrusive<CUDAGeneratorState>()) {}

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device, c10::intrusive_ptr<CUDAGeneratorState> state)
    : GeneratorImpl(Device(kCUDA, device), DispatchKeySet(DispatchKey::CUDA)), state_(std::move(state)) {}

DeviceType CUDAGeneratorImpl::device_type() { return kCUDA; }
std::shared_ptr<CUDAGeneratorImpl> CUDAGeneratorImpl::clone() const {
    return std::shared_ptr<CUDAGeneratorImpl>(clone_impl());
}

CUDAGeneratorImpl* CUDAGeneratorImpl::clone_impl() const {
    return new CUDAGeneratorImpl(0, c10::make_intrusive<CUDAGeneratorState>(current_seed(), get_offset()));
}

uint64_t CUDAGeneratorImpl::current_seed() const { return state_->seed_; }
uint64_t CUDAGeneratorImpl::get_offset() const { return state_->philox_offset_per_thread_; }
uint64_t CUDAGeneratorImpl::philox_offset_per_thread() const { return get_offset(); }
void CUDAGeneratorImpl::set_philox_offset_per_thread(uint64_t offset) { set_offset(offset); }

void CUDAGeneratorImpl::set_offset(uint64_t offset) {
    TORCH_CHECK(offset % 4 == 0, "offset must be a multiple of 4");
    state_->philox_offset_per_thread_ = offset;
}

void CUDAGeneratorImpl::set_current_seed(uint64_t seed) {
    state_->seed_ = seed;
    set_offset(0);
}

uint64_t CUDAGeneratorImpl::seed() {
    set_current_seed(c10::detail::getNonDeterministicRandom(true));
    return current_seed();
}

c10::intrusive_ptr<c10::TensorImpl> CUDAGeneratorImpl::get_state() const {
    const uint64_t words[] = {current_seed(), get_offset()};
    Tensor state(detail::empty_cpu({sizeof words}, kByte));
    std::memcpy(state.data_ptr(), words, sizeof words);
    return state.getIntrusivePtr();
}

void CUDAGeneratorImpl::set_state(const c10::TensorImpl& state) {
    detail::check_rng_state(state);
    uint64_t words[2] = {};
    TORCH_CHECK(state.numel() == sizeof words || state.numel() == sizeof words[0], "RNG state is wrong size");
    std::memcpy(words, state.data(), state.numel());
    set_current_seed(words[0]);
    set_offset(words[1]);
}

void CUDAGeneratorImpl::graphsafe_set_state(const c10::intrusive_ptr<GeneratorImpl>& other) {
    state_ = check_generator<CUDAGeneratorImpl>(Generator(other))->state_;
}

c10::intrusive_ptr<c10::GeneratorImpl> CUDAGeneratorImpl::graphsafe_get_state() const {
    return c10::make_intrusive<CUDAGeneratorImpl>(0, state_);
}

std::pair<uint64_t, uint64_t> CUDAGeneratorImpl::philox_engine_inputs(uint64_t increment) {
    uint64_t offset = get_offset();
    set_offset(offset + emulator::round_up(increment, 4));
    return {current_seed(), offset};
}

// In a graph, the kernel reads both numbers from memory, which a step before it sets anew on each replay.
PhiloxCudaState CUDAGeneratorImpl::philox_cuda_state(uint64_t increment) {
    hipStream_t stream = c10::cuda::getCurrentCUDAStream();
    if (!emulated_torch::capture_of(stream))
        return std::make_from_tuple<PhiloxCudaState>(philox_engine_inputs(increment));
    c10::DataPtr memory = emulated_torch::device_allocator()->allocate(2 * sizeof(int64_t));  // the graph keeps it
    auto* words = static_cast<int64_t*>(memory.get());
    emulator::name_routine("a generator");
    C10_CUDA_CHECK(emulator::queue_work(stream, [=, twin = c10::make_intrusive<CUDAGeneratorImpl>(0, state_)] {
        emulator::declare(emulator::Access::write, "its state", words, 2 * sizeof(int64_t));
        std::tie(words[0], words[1]) = twin->philox_engine_inputs(increment);
    }));
    return {words, words + 1, 0};
}

#if TORCH_VERSION_MINOR >= 14
void CUDAGeneratorImpl::philox_state(uint64_t, Tensor&, Tensor&, Tensor&) {
    emulated_torch::lacks("Generator.philox_state");
}
#endif

}  // namespace at
