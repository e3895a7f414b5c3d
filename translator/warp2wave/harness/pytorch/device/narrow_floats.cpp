// A GPU has every operator for 16-bit floats, and sums their products in 32 bits. The CPU has neither for certain.
#include <set>

#include "host_call.h"

namespace emulated_torch {
namespace {

const std::set<std::string_view> summing_operators = {
    "aten::addbmm",
    "aten::addmm",
    "aten::addmv",
    "aten::baddbmm",
    "aten::bmm",
    "aten::convolution",
    "aten::convolution_backward",
    "aten::dot",
    "aten::mm",
    "aten::mv",
};

bool is_narrow(at::ScalarType type) { return type == at::kHalf || type == at::kBFloat16 || type == at::kComplexHalf; }

// The one type of all its floating-point tensors, if that is narrow.
std::optional<at::ScalarType> narrow_type(const Stack& arguments) {
    std::set<at::ScalarType> types;
    for (const at::Tensor& tensor : tensors_in(arguments)) {
        bool is_number = tensor.unsafeGetTensorImpl()->is_wrapped_number();
        if (!is_number && (tensor.is_floating_point() || tensor.is_complex()))
            types.insert(c10::toRealValueType(tensor.scalar_type()));
    }
    return types.size() == 1 && is_narrow(*types.begin()) ? std::optional(*types.begin()) : std::nullopt;
}

Stack call_widened(const c10::OperatorHandle& op, Stack arguments, at::ScalarType result_type) {
    std::vector<std::pair<at::Tensor, at::Tensor>> written;  // narrow, and wide
    for (size_t at = 0; at < arguments.size(); ++at)
        arguments[at] = with_each_tensor(arguments[at], [&](const at::Tensor& tensor) {
            if (!is_narrow(tensor.scalar_type())) return tensor;
            at::Tensor wide = tensor.to(tensor.is_complex() ? at::kComplexFloat : at::kFloat);
            if (is_written(op.schema().arguments()[at])) written.emplace_back(tensor, wide);
            return wide;
        });
    Stack results = call_kernel(op, c10::DispatchKey::CPU, std::move(arguments));
    for (const auto& [narrow, wide] : written) narrow.resize_(wide.sizes()).copy_(wide);
    for (c10::IValue& result : results)
        result = with_each_tensor(result, [&](const at::Tensor& tensor) {
            for (const auto& [narrow, wide] : written)
                if (wide.is_same(tensor)) return narrow;
            if (tensor.scalar_type() == at::kComplexFloat) return tensor.to(c10::toComplexType(result_type));
            return tensor.scalar_type() == at::kFloat ? tensor.to(result_type) : tensor;
        });
    return results;
}

Stack with_value(Stack arguments, size_t at, c10::IValue value) {
    arguments[at] = std::move(value);
    return arguments;
}

bool blames_type(const c10::Error& error, at::ScalarType type) {
    const std::string& message = error.msg();
    auto has = [&](const char* words) { return message.find(words) != message.npos; };
    return has(c10::toString(type)) && (has("not implemented") || has("Unsupported dtype") || has("doesn't support"));
}

}  // namespace

Stack call_as_gpu_would(const c10::OperatorHandle& op, const Stack& arguments) {
    // A softmax from halves to floats, and its derivative.
    if (auto at = op.schema().argumentIndexWithName("half_to_float"); at && arguments[*at].toBool())
        return call_widened(op, with_value(arguments, *at, false), c10::kFloat);
    if (auto at = op.schema().argumentIndexWithName("input_dtype"); at && arguments[*at].toScalarType() == c10::kHalf)
        return call_widened(op, with_value(arguments, *at, c10::kFloat), c10::kHalf);

    // A layer norm's statistics are floats, whatever its input.
    if (op.schema().name().starts_with("aten::native_layer_norm") && is_narrow(arguments[0].toTensor().scalar_type())) {
        at::ScalarType narrow = arguments[0].toTensor().scalar_type();
        if (op.schema().name().ends_with("_backward")) return call_widened(op, arguments, narrow);
        Stack results = call_widened(op, arguments, c10::kFloat);
        return with_value(results, 0, results[0].toTensor().to(narrow));
    }

    std::optional<at::ScalarType> type = narrow_type(arguments);
    if (!type) return call_kernel(op, c10::DispatchKey::CPU, arguments);
    if (summing_operators.contains(op.schema().name())) return call_widened(op, arguments, *type);
    try {
        return call_kernel(op, c10::DispatchKey::CPU, arguments);
    } catch (const c10::Error& error) {
        if (!blames_type(error, *type)) throw;
        return call_widened(op, arguments, *type);
    }
}

}  // namespace emulated_torch
