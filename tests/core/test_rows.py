"""Spot checks of the generated tables."""

import re
from collections import Counter

import pytest
from derive_tables.names import SECTIONS


@pytest.fixture(scope="module")
def rows(name_tables):
    """Each name's section and row, with every row in its long form."""
    found = {}
    for table in name_tables.values():
        found |= {name: ("unchanged", {"hip": name}) for name in table["unchanged"]}
        sections = {section: table.get(section, {}) for section in SECTIONS}
        for namespace, members in table.get("members", {}).items():
            sections[f"members.{namespace}"] = {f"{namespace}::{name}": row for name, row in members.items()}
        for section, entries in sections.items():
            found |= {name: (section, {"hip": row} if isinstance(row, str) else row) for name, row in entries.items()}
    return found


@pytest.mark.parametrize(
    ("name", "section", "target"),
    [
        ("cudaMalloc", "functions", "hipMalloc"),
        ("cudaDeviceProp", "types", "hipDeviceProp_t"),
        ("cudaErrorMemoryAllocation", "statuses", "hipErrorOutOfMemory"),
        ("cudaStreamNonBlocking", "macros", "hipStreamNonBlocking"),
        ("sparseCudaArraySupported", "fields", "sparseHipArraySupported"),
        ("CUstream_st", "types", "ihipStream_t"),
        ("CUarray", "types", "hipArray_t"),
        ("CUDA_SUCCESS", "statuses", "hipSuccess"),
        ("CUDA_ERROR_INVALID_VALUE", "statuses", "hipErrorInvalidValue"),
        ("CU_DEVICE_ATTRIBUTE_WARP_SIZE", "constants", "hipDeviceAttributeWarpSize"),
        ("cuGetErrorString", "functions", "hipDrvGetErrorString"),
        ("cuMemcpy2D_v2", "functions", "hipMemcpyParam2D"),
        ("cuLaunchKernel", "functions", "hipModuleLaunchKernel"),
        ("cuStreamCreate", "functions", "hipStreamCreateWithFlags"),
        (
            "cuOccupancyMaxActiveBlocksPerMultiprocessor",
            "functions",
            "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor",
        ),
        ("cuCtxCreate_v4", "functions", None),
        ("cuFuncSetCacheConfig", "functions", None),
        ("cublasCgemm_v2", "functions", "hipblasCgemm"),
        ("CUBLAS_STATUS_INTERNAL_ERROR", "statuses", "HIPBLAS_STATUS_INTERNAL_ERROR"),
        ("CUFFT_INVERSE", "macros", "HIPFFT_BACKWARD"),
        ("curand_uniform", "functions", "hiprand_uniform"),
        ("cusparseScsrmv", "functions", "hipsparseScsrmv"),
        ("nv_bfloat16", "types", "__hip_bfloat16"),
        ("ncclAllReduce", "unchanged", "ncclAllReduce"),
        ("ncclCommSplit", "unchanged", "ncclCommSplit"),
        ("NCCL_VERSION_CODE", "unchanged", "NCCL_VERSION_CODE"),
        ("cuLibraryGetKernel", "functions", "hipLibraryGetKernel"),
        ("cudaDevAttrPciDomainId", "constants", "hipDeviceAttributePciDomainID"),
        ("__expf", "unchanged", "__expf"),
        ("__dp4a", "functions", None),
        ("CUBLAS_API_H_", "macros", "HIPBLAS_H"),
    ],
)
def test_row(rows, name, section, target):
    found_section, row = rows[name]
    assert (found_section, row.get("hip")) == (section, target)


@pytest.mark.parametrize(
    ("name", "feature"),
    [
        ("tex2D", "textures"),
        ("__nv_fp8_e4m3", "narrow-floats"),
        ("cub::WarpReduce", "cub-warp"),
        ("CUtensorMap", "tma"),
    ],
)
def test_feature(rows, name, feature):
    assert rows[name][1]["feature"] == feature


@pytest.mark.parametrize("name", ["MAJOR_VERSION", "QUALIFIERS", "THREAD_NUM", "any", "max", "printf", "sinf", "x"])
def test_a_word_of_the_users_has_no_row(rows, name):
    assert name not in rows


def test_every_feature_is_described(rows, header_table, features):
    used = {row.get("feature") for row in (*(row for _, row in rows.values()), *header_table.values())}
    assert used - {None} <= features.keys()


def test_no_name_is_in_two_places(name_tables):
    lists = [table.get(section, ()) for table in name_tables.values() for section in ("unchanged", *SECTIONS)]
    assert [name for name, count in Counter(name for names in lists for name in names).items() if count > 1] == []


def test_no_target_is_one_that_hip_7_removed(rows):
    removed = re.compile(r"hipblas(Datatype_t|(Double)?Complex|\w+_v2(_64)?)|HIPBLAS_R_32F")
    assert [name for name, (_, row) in rows.items() if removed.fullmatch(row.get("hip", ""))] == []


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("cuda.h", "hip/hip_runtime.h"),
        ("cub/device/device_scan.cuh", "hipcub/device/device_scan.hpp"),
        ("cub/block/block_reduce.cuh", "hipcub/hipcub.hpp"),
        ("thrust/system/cuda/execution_policy.h", "thrust/system/hip/execution_policy.h"),
        ("cublas.h", None),
    ],
)
def test_header(header_table, header, target):
    assert header_table[header].get("hip") == target
