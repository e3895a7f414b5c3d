// Running one of ATen's operators on the device's tensors, by its CPU kernel. Device memory is the host's, so that
// takes no copy.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "device.h"

namespace emulated_torch {

using Stack = torch::jit::Stack;

inline bool is_written(const c10::Argument& argument) {
    return argument.alias_info() && argument.alias_info()->isWrite();
}

// The value, with `change` applied to each tensor that it is or holds.
c10::IValue with_each_tensor(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change);
std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values);

// The CPU's tensors over the memory of those that a call is given, and the way back.
class HostViews {
public:
    // Pinned memory gets a view too, so that no view owns anything of the runtime's.
    at::Tensor to_host(const at::Tensor& tensor);
    // A result that lies in new memory of the host's is copied.
    at::Tensor to_device(const at::Tensor& host);
    // What `out=` and its like did to the sizes and the storages.
    void write_back();

private:
    c10::Storage host_storage(const c10::Storage& device);
    c10::Storage device_storage(const c10::Storage& host);

    std::vector<std::pair<c10::Storage, c10::Storage>> storages_;  // the device's, and the host's
    std::vector<std::pair<at::Tensor, at::Tensor>> tensors_;
};

// Tells the emulator that the running work touches a tensor's elements.
void declare_tensor(emulator::Access access, const char* name, const at::Tensor& tensor);

// A call with the host's arguments. It may be run many times, as a graph does.
class HostCall {
public:
    HostCall(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments, HostViews& views);

    // Only within the emulator's work.
    Stack run() const;

private:
    struct Operand {
        at::Tensor view;
        const char* name;
        emulator::Access access;
    };

    c10::OperatorHandle op_;
    Stack arguments_;
    std::vector<Operand> operands_;
};

// While it lives, no autograd, autocast or mode comes between this thread's calls and their kernels.
struct BareDispatch : c10::impl::ForceDispatchKeyGuard {
    BareDispatch()
        : ForceDispatchKeyGuard(c10::DispatchKeySet(c10::DispatchKey::BackendSelect),
                                c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset) {}
};

Stack call_kernel(const c10::OperatorHandle& op, c10::DispatchKey backend, Stack arguments);

// As `call_kernel` for the CPU, but with the GPU's handling of 16-bit floats.
Stack call_as_gpu_would(const c10::OperatorHandle& op, const Stack& arguments);

}  // namespace emulated_torch
