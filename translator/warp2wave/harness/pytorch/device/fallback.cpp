#include "fallback.h"

#include <ATen/ops/empty_strided.h>
#include <c10/hip/HIPFunctions.h>
#include <c10/util/ScopeExit.h>

namespace emulated_torch {
namespace {

// As on a GPU: to return a number, to learn a result's size, or to copy from or to the host.
bool makes_host_wait(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments) {
    if (op.schema().name() == "aten::copy_") {
        auto is_reachable = [&](const at::Tensor& tensor) {
            return tensor.is_cuda() || (arguments[2].toBool() && is_pinned(tensor.storage().data()));
        };
        return !is_reachable(arguments[0].toTensor()) || !is_reachable(arguments[1].toTensor());
    }
    if (op.schema().name() != "aten::index")
        return op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
    return std::ranges::any_of(tensors_in(arguments[1]), [](const at::Tensor& index) {
        return index.scalar_type() == at::kBool || index.scalar_type() == at::kByte;
    });
}

Stack run_now(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments, hipStream_t stream) {
    // Work that waited for its own stream would wait for ever.
    thread_local bool is_running = false;
    if (std::exchange(is_running, true)) lacks("a CPU kernel that calls " + op.schema().name() + " on the device");
    auto finished = c10::make_scope_exit([] { is_running = false; });

    HostViews views;
    HostCall call(op, arguments, views);
    Stack results;
    std::exception_ptr error;
    C10_CUDA_CHECK(emulator::run_work(stream, [&] {
        try {
            results = call.run();
            views.write_back();
            for (c10::IValue& result : results)
                result = with_each_tensor(result, [&](const at::Tensor& host) { return views.to_device(host); });
        } catch (const std::exception&) {
            error = std::current_exception();
        }
    }));
    check_device();
    if (error) std::rethrow_exception(error);
    return results;
}

// Nothing runs during a capture, so the results are allocated from what the meta kernel says of them.
Stack unwritten_results(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments) {
    std::vector<std::pair<at::Tensor, at::Tensor>> given;  // real, and meta
    auto like = [](const at::Tensor& tensor, c10::Device device) {
        return at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(device));
    };
    auto to_meta = [&](const at::Tensor& tensor) {
        return tensor.is_cuda() || tensor.dim() ? given.emplace_back(tensor, like(tensor, c10::kMeta)).second : tensor;
    };
    Stack shapes;
    for (const c10::IValue& value : arguments)
        shapes.push_back(value.isDevice()      ? c10::Device(c10::kMeta)
                         : value.isGenerator() ? c10::IValue()
                                               : with_each_tensor(value, to_meta));
    Stack results = call_kernel(op, c10::DispatchKey::Meta, std::move(shapes));
    for (const auto& [real, meta] : given)
        if (real.sizes() != meta.sizes()) real.resize_(meta.sizes());
    for (c10::IValue& result : results)
        result = with_each_tensor(result, [&](const at::Tensor& tensor) {
            for (const auto& [real, meta] : given)
                if (meta.is_same(tensor)) return real;
            return like(tensor, gpu);
        });
    return results;
}

Stack add_to_graph(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments, hipStream_t stream) {
    Stack results = unwritten_results(op, arguments);
    // A number of the host's is an argument of the GPU's kernel, so its value is captured.
    auto as_it_is_now = [](const at::Tensor& tensor) {
        bool may_change = tensor.is_cpu() && tensor.dim() == 0 && !tensor.unsafeGetTensorImpl()->is_wrapped_number();
        return may_change && !is_pinned(tensor.const_data_ptr()) ? tensor.clone() : tensor;
    };
    Stack captured;
    for (const c10::IValue& value : arguments) captured.push_back(with_each_tensor(value, as_it_is_now));
    HostViews views;
    HostCall call(op, captured, views);
    std::vector<at::Tensor> targets = tensors_in(results);
    for (at::Tensor& target : targets) target = views.to_host(target);
    emulator::name_routine(op.schema().name().c_str());
    C10_CUDA_CHECK(emulator::queue_work(stream, [call, targets] {
        BareDispatch bare;
        try {
            std::vector<at::Tensor> made = tensors_in(call.run());
            for (size_t at = 0; at < std::min(made.size(), targets.size()); ++at) {
                if (made[at].is_same(targets[at]) || made[at].numel() != targets[at].numel()) continue;
                declare_tensor(emulator::Access::write, "its result", targets[at]);
                targets[at].copy_(made[at].reshape(targets[at].sizes()));
            }
        } catch (const c10::Error& error) {
            fail_later(c10::str(emulator::current_routine(), " failed in a graph: ", error.msg()));
        }
    }));
    return results;
}

}  // namespace

void run_on_host(const c10::OperatorHandle& op, Stack* stack) {
    check_device();
    C10_CUDA_KERNEL_LAUNCH_CHECK();  // the GPU's kernel makes one, and so meets an error that the extension ignored
    BareDispatch bare;
    hipStream_t stream = c10::cuda::getCurrentCUDAStream();
    c10::ArrayRef<c10::IValue> arguments = torch::jit::last(*stack, op.schema().arguments().size());
    bool waits = makes_host_wait(op, arguments);
    emulator::name_routine(op.schema().name().c_str());
    Stack results = capture_of(stream) && !waits ? add_to_graph(op, arguments, stream) : run_now(op, arguments, stream);
    if (waits) c10::cuda::stream_synchronize(stream);
    torch::jit::drop(*stack, arguments.size());
    std::ranges::move(results, std::back_inserter(*stack));
}

}  // namespace emulated_torch
