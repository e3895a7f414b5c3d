"""`verify` gives each kernel's counts at the lines of the CUDA original."""

import pytest

from warp2wave.harness.source_lines import source_line

PRODUCT = """\
#pragma once
__device__ inline void multiply(float (&c)[4], unsigned a, unsigned b) {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a), "r"(b));
}
"""
MAIN = """\
#include "lib/product.cuh"
__global__ void clear(float* out) { out[threadIdx.x] = 0; }
__global__ void product(const unsigned* in, float* out, int turns) {
    float c[4] = {};
    multiply(c, in[threadIdx.x], in[0]);
    for (int turn = 0; turn < turns; ++turn) multiply(c, in[turn + threadIdx.x], in[1]);
    out[32 * threadIdx.x] = c[0] + c[1] + c[2] + c[3];
}
int main() {
    float* memory;
    cudaMalloc(&memory, 1 << 14);
    cudaMemset(memory, 0, 1 << 14);
    clear<<<1, 64>>>(memory);
    for (int launch = 0; launch < 2; ++launch) product<<<1, 64>>>((unsigned*)memory, memory + 1024, 5);
    return cudaDeviceSynchronize();
}
"""


def test_the_cost_of_a_support_header_goes_to_the_users_statement(project, verify):
    project({"lib/product.cuh": PRODUCT, "main.cu": MAIN, "Makefile": "test:\n\tnvcc main.cu -o app && ./app\n"})
    status, report = verify(".")
    product, clear = report["cases"][0]["kernels"]
    assert (status, product["launches"], clear["name"], clear["support_instructions"]) == (0, 2, "clear(float*)", 0)
    line = max(product["lines"], key=lambda line: line["matrix_instructions"])
    assert (line["path"], line["line"]) == ("lib/product.cuh", 3)
    assert line["text"].startswith('asm volatile( "mma.sync')
    assert line["matrix_instructions"] == product["matrix_instructions"] > 0
    assert line["support_instructions"] >= line["matrix_instructions"]
    assert [(caller["path"], caller["line"]) for caller in line["callers"]] == [("main.cu", 6), ("main.cu", 5)]
    assert sum(caller["instructions"] for caller in line["callers"]) == line["instructions"]
    store = max(product["lines"], key=lambda line: line["cache_lines"])
    assert (store["path"], store["line"], store["cache_lines"]) == ("main.cu", 7, 2 * 64)


@pytest.mark.parametrize(
    ("flags", "kernels", "advises"), [((), [], True), (("--no-counts",), None, False)], ids=["counted", "not-counted"]
)
def test_counting_can_be_turned_off_and_a_time_limit_says_so(flags, kernels, advises, project, verify):
    project({"a.cu": "int main() {}\n", "warp2wave.toml": '[verify]\nrun = "sleep 30"\ntime-limit = 0.2\n'})
    status, report = verify(".", *flags)
    (help,) = (finding["help"] for finding in report["findings"] if finding["rule"] == "run-failure")
    assert (status, report["cases"][0]["kernels"], "--no-counts" in help) == (1, kernels, advises)


@pytest.mark.parametrize(
    ("data", "number", "expected"),
    [
        (b'a();\nasm("x"\n  : "=r"(v));\nb();\n', 3, (2, 'asm("x" : "=r"(v));')),
        (b'a();\nasm("x"\n  : "=r"(v));\nb();\n', 4, (4, "b();")),
        (b"// asm(\nf(1,\n  2);\n", 3, (3, "2);")),
        (b'asm("never closed"\nb();\n', 2, (2, "b();")),
        ("gr\u00f6\u00dfe();\r\n".encode("utf-16"), 1, (1, "gr\u00f6\u00dfe();")),
        (b"x" * 301, 1, (1, "x" * 300 + "\u2026")),
        (b"a();\n", 9, (9, None)),
        (bytes(64), 1, (1, None)),
    ],
    ids=["asm", "after-asm", "comment", "unclosed", "utf-16", "long", "past-the-end", "binary"],
)
def test_the_line_that_is_shown(data, number, expected, tmp_path):
    (tmp_path / "a.cu").write_bytes(data)
    line = source_line(tmp_path / "a.cu", "a.cu", number)
    assert (line.line, line.text) == expected
