"""The tables were derived with libclang. Here the real hipcc is asked whether they are true."""

import re
from pathlib import Path

import pytest
from derive_tables.exceptions import load_exceptions
from derive_tables.names import SECTIONS
from derive_tables.parsing import existing

from warp2wave.core.tables import read_table

LIBRARIES = load_exceptions(Path(__file__).resolve().parents[2] / "rules/exceptions.toml").libraries
KEEP_THEIR_NAMES = ("device", "half", "bfloat16", "nccl")
NEEDS_ANOTHER_BACKEND = re.compile(r"thrust/system/(omp|tbb)/")


def target_of(row):
    return row if isinstance(row, str) else row.get("hip")


def targets(table, section):
    return [target for row in table.get(section, {}).values() if (target := target_of(row))]


def newer_than(release, table):
    return {name for since, names in table.get("since", {}).items() if since > release for name in names}


def without(table, newer):
    """The table, less the rows with those targets."""

    def older_rows(rows, scope=""):
        return {name: row for name, row in rows.items() if f"{scope}{target_of(row)}" not in newer}

    members = {space: older_rows(rows, f"{space}::") for space, rows in table.get("members", {}).items()}
    sections = {section: older_rows(table.get(section, {})) for section in SECTIONS}
    return table | sections | {"members": members, "unchanged": set(table["unchanged"]) - newer}


def declared_checks(table):
    renamed = {target for section in SECTIONS if section != "fields" for target in targets(table, section)}
    kept = {name for section in SECTIONS for name, row in table.get(section, {}).items() if target_of(row) == name}
    for name in sorted(renamed | set(table["unchanged"])):
        yield f"#ifndef {name}\nnamespace check {{ using ::{name}; }}\n#endif"
    for name in sorted(renamed - kept - set(table["hip_macros"])):
        yield f"#ifdef {name}\n#error hip_macros lacks {name}\n#endif"


def member_checks(table, library):
    for ours, theirs in library.members.items():
        for name, row in table["members"][ours].items():
            if target := target_of(row):
                is_namespace = target == "hip_rocprim"
                yield f"namespace check_{name} {{ using {'namespace ' * is_namespace}{theirs}::{target}; }}"
            elif not row:
                yield f"namespace {theirs} {{ extern int {name}; }} // fails if it is declared after all"


def status_checks(table):
    """Two statuses with one value would break every switch that names both."""
    labels = "".join(f"case {target}:\n" for target in targets(table, "statuses"))
    yield f"void distinct(int status) {{ switch (status) {{\n{labels}default: break; }} }}"


def missing_checks(table):
    for name, row in table.get("functions", {}).items():
        if not target_of(row) and "feature" not in row:
            yield f"extern int {name}; // fails if it is declared after all"


@pytest.mark.sampled
@pytest.mark.both_hips
@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.key)
def test_names_and_headers_compile(library, name_tables, header_table, rocm, hipcc, tmp_path):
    """On each release, those that `since` says it has."""
    release = "{}.{}".format(*rocm.version())
    if library.key == "nccl" and "ncclCommSplit" not in (rocm.root / "include/rccl/rccl.h").read_text():
        pytest.skip("this toolchain's RCCL is older than ROCm 6.2's")
    table = without(name_tables[library.key], newer_than(release, name_tables[library.key]))
    rows = [row for row in header_table.values() if row["library"] == library.name and "hip" in row]
    headers = sorted({row["hip"] for row in rows} - newer_than(release, read_table("headers.toml")))
    assert [header for header in headers if not (rocm.root / "include" / header).exists()] == []
    headers = ["hip/hip_runtime.h", *existing(library.hip, [rocm.root / "include"]), *headers]
    lines = [
        *(f"#define {name} 1" for name in library.defines),
        *(f"#include <{header}>" for header in headers if not NEEDS_ANOTHER_BACKEND.match(header)),
        *declared_checks(table),
        *member_checks(table, library),
        *status_checks(table),
        *(missing_checks(table) if library.key in KEEP_THEIR_NAMES else ()),
    ]
    source = tmp_path / "targets.hip"
    source.write_text("\n".join(lines) + "\n")
    hipcc("-fsyntax-only", "--cuda-device-only", "-w", source)


def test_the_defines_give_hipblas_the_types_of_cublas(header_table, hipcc, tmp_path):
    row = header_table["cublas_v2.h"]
    assert header_table["cublasLt.h"]["defines"] == row["defines"]
    source = tmp_path / "types.hip"
    source.write_text(
        "".join(f"#define {name} 1\n" for name in row["defines"])
        + f"#include <{row['hip']}>\n"
        + """
        void call(hipblasHandle_t h, __half* a, hipFloatComplex* c, hipblasOperation_t n) {
          hipblasHgemm(h, n, n, 1, 1, 1, a, a, 1, a, 1, a, a, 1);
          hipblasCgemm(h, n, n, 1, 1, 1, c, c, 1, c, 1, c, c, 1);
          hipblasGemmEx(h, n, n, 1, 1, 1, a, a, HIP_R_16F, 1, a, HIP_R_16F, 1, a, a, HIP_R_16F, 1,
                        HIPBLAS_COMPUTE_16F, HIPBLAS_GEMM_DEFAULT);
        }
        """
    )
    hipcc("-fsyntax-only", "--cuda-host-only", source)


def test_renamed_fields_exist(name_tables, rocm):
    headers = ("hip/hip_runtime_api.h", "hipfft/hiplibxt.h")
    words = set(re.findall(r"\w+", "".join((rocm.root / "include" / header).read_text() for header in headers)))
    assert {target for table in name_tables.values() for target in targets(table, "fields")} <= words
