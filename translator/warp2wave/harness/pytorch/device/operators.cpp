// Which kernel each of ATen's operators gets, and those that only the device can have.
#include <ATen/EmptyTensor.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/hip/EmptyTensor.h>
#include <ATen/native/transformers/attention.h>
#include <c10/hip/HIPCachingAllocator.h>
#include <torch/library.h>

#include "fallback.h"

namespace at::detail {

TensorBase empty_cuda(IntArrayRef size, ScalarType type, std::optional<Device> device,
                      std::optional<MemoryFormat> format) {
    c10::cuda::set_device(device ? device->index() : 0);
    globalContext().lazyInitDevice(kCUDA);
    return empty_generic(size, emulated_torch::device_allocator(), DispatchKeySet(DispatchKey::CUDA), type, format);
}

TensorBase empty_cuda(IntArrayRef size, const TensorOptions& options) {
    return empty_cuda(size, c10::typeMetaToScalarType(options.dtype()), options.device_opt(),
                      options.memory_format_opt());
}

TensorBase empty_strided_cuda(IntArrayRef size, IntArrayRef stride, ScalarType type, std::optional<Device> device) {
    c10::cuda::set_device(device ? device->index() : 0);
    globalContext().lazyInitDevice(kCUDA);
    return empty_strided_generic(size, stride, emulated_torch::device_allocator(), DispatchKeySet(DispatchKey::CUDA),
                                 type);
}

}  // namespace at::detail

namespace at::cuda::detail {

bool maybeOverlappingIndices(const TensorBase& tensor) { return has_internal_overlap(tensor) != MemOverlap::No; }

}  // namespace at::cuda::detail

namespace emulated_torch {
namespace {

using c10::DispatchKey;

at::Tensor empty(c10::IntArrayRef size, std::optional<at::ScalarType> type, std::optional<at::Layout>,
                 std::optional<at::Device> device, std::optional<bool>, std::optional<at::MemoryFormat> format) {
    return at::detail::empty_cuda(size, c10::dtype_or_default(type), device, format);
}

at::Tensor empty_strided(c10::IntArrayRef size, c10::IntArrayRef stride, std::optional<at::ScalarType> type,
                         std::optional<at::Layout>, std::optional<at::Device> device, std::optional<bool>) {
    return at::detail::empty_strided_cuda(size, stride, c10::dtype_or_default(type), device);
}

void record_stream(at::Tensor& tensor, c10::Stream stream) {
    c10::cuda::CUDACachingAllocator::recordStream(tensor.storage().data_ptr(), c10::cuda::CUDAStream(stream));
}

// For those that touch no element. The CPU's kernel takes the device's tensors as they are.
void run_directly(const c10::OperatorHandle& op, Stack* stack) {
    op.redispatchBoxed(c10::DispatchKeySet(DispatchKey::CPU), stack);
}

void resize(const c10::OperatorHandle& op, Stack* stack) {
    const at::Tensor& tensor = torch::jit::peek(*stack, 0, 3).toTensor();
    const c10::Storage& storage = tensor.storage();
    std::vector<int64_t> sizes = torch::jit::peek(*stack, 1, 3).toIntVector();
    size_t bytes = at::detail::computeStorageNbytesContiguous(sizes, tensor.itemsize(), tensor.storage_offset());
    if (c10::multiply_integers(sizes) > 0 && bytes > storage.nbytes() && storage.resizable())
        resize_storage(*storage.unsafeGetStorageImpl(), bytes);
    run_directly(op, stack);
}

void decompose(const c10::OperatorHandle& op, Stack* stack) {
    op.callBoxedForDispatchKey(DispatchKey::CompositeImplicitAutograd, *stack);
}

// Asked whether cuDNN or its like should take a call.
void decline(const c10::OperatorHandle& op, Stack* stack) {
    torch::jit::drop(*stack, op.schema().arguments().size());
    stack->emplace_back(false);
}

void refuse(const c10::OperatorHandle& op, Stack*) { lacks(c10::toString(op.operator_name())); }

bool touches_no_element(const c10::FunctionSchema& schema) {
    if (schema.name() == "aten::set_") return !schema.overload_name().empty();  // the plain one makes a storage
    bool is_view = schema.returns().size() == 1 && schema.returns()[0].alias_info() && !is_written(schema.returns()[0]);
    return is_view || schema.name() == "aten::is_set_to";
}

// These look at the device themselves, and would go on to kernels that only a GPU has.
bool chooses_by_device(const std::string& name) {
    return name == "aten::copy_" || name == "aten::convolution" || name == "aten::convolution_backward";
}

using torch::CppFunction;

// A CUDA build has kernels already, all of which must go.
std::optional<CppFunction> kernel_for(const c10::OperatorHandle& op) {
    const std::string name = c10::toString(op.operator_name());
    if (name == "aten::empty.memory_format") return CppFunction(TORCH_FN(empty));
    if (name == "aten::empty_strided") return CppFunction(TORCH_FN(empty_strided));
    if (name == "aten::record_stream") return CppFunction(TORCH_FN(record_stream));
    // It is made of other operators, and takes no generator that we could replace.
    if (name == "aten::native_dropout") return CppFunction::makeFromBoxedFunction<run_directly>();
    if (name.starts_with("aten::_use_") && op.schema().returns().size() == 1)
        return CppFunction::makeFromBoxedFunction<decline>();
    if (name == "aten::resize_") return CppFunction::makeFromBoxedFunction<resize>();
    if (!op.hasKernelForDispatchKey(DispatchKey::CPU) && !chooses_by_device(name)) {
        if (!op.hasComputedKernelForDispatchKey(DispatchKey::CPU)) return CppFunction::makeFromBoxedFunction<refuse>();
        if (!op.hasKernelForDispatchKey(DispatchKey::CUDA)) return std::nullopt;
        if (op.hasKernelForDispatchKey(DispatchKey::CompositeImplicitAutograd))
            return CppFunction::makeFromBoxedFunction<decompose>();
    }
    if (touches_no_element(op.schema())) return CppFunction::makeFromBoxedFunction<run_directly>();
    return CppFunction::makeFromBoxedFunction<run_on_host>();
}

struct Silence : c10::WarningHandler {
    void process(const c10::Warning&) override {}
};

}  // namespace

void register_operators() {
    Silence silence;  // about replacing kernels
    c10::WarningUtils::WarningHandlerGuard silenced(&silence);
    auto library = [](DispatchKey key) {
        return new torch::Library(torch::Library::IMPL, "aten", key, __FILE__, __LINE__);
    };
    torch::Library *kernels = library(DispatchKey::CUDA), *derivatives = library(DispatchKey::AutogradCUDA);
    for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
        std::optional<c10::OperatorHandle> op = c10::Dispatcher::singleton().findSchema(name);
        if (!op || !name.name.starts_with("aten::")) continue;
        std::optional<CppFunction> kernel = kernel_for(*op);
        if (!kernel) continue;
        // The CPU differentiates its parts, and has no kernel for the fused derivative.
        if (!op->hasKernelForDispatchKey(DispatchKey::CPU) &&
            op->hasKernelForDispatchKey(DispatchKey::CompositeImplicitAutograd))
            derivatives->impl(c10::toString(name).c_str(), CppFunction::makeFromBoxedFunction<decompose>());
        kernels->impl(c10::toString(name).c_str(), std::move(*kernel));
    }
    at::native::_fused_sdp_choice_stub.set_cuda_dispatch_ptr(nullptr);  // attention is then plain products
}

}  // namespace emulated_torch
