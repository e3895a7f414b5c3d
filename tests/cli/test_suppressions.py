import pytest
from porting import run, run_json

PTX = '__device__ void f() { asm("wgmma.fence.sync.aligned;"); }'
IGNORE = "warp2wave: ignore[inline-ptx]"
OFF, ON = "// warp2wave: off\n", "// warp2wave: on\n"


def problems(*arguments):
    return [(each["severity"], each["rule"], each["line"]) for each in run_json("check", *arguments)[1]]


@pytest.mark.parametrize(
    "text",
    [
        f"{PTX}  // {IGNORE}\n",
        f"// {IGNORE} - never built\n{PTX}\n",
        f"\ufeff// {IGNORE}\r\n// More words.\r\n{PTX}\r\n",
        f"/* Why.\n * {IGNORE}\n */\n{PTX}\n",
        f"{PTX}  // NOLINT // warp2wave:ignore[ spin-lock, inline-ptx ]\n",
        f"// {IGNORE}\n#define F \\\n  {PTX}\nF\n",
        f"{OFF}{PTX}\n{ON}",
    ],
)
def test_silenced_in_the_source_and_in_its_port(port, text):
    result = port(text + "__global__ void k(int* p) { *p = warpSize; }\n")
    assert result.findings == []
    assert problems(result.source) == problems(result.out) == []


@pytest.mark.parametrize(
    "text",
    [
        f"int x;  // {IGNORE}\n{PTX}\n",
        f"// {IGNORE}\n\n{PTX}\n",
        f"// warp2wave: ignore[spin-lock]\n{PTX}\n",
        f'const char* s = "// {IGNORE}"; {PTX}\n',
        f'const char* s = R"(\n{OFF})";\n{PTX}\n',
        f"// Write `warp2wave: off` for that.\n{PTX}\n",
        f"{OFF}int x;\n{ON}{PTX}\n",
    ],
)
def test_not_silenced(port, text):
    assert [rule for _, rule, _ in port(text).problems] == ["inline-ptx"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("// warp2wave: ignore[inline-pxt]\n", "did you mean `inline-ptx`"),
        ("// warp2wave: ignore\n", "not understood"),
        ("// warp2wave: ingore[inline-ptx]\n", "not understood"),
        (f"{OFF}{PTX}\n", "never closed"),
        (ON, "no region is open"),
        (OFF + OFF + ON, "still open"),
    ],
)
def test_a_faulty_comment_is_a_warning(port, text, words):
    (finding,) = port(text).findings
    assert (finding["rule"], finding["severity"], words in finding["message"]) == (
        "suppression-comment",
        "warning",
        True,
    )


@pytest.mark.parametrize("opening", ["", "#include <cstdio>\n", "#pragma once\n#include <cstdio>\n"])
def test_a_region_is_not_edited(port, opening):
    region = f"{OFF}{opening}__device__ int wide() {{ return warpSize; }}\n{ON}"
    result = port(region + "__device__ int narrow() { return __ballot_sync(~0u, 1); }\n")
    assert region in result.text
    assert "w2w::ballot_sync" in result.text
    assert result.text.index("warp2wave/warp.h") < result.text.index("narrow")


def test_a_file_that_is_all_a_region(port):
    assert port(f"{OFF}#include <cuda_runtime.h>\n__global__ void k(int* p) {{ *p = warpSize; }}\n{ON}").is_unchanged()


def test_an_edit_across_the_edge_is_an_error(port):
    result = port(f'__device__ void f(int x) {{ asm("mov.u32 %0, %%laneid;"\n{OFF}: "=r"(x));\n{ON}}}\n')
    assert ("error", "suppression-comment", 1) in result.problems


def test_hipccs_errors_are_silenced_too(project, rocm):
    project({"a.cu": "int x = missing;  // warp2wave: ignore[compile-error]\nint y = missing_too;\n"})
    assert problems("--compile") == [("error", "compile-error", 2)]


def test_comments_in_a_makefile(port):
    region = "# warp2wave: off\nb:\n\tnvcc b.cu -lcudnn\n# warp2wave: on\n"
    ignored = "# warp2wave: ignore[build-library]\nLIBS = -lm \\\n  -lcudnn\n"
    result = port({"Makefile": f"{ignored}{region}a:\n\tnvcc a.cu -lcudnn\n"})
    assert result.problems == [("warning", "build-library", 9)]
    assert ignored + region in result.text
    assert "$(W2W_NVCC) a.cu" in result.text


def test_comments_in_cmake_and_python(port):
    region = "# warp2wave: off\nset(ROOT /usr/local/cuda)\n# warp2wave: on\n"
    result = port(
        {
            "CMakeLists.txt": f'set(A "\n# warp2wave: off\n")\n{region}find_package(CUDA)\n',
            "notes.py": 'TEXT = """\n# warp2wave: off\n"""\n# warp2wave: on\n',
        }
    )
    assert region in result.text
    assert "w2w_find_package(CUDA)" in result.text
    assert result.problems == [("warning", "suppression-comment", 4)]


@pytest.mark.parametrize(("level", "status"), [("error", 1), ("warning", 0), ("note", 0), ("off", 0)])
def test_severity(project, level, status):
    project({"src/a.cu": f"{PTX}\n#if 0\n{PTX}\n#endif\n", "warp2wave.toml": f'severity.inline-ptx = "{level}"'})
    for command in (["check"], ["translate", "src", "-o", "out"]):
        code, findings = run_json(*command)
        assert (code, [each["severity"] for each in findings]) == (status, [level, "note"] * (level != "off"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('inline-pxt = "off"', "did you mean `inline-ptx`"),
        ('inline-ptx = "fatal"', '"note" or "off"'),
        ('stale-output = "off"', "cannot be set"),
    ],
)
def test_a_wrong_severity(project, line, words):
    project({"warp2wave.toml": f"[severity]\n{line}"})
    for result in (run("check"), run("translate", ".", "--diff")):
        assert (result.exit_code, words in result.stderr, "warp2wave.toml" in result.stderr) == (2, True, True)
