"""The rules for C++ that uses torch."""

import pytest

TORCH = "#include <ATen/cuda/CUDAContext.h>\n"


def kernel(body):
    return f"{TORCH}__global__ void k(float* p) {{ {body}; }}\n"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("p[0] = C10_WARP_SIZE", "p[0] = W2W_WARP_SIZE"),
        ("WARP_SHFL_DOWN(p[0], f(1, 2))", "WARP_SHFL_DOWN(p[0], f(1, 2), W2W_WARP_SIZE)"),
        ("WARP_SHFL<float>(p[0], 1)", "WARP_SHFL<float>(p[0], 1, W2W_WARP_SIZE)"),
        ("WARP_SHFL_XOR(p[0], 1, 16)", "WARP_SHFL_XOR(p[0], 1, 16)"),
        ("std::max({1, 2}) + ::std::min(1, 2)", "(std::max)({1, 2}) + (::std::min)(1, 2)"),
    ],
)
def test_device_code(port, given, expected):
    result = port(kernel(given))
    assert expected in result.text
    assert not result.problems


def test_host_queries(port):
    body = """
        int f() { return at::cuda::warp_size() + at::cuda::getCurrentDeviceProperties()->major; }
        int g() { return at::cuda::getDeviceProperties(0)->multiProcessorCount; }
        """
    text = port({"a.cpp": TORCH + body}).text
    assert "W2W_WARP_SIZE + w2w::as_assumed(at::cuda::getCurrentDeviceProperties())->major" in text
    assert "return at::cuda::getDeviceProperties(0)->multiProcessorCount" in text


@pytest.mark.parametrize("is_set", [True, False])
def test_the_shared_limit_follows_its_setting(port, is_set):
    source = TORCH + "int f() { return at::cuda::getCurrentDeviceProperties()->sharedMemPerBlockOptin; }"
    result = port({"a.cpp": source, "warp2wave.toml": f"nvidia-shared-limit = {str(is_set).lower()}"})
    assert ("w2w::as_assumed" in result.text, result.notes) == (is_set, [] if is_set else [("known-difference", 2)])


@pytest.mark.parametrize(
    ("call", "severity"),
    [
        ("WARP_BALLOT(1)", "error"),
        ("cuda_utils::WarpReduceSum(*p)", "error"),
        ("cuda_utils::BlockReduceSum(*p, p)", "warning"),
    ],
)
def test_helpers_without_a_width(port, call, severity):
    assert port(kernel(call)).problems == [(severity, "torch-warp", 2)]


def test_a_projects_own_helper_is_not_torchs(port):
    result = port("__device__ int WARP_SHFL(int v, int lane) { return v; }\n" + kernel("WARP_SHFL(1, 2)"))
    assert "WARP_SHFL(1, 2);" in result.text


def test_a_rocm_arm_that_takes_torchs_width_keeps_it(port):
    arms = "#ifdef USE_ROCM\n#define LANES C10_WARP_SIZE\n#else\n#define LANES 32\n#endif\n"
    result = port(arms + kernel("*p = WARP_SHFL(*p, LANES - 1)"))
    assert "WARP_SHFL(*p, LANES - 1)" in result.text
    assert [rule for _, rule, _ in result.problems] == ["hardware-width"]


def test_torchs_names_stay(port):
    source = TORCH + "TORCH_LIBRARY_IMPL(a, CUDA, m) { c10::cuda::CUDAGuard g(0); C10_CUDA_KERNEL_LAUNCH_CHECK(); }\n"
    assert port({"a.cpp": source}).is_unchanged()


def test_a_launch_is_set_apart_for_hipify(port):
    launches = "void f(bool b) {k<1><<<1, 1>>>();n::k<2><<<1, 1>>>(); if (b)k<3><<<1, 1>>>(); }"
    result = port(f"{TORCH}namespace n {{ template <int> __global__ void k() {{}} }}\nusing n::k;\n{launches}")
    assert "{ k<1><<<1, 1>>>(); n::k<2><<<1, 1>>>(); if (b) k<3><<<1, 1>>>(); }" in result.text


def test_a_build_script_alone_shows_that_hipify_will_run(port):
    files = {"a.cu": "__global__ void k() {}\nvoid f() {k<<<1, 1>>>(); }", "a.py": "import torch.utils.cpp_extension"}
    assert "{ k<<<" in port(files).text


def test_hipify_needs_utf8(port):
    assert port({"a.cpp": TORCH.encode() + b"int a; /* \xe9 */\n"}).problems == [("error", "torch-hipify", 2)]


def test_a_tree_without_torch_is_not_touched(port):
    result = port("__global__ void k(int* p) { *p = std::max(1, 2); }")
    assert "std::max(1, 2)" in result.text
    assert "hipify" not in result["warp2wave/prelude.h"]
