#include "host_call.h"

#include <ATen/hip/HIPGeneratorImpl.h>

namespace emulated_torch {
namespace {

at::Tensor tensor_over(c10::Storage storage, c10::DispatchKey backend, const at::Tensor& like) {
    auto made =
        at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(backend), like.dtype());
    made.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
    made._set_conj(like.is_conj());
    made._set_neg(like.is_neg());
    return made;
}

c10::Storage copied_to_device(const c10::Storage& host) {
    c10::Storage device({}, host.nbytes(), device_allocator(), /*resizable=*/true);
    emulator::declare(emulator::Access::write, "its result", device.data(), host.nbytes());
    if (host.nbytes()) std::memcpy(device.mutable_data(), host.data(), host.nbytes());
    return device;
}

// Torch lets these cross from the host. Any other tensor of the host's must be a single number.
bool may_lie_on_host(const c10::FunctionSchema& schema, const c10::Argument& argument) {
    return schema.name() == "aten::copy_" ||
           (argument.name() == "indices" && argument.type()->kind() == c10::TypeKind::ListType);
}

}  // namespace

c10::IValue with_each_tensor(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
    if (value.isTensor()) return value.toTensor().defined() ? change(value.toTensor()) : value;
    // By its elements, since TorchScript gives lists types of its own.
    if (!value.isList() || std::ranges::none_of(value.toListRef(), &c10::IValue::isTensor)) return value;
    c10::impl::GenericList list = value.toList().copy();
    for (size_t at = 0; at < list.size(); ++at) list.set(at, with_each_tensor(list.get(at), change));
    return list;
}

std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values) {
    std::vector<at::Tensor> tensors;
    for (const c10::IValue& value : values)
        with_each_tensor(value, [&](const at::Tensor& tensor) { return tensors.emplace_back(tensor); });
    return tensors;
}

c10::Storage HostViews::host_storage(const c10::Storage& device) {
    for (const auto& [known, host] : storages_)
        if (known.is_alias_of(device)) return host;
    c10::DataPtr borrowed(device.mutable_data(), c10::kCPU);
    c10::Storage host({}, device.nbytes(), std::move(borrowed), c10::GetAllocator(c10::kCPU), device.resizable());
    return storages_.emplace_back(device, host).second;
}

c10::Storage HostViews::device_storage(const c10::Storage& host) {
    for (const auto& [device, known] : storages_)
        if (known.is_alias_of(host)) return device;
    return storages_.emplace_back(copied_to_device(host), host).first;
}

at::Tensor HostViews::to_host(const at::Tensor& tensor) {
    for (const auto& [device, host] : tensors_)
        if (device.is_same(tensor)) return host;
    bool needs_view =
        tensor.is_cuda() || (tensor.is_cpu() && tensor.has_storage() && is_pinned(tensor.storage().data()));
    at::Tensor host = needs_view ? tensor_over(host_storage(tensor.storage()), c10::DispatchKey::CPU, tensor) : tensor;
    return tensors_.emplace_back(tensor, host).second;
}

at::Tensor HostViews::to_device(const at::Tensor& host) {
    for (const auto& [device, known] : tensors_)
        if (known.is_same(host)) return device;
    if (host.layout() != c10::kStrided || host.is_quantized() || host.is_nested())
        lacks("sparse, nested and quantized tensors");
    if (host._is_zerotensor()) return to_device(host.new_zeros(host.sizes()));
    return tensor_over(device_storage(host.storage()), c10::DispatchKey::CUDA, host);
}

void HostViews::write_back() {
    for (const auto& [device, host] : storages_) {
        if (host.data() == device.data()) continue;
        c10::Storage grown = copied_to_device(host);
        c10::DataPtr old = device.set_data_ptr(std::move(grown.mutable_data_ptr()));
        device.set_nbytes(host.nbytes());
    }
    for (const auto& [device, host] : tensors_) {
        if (!device.is_cuda()) continue;
        c10::TensorImpl& tensor = *device.unsafeGetTensorImpl();
        if (c10::Storage storage = device_storage(host.storage()); !storage.is_alias_of(device.storage()))
            tensor.set_storage_keep_dtype(storage);
        if (device.sizes() != host.sizes() || device.strides() != host.strides() ||
            device.storage_offset() != host.storage_offset())
            tensor.set_sizes_and_strides(host.sizes(), host.strides(), host.storage_offset());
    }
}

void declare_tensor(emulator::Access access, const char* name, const at::Tensor& tensor) {
    if (tensor.numel() == 0) return;
    std::vector<emulator::Repeat> repeats;
    for (int64_t axis = 0; axis < tensor.dim(); ++axis)
        if (tensor.stride(axis))
            repeats.push_back({uint64_t(tensor.size(axis)), tensor.stride(axis) * tensor.element_size()});
    std::ranges::sort(repeats, {}, &emulator::Repeat::stride);
    emulator::declare(access, name, tensor.const_data_ptr(), tensor.element_size(), repeats);
}

HostCall::HostCall(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments, HostViews& views) : op_(op) {
    const c10::FunctionSchema& schema = op.schema();
    for (size_t at = 0; at < arguments.size(); ++at) {
        const c10::Argument& argument = schema.arguments()[at];
        const c10::IValue& value = arguments[at];
        auto to_host = [&](const at::Tensor& tensor) {
            TORCH_CHECK(
                tensor.is_cuda() || may_lie_on_host(schema, argument) || (tensor.dim() == 0 && !is_written(argument)),
                "Expected all tensors to be on the same device, but got ", argument.name(), " on ", tensor.device(),
                " and others on cuda:0, in ", schema.name());
            at::Tensor host = views.to_host(tensor);
            auto access = is_written(argument) ? emulator::Access::write : emulator::Access::may_read;
            if (!host.is_same(tensor)) operands_.push_back({host, argument.name().c_str(), access});
            return host;
        };
        if (value.isGenerator() || (value.isNone() && argument.name() == "generator")) {
            at::Generator generator =
                value.isNone() ? at::cuda::detail::getDefaultCUDAGenerator() : value.toGenerator();
            at::check_generator<at::CUDAGeneratorImpl>(generator);
            arguments_.emplace_back(generator);
        } else if (value.isDevice()) {
            c10::cuda::set_device(value.toDevice().index());
            arguments_.emplace_back(c10::Device(c10::kCPU));
        } else {
            arguments_.push_back(with_each_tensor(value, to_host));
        }
    }
}

Stack HostCall::run() const {
    for (const Operand& each : operands_) declare_tensor(each.access, each.name, each.view);
    Stack arguments = arguments_;
    for (c10::IValue& argument : arguments)
        if (argument.isGenerator()) argument = next_for_host(argument.toGenerator());
    return call_as_gpu_would(op_, arguments);
}

Stack call_kernel(const c10::OperatorHandle& op, c10::DispatchKey backend, Stack arguments) {
    op.redispatchBoxed(c10::DispatchKeySet(backend), &arguments);
    return arguments;
}

}  // namespace emulated_torch
