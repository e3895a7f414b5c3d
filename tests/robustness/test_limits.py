"""Sources that are too much, and a libclang that fails."""

import os
import signal
import time

import pytest
from porting import run_json, write_tree

from warp2wave.core.source import MOST_BYTES
from warp2wave.meaning.clang import isolation, questions

GOOD = "void f() { cudaFree(0); }\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("int x = " + "(" * 2000 + "1" + ")" * 2000 + ";", "brackets nest more than 1,000"),
        ("#if A\n" * 200 + "#endif\n" * 200, "#if lines nest more than 100"),
        (None, "larger than 64 MiB"),
    ],
    ids=["brackets", "conditions", "size"],
)
def test_a_file_past_a_limit_is_refused_and_the_rest_translated(tmp_path, text, reason):
    source = write_tree(tmp_path / "in", {"a.cu": text or "", "b.cu": GOOD})
    if text is None:
        os.truncate(source / "a.cu", MOST_BYTES + 1)
    status, (finding,) = run_json("translate", source, "-o", tmp_path / "out")
    assert (status, finding["rule"], reason in finding["message"]) == (1, "unreadable-file", True)
    assert "hipFree" in (tmp_path / "out/b.cu").read_text()


def test_deep_code_within_the_limits(port):
    nested = "if (p[threadIdx.x]) {" * 250 + "while (atomicCAS(p, 0, 1)); __syncthreads();" + "}" * 250
    chain = " + ".join(["p[0]"] * 3000)
    body = f"__global__ void k(int* p) {{ {nested} p[1] = {chain}; }}\n"
    assert "hipFree" in port("#if 1\n" * 90 + body + GOOD + "#endif\n" * 90).text


@pytest.mark.parametrize(
    "statement",
    [
        "{{ int n = p[{0}] & 31; p[{0}] = 1u << n; }}",
        "__pipeline_memcpy_async(&s[{0}], p + {0}, 4);",
        "p[{0}] = s[{0} + 1]; __pipeline_memcpy_async(&s[{0}], p + {0}, 4);",
    ],
)
def test_a_long_kernel_costs_linear_time(tmp_path, statement):
    def seconds(count):
        body = "\n".join(map(statement.format, range(count)))
        text = f"__global__ void k(int* p) {{ __shared__ int s[4096];\n{body} }}\n"
        source, start = write_tree(tmp_path / str(count), {"a.cu": text}), time.process_time()
        run_json("translate", source, "-o", tmp_path / f"out{count}")
        return time.process_time() - start

    assert seconds(1200) < 10 * seconds(300) + 0.5


@pytest.mark.long
def test_a_macro_that_doubles_forever(port, monkeypatch):
    monkeypatch.setattr(isolation, "TIME_LIMIT_SECONDS", 2)
    macros = "".join(f"#define M{n}(x) M{n + 1}(x) M{n + 1}(x)\n" for n in range(40))
    result = port(macros + "#define M40(x) cuda##x;\n__global__ void k() { while (atomicCAS(0, 0, 1)) M0(Free) }\n")
    assert [rule for severity, rule, _ in result.problems if rule == "pasted-name"]


def test_a_generated_table_of_20_megabytes(port):
    table = "const unsigned char blob[] = {\n" + ("0x12, " * 15 + "0x34,\n") * 220_000 + "};\n"
    assert port(table + GOOD).text.endswith(table + "void f() { hipFree(0); }\n")


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(lambda: os.kill(os.getpid(), signal.SIGKILL), "crashed"), (lambda: time.sleep(99), "took more")],
)
def test_libclang_failing_costs_one_file_its_facts(tmp_path, monkeypatch, failure, cause):
    monkeypatch.setattr(isolation, "TIME_LIMIT_SECONDS", 1)
    monkeypatch.setattr(questions, "answer", lambda *_: failure())
    monkeypatch.setattr(questions, "_process", None)
    text = "enum { N = 7 }; __global__ void k() { extern __shared__ int s[]; s[0] = 1; }\n"
    text += "void g() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, N); k<<<N, N, N>>>(); }"
    source = write_tree(tmp_path / "in", {"a.cu": text, "b.cu": GOOD})
    status, findings = run_json("translate", source, "-o", tmp_path / "out")
    (finding,) = (each for each in findings if each["rule"] == "libclang-failure")
    assert (status, cause in finding["message"], finding["path"][-4:]) == (0, True, "a.cu")
    assert "hipFuncAttribute" in (tmp_path / "out/a.cu").read_text()


def test_a_short_row_in_a_long_table_is_still_seen(port):
    rows = ["{1.f, -2e-3f}"] * 500
    table = "__device__ float2 table[] = {%s};\n"
    assert "vector_types.h" not in port(table % ",\n".join(rows)).text
    assert "vector_types.h" in port(table % ",\n".join([*rows, "{3.f}", *rows])).text


def test_a_macro_past_its_limit_is_an_error(port):
    doubling = "".join(f"#define M{n + 1}(x) M{n}(x) M{n}(x)\n" for n in range(20))
    result = port(f"#define M0(x) cuda##x(0);\n{doubling}void f() {{ M20(Free) }}\n")
    assert result.problems == [("error", "pasted-name", 22)]
