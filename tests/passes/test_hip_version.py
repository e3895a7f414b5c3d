"""The `hip-version` setting, and the names that only later releases of HIP have."""

import pytest
from porting import run, write_tree

from warp2wave.core.tables import read_table
from warp2wave.workspace.settings import Settings, load_settings
from warp2wave.workspace.tables import load_tables

STREAM_ID = "void f(cudaStream_t s, unsigned long long* id) { cudaStreamGetId(s, id); }\n"
SHRINK = "void f(ncclComm_t c, ncclComm_t* out) { ncclCommShrink(c, 0, 0, out, 0, 0); }\n"


def on(version, code):
    return {"a.cu": code, "warp2wave.toml": f'hip-version = "{version}"'}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"6.4"', "6.4"),
        ("6.4", "6.4"),
        ('"6.4.3"', "6.4"),
        ('"7"', "7.0"),
        ("7", "7.0"),
        ('"6.2.41134-65d174c"', "6.2"),
        ('"ROCm 7.1"', "7.1"),
    ],
)
def test_the_setting_as_users_type_it(tmp_path, typed, meant):
    assert load_settings(write_tree(tmp_path, {"warp2wave.toml": f"hip-version = {typed}"})).hip_version == meant


@pytest.mark.parametrize("typed", ['"6.1"', "6", '"6.5"', '"7.10"', '"latest"', "true", "[6, 4]"])
def test_another_value_gets_the_choices(tmp_path, typed):
    result = run("check", write_tree(tmp_path, {"warp2wave.toml": f"hip-version = {typed}"}))
    assert result.exit_code == 2
    assert "hip-version: expected the oldest HIP to build on, one of 6.2, 6.3" in result.stderr


@pytest.mark.parametrize(
    ("code", "without", "first"),
    [
        (STREAM_ID, "7.0", "7.1"),
        (SHRINK, "7.0", "7.1"),
        ("auto f = cublasSgemm_64;\n", "6.2", "6.3"),
        ("auto f = cublasGemmBatchedEx_64;\n", "6.2", "6.3"),
        ("auto f = cuLinkDestroy;\n", "6.3", "6.4"),
        ("auto f = cuMemGetHandleForAddressRange;\n", "6.4", "7.0"),
        ("cub::DeviceTransform* t;\n", "7.0", "7.1"),
        ("#include <thrust/iterator/tabulate_output_iterator.h>\n", "7.1", "7.2"),
        ("#define GPU(x) cuda##x\nauto f = GPU(StreamGetId);\n", "6.4", "7.1"),
    ],
)
def test_a_newer_name_is_an_error_that_names_its_release(port, code, without, first):
    old, new, default = port(on(without, code)), port(on(first, code)), port(code)
    assert old.problems == [("error", "newer-hip", code.count("\n"))]
    assert any(f"needs HIP {first} or later, and `hip-version` is {without}" in f["message"] for f in old.findings)
    assert new.problems == default.problems == []
    assert old.text == new.text == default.text


@pytest.mark.parametrize(
    ("test", "code"), [("NCCL_VERSION_CODE >= NCCL_VERSION(2, 27, 0)", SHRINK), ("HIP_VERSION >= 70100000", STREAM_ID)]
)
def test_under_a_test_of_the_version_it_is_no_error(port, test, code):
    assert port(on("6.2", f"#include <nccl.h>\n#if {test}\n{code}#endif\n")).problems == []


def test_a_replacement_in_the_settings_is_trusted(port):
    files = on("6.2", STREAM_ID)
    files["warp2wave.toml"] += '\n[names]\ncudaStreamGetId = "hipStreamGetId"'
    assert port(files).problems == []


def test_the_projects_own_function_is_not_blamed(port):
    assert (
        port(on("6.2", "namespace my { void ncclCommShrink(int) {} void f() { ncclCommShrink(1); } }\n")).problems == []
    )


def test_the_label_of_a_newer_status_is_commented_out(port):
    code = "int f(cudaError_t e) { switch (e) { case cudaErrorInvalidTexture: return 1; } return 0; }\n"
    assert port(on("6.2", code)).problems == []
    assert "/* case" in port(on("6.2", code)).text
    assert "/* case" not in port(on("6.3", code)).text


def test_every_fallback_is_for_a_newer_name():
    tables, older = load_tables(Settings()), read_table("older.toml")
    assert all(tables.names[name].since for name in older["names"])
    assert all(tables.headers[name].since for name in older["headers"])


@pytest.mark.both_hips
def test_fallbacks_give_the_same_values(port, folded):
    halves = {
        "ZERO": 0,
        "MIN_DENORM": 1,
        "ONE": 0x3C00,
        "MAX_NORMAL": 0x7BFF,
        "INF": 0x7C00,
        "NAN": 0x7FFF,
        "NEG_ZERO": 0x8000,
    }
    values = {f"__half_as_ushort(CUDART_{name}_FP16)": bits for name, bits in halves.items()}
    values |= {"CUB_MAX(2, 3)": 3, "CUB_MIN(2, 3)": 2, "CUB_QUOTIENT_FLOOR(7, 2)": 3, "CUB_QUOTIENT_CEILING(7, 2)": 4}
    values |= {"CUB_ROUND_DOWN_NEAREST(7, 4)": 4, "CUB_ROUND_UP_NEAREST(7, 4)": 8}
    values |= {"cudaEventWaitDefault | CU_EVENT_RECORD_DEFAULT | cudaMemLocationTypeNone": 0}
    stores = "".join(f"*out = {expression};\n" for expression in values)
    result = port(on("6.2", f"#include <cuda_fp16.h>\n__global__ void k(volatile int* out) {{\n{stores}}}\n"))
    assert result.problems == []
    assert folded(result) == list(values.values())


@pytest.mark.both_hips
def test_what_hip_7_moved_or_respelled_builds_on_both(port, builds):
    code = """
        #include <thrust/functional.h>
        static_assert(thrust::conjunction<std::true_type>::value, "");
        thrust::void_t<int>* nothing;
        thrust::remove_cvref_t<const int&> domain = cudaDevAttrPciDomainId;
        cudaStreamAttrID priority = cudaStreamAttributePriority;
        """
    result = port(code)
    assert result.problems == []
    builds(result, "-w", "-fsyntax-only", "--cuda-host-only")


def test_only_the_drivers_struct_holds_addresses(port, builds):
    code = """
        #include <cuda.h>
        void copy(CUdeviceptr from, cudaMemcpy3DPeerParms* numbered) {
          CUDA_MEMCPY3D_PEER addressed = {};
          addressed.srcDevice = from;
          numbered->srcDevice = 1;
          cuMemcpy3DPeer(&addressed);
          cudaMemcpy3DPeer(numbered);
        }
        """
    builds(port(code), "-w", "--cuda-host-only")


@pytest.mark.parametrize(
    ("name", "release"),
    [
        ("cudaMalloc", "6.2"),
        ("cudaStreamGetId", "7.1"),
        ("cudaMemcpyBatchAsync", "7.1"),
        ("ncclCommSplit", "6.2"),
        ("ncclCommInitRankScalable", "7.0"),
        ("cub::DeviceMerge", "7.2"),
        ("cub/util_device.cuh", "6.4"),
    ],
)
def test_explain_tells_the_release(name, release):
    assert f"needs: HIP {release} or later" in run("explain", name).stdout
