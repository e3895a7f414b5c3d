import io
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from porting import read_tree, run, write_tree

from warp2wave.harness.port_build import build_command
from warp2wave.workspace.cases import Case

SUM = """
    #include <cstdio>
    __global__ void sum(int* values) {
        int value = threadIdx.x;
        for (int offset = 16; offset; offset /= 2) value += __shfl_xor_sync(~0u, value, offset);
        values[threadIdx.x / warpSize] = value;
    }
    int main(int count, char** arguments) {
        int* values;
        cudaMallocManaged(&values, 2 * sizeof(int));
        sum<<<1, count > 1 ? atoi(arguments[1]) : 64>>>(values);
        cudaDeviceSynchronize();
        printf("sums %d %d\\n", values[0], values[1]);
    }
"""


def stages(report):
    return [stage["status"] for stage in report["cases"][0]["stages"].values()]


def places(report):
    return [(each["rule"], each["path"], each["line"]) for each in report["findings"]]


def test_one_file_needs_no_settings_and_leaves_nothing(project, verify):
    folder = project({"my sum's.cu": SUM, "my sum's.expected": "sums 496 1520\r\n"})
    before = read_tree(folder)
    status, report = verify("my sum's.cu")
    assert (status, report["runner"], stages(report)) == (0, "emulator", ["passed"] * 4)
    assert read_tree(folder) == before
    (kernel,) = report["cases"][0]["kernels"]
    line = kernel["lines"][0]
    assert (line["path"], line["line"], line["text"]) == ("my sum's.cu", 4, SUM.splitlines()[4].strip())
    assert line["instructions"] >= 5  # a shuffle may fold into its addition
    assert (kernel["cache_lines"], kernel["resources"]["threads"]) == (1, 64)


def test_a_mismatch(project, rocm):
    project({"a.cu": SUM, "other.txt": "sums 496 1521\n"})
    result = run("verify", "a.cu", "--expect", "other.txt")
    assert result.exit_code == 1
    assert "differs in 1 of 3 values, first at line 1: expected `sums 496 1521`, got `sums 496 1520`" in result.stdout
    assert "a.cu: mismatch" in result.stdout


def test_no_reference_is_no_pass(project, verify):
    project({"a.cu": SUM})
    status, report = verify("a.cu")
    assert (status, report["cases"][0]["outcome"]) == (2, "ran, not compared: no reference for standard output")


def test_a_fault_is_placed_in_the_original(project, verify):
    project({"a.cu": SUM})
    status, report = verify("a.cu", "--", "96")
    assert (status, stages(report)) == (1, ["passed", "passed", "failed", "skipped"])
    assert places(report) == [("device-fault", "a.cu", 5)]


def test_races_are_checked_on_request_and_placed_in_the_original(project, verify):
    racy = SUM.replace("values[threadIdx.x / warpSize] = value;", "values[0] = value;")
    project({"a.cu": racy, "sound.cu": SUM})
    status, report = verify("a.cu", "--pass-pattern", "sums", "--", "128")
    assert (status, report["sanitized"]) == (0, False)
    assert report["cases"][0]["stages"]["run"]["detail"].endswith("races were not checked")
    status, report = verify("a.cu", "--sanitize", "--pass-pattern", "sums", "--", "128")
    assert (status, report["sanitized"], places(report)[0]) == (1, True, ("sanitizer", "a.cu", 5))
    assert "written by warp 2 of block 0 in kernel sum(int*) at a.cu:5, and " in report["findings"][0]["message"]
    assert verify("sound.cu", "--sanitize", "--pass-pattern", "sums 496 1520")[0] == 0


def test_a_wrong_result_is_traced_to_a_race(project, verify):
    project({"a.cu": SUM.replace("values[threadIdx.x / warpSize] = value;", "values[0] = value;")})
    status, report = verify("a.cu", "--pass-pattern", "sums 496 1520", "--", "128")
    assert (status, report["cases"][0]["outcome"]) == (1, "mismatch")
    assert ("sanitizer", "a.cu", 5) in places(report)


@pytest.mark.long
def test_the_sanitizer_passes_the_libraries_own_synchronisation(project, verify):
    source = """
        #include <cstdio>
        #include <cuda/barrier>
        #include <thrust/device_vector.h>
        #include <thrust/remove.h>
        __global__ void passRound(int* values) {
            __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
            __shared__ int tile[256];
            if (threadIdx.x == 0) init(&barrier, blockDim.x);
            __syncthreads();
            tile[threadIdx.x] = threadIdx.x % 2;
            barrier.arrive_and_wait();
            values[threadIdx.x] = tile[255 - threadIdx.x];
        }
        int main() {
            thrust::device_vector<int> values(50000);
            passRound<<<1, 256>>>(values.data().get());
            printf("%d kept\\n", int(thrust::remove(values.begin(), values.end(), 1) - values.begin()));
        }
    """
    project({"a.cu": source})
    status, report = verify("a.cu", "--sanitize", "--pass-pattern", "49872 kept")
    assert (status, [place for place in places(report) if place[0] == "sanitizer"]) == (0, [])


def test_the_sanitizer_needs_the_emulator(project):
    project({"a.cu": SUM})
    result = run("verify", "a.cu", "--sanitize", "--runner", "gpu")
    assert (result.exit_code, "--runner gpu" in result.stderr) == (2, True)


def test_a_compiler_error_is_placed_in_the_original(project, verify):
    project({"a.cu": SUM.replace("int value = threadIdx.x", "int value = nothing")})
    status, report = verify("a.cu")
    assert (status, places(report)) == (1, [("compile-error", "a.cu", 3)])


def test_a_host_library_is_compiled_and_not_run(project, verify):
    source = '#include <cusparse.h>\nint main() { cusparseHandle_t handle; cusparseCreate(&handle); puts("x"); }\n'
    project({"a.cu": source, "a.expected": "x\n"})
    status, report = verify("a.cu", "--junit", "report.xml")
    assert status == 2
    assert report["cases"][0]["outcome"].startswith("compiled, not run: needs hipSPARSE")
    assert ElementTree.parse("report.xml").find(".//testcase/error") is not None


def test_one_file_finds_its_headers_and_its_input(project, verify):
    source = '#include "../common/read.h"\nint main() { printf("%c\\n", fgetc(fopen("data/in.txt", "r"))); }\n'
    files = {"src/a.cu": source, "common/read.h": "#include <cstdio>\n", "src/data/in.txt": "q", "src/a.expected": "q"}
    project(files | {".git/HEAD": ""})
    assert verify("src/a.cu")[0] == 0


def npy(values):
    stream = io.BytesIO()
    np.save(stream, np.float32(values))
    return stream.getvalue()


def test_a_project_is_built_once_for_all_its_cases(project, verify, tmp_path):
    settings = f"""
        [verify]
        build = "echo >> {tmp_path}/builds && cd src && /usr/local/cuda/bin/nvcc -O2 a.cu -o ../app"
        ignore = ["^took "]
        cases.text = {{ run = "./app; echo took $$", expect = "expected/sums.txt" }}
        cases.checks = {{ run = "./app", pass-pattern = "^sums 496", fail-pattern = "-" }}
        cases.wrong = {{ run = "./app 32", pass-pattern = "^sums 496", fail-pattern = "-" }}
    """
    project({"warp2wave.toml": settings, "src/a.cu": SUM, "expected/sums.txt": "sums 496 1520\ntook 1\n"})
    status, report = verify(".", "--junit", tmp_path / "report.xml")
    assert (status, [case["outcome"] for case in report["cases"]]) == (1, ["verified", "verified", "mismatch"])
    assert (tmp_path / "builds").read_text() == "\n"
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "sums 496 -559038737" in suite.find("testcase[@name='wrong']/failure").text


def test_errors_from_a_build_in_a_subfolder_are_placed(project, verify):
    settings = '[verify]\nbuild = "make"\nhip-build = "cd src && hipcc a.cu"\nrun = "src/a.out"'
    project({"warp2wave.toml": settings, "src/a.cu": SUM.replace("offset /= 2", "offset /= two")})
    assert places(verify(".")[1]) == [("compile-error", "src/a.cu", 4)]


@pytest.mark.parametrize(
    ("case", "status", "message"),
    [
        ('run = "cp near.npy out.npy"\nfiles = [{ path = "out.npy", expect = "want.npy" }]', 0, "within 0.000977"),
        ('run = "cp near.npy out.npy"\nfiles = [{ path = "out.npy", expect = "want.npy", rtol = 0 }]', 1, "index [1]"),
        ('run = "true"\nfiles = [{ path = "want.npy", expect = "want.npy" }]', 1, "expected a file, got none"),
        ('run = "printf ab > o"\nfiles = [{ path = "o", type = "int16", expect = "raw" }]', 0, "1 value exactly"),
        ('run = "printf abc > o"\nfiles = [{ path = "o", type = "int16", expect = "raw" }]', 1, "not a whole number"),
        ('run = "echo ab > o"\nfiles = ["o"]', 2, "no reference for o"),
        ('run = "true"\nexpect = "empty"', 2, "there is no output to compare"),
        ('run = "echo ab; exit 3"\nexpect = "raw"', 1, "ended with status 3: ab"),
        ('run = "echo ab; exit 3"\nexpect = "raw"\nstatus = 3', 0, "verified"),
        ('run = "echo ab; sleep 60"\nexpect = "raw"\ntime-limit = 0.5', 1, "time limit of 0.5 s"),
        ('run = "echo done"\npass-pattern = "PASS"', 1, "expected `PASS`, got `done`"),
        ('run = "echo done"\nfail-pattern = "FAIL"', 2, "ran, not compared"),
        ('run = "echo PASS in 3 ms"\npass-pattern = "PASS"\nignore = ["ms"]', 0, "verified"),
        ('run = "echo ab; echo FAIL in 3 ms"\nexpect = "raw"\nfail-pattern = "FAIL"\nignore = ["ms"]', 1, "FAIL in"),
        ('run = "echo PASS; echo FAIL >&2"\npass-pattern = "PASS"\nfail-pattern = "FAIL"', 1, "at standard error"),
        ('run = "echo $HCC_AMDGPU_TARGET"\npass-pattern = "gfx942"', 0, "verified"),
        ('run = "cp zeros.npy o.npy"\nfiles = [{ path = "o.npy", expect = "tiny.npy" }]', 2, "zeros would match"),
        ('run = "cp zeros.npy o.npy"\nfiles = [{ path = "o.npy", expect = "tiny.npy", atol = 0 }]', 1, "2 of 2"),
        ('run = "cp tiny.npy o.npy"\nfiles = [{ path = "o.npy", expect = "tiny.npy" }]', 0, "2 values exactly"),
        ('run = "echo 0.0"\nexpect = "tiny.txt"', 0, "zeros would match"),
        ('run = "echo 2.5 0.0"\nexpect = "mixed.txt"', 0, "1 value below `atol`, where zeros would match"),
        ('run = "cp half.npy o.npy"\nfiles = [{ path = "o.npy", expect = "mixed.npy" }]', 0, "expected 1e-06, got 0.0"),
        ('run = "true"\nbuild = "echo busy; no-such-tool"', 1, "no-such-tool: not found"),
        (r'''run = "printf '\\033[2Jx'"''' + '\nexpect = "raw"', 1, r"got `\x1b[2Jx`"),
    ],
)
def test_cases(case, status, message, project, rocm):
    files = {"want.npy": npy([1, 2]), "near.npy": npy([1, 2 + 2**-10]), "raw": b"ab", "empty": b""}
    files |= {"tiny.npy": npy([1e-6, 5e-5]), "zeros.npy": npy([0, 0]), "tiny.txt": "3e-07"}
    files |= {"mixed.npy": npy([2, 1e-6]), "half.npy": npy([2, 0]), "mixed.txt": "2.5 3e-07"}
    project(files | {"warp2wave.toml": f"[verify]\n{case}"})
    result = run("verify", ".", "--junit", "report.xml")
    assert result.exit_code == status
    assert message in result.stdout
    assert len(ElementTree.parse("report.xml").findall(".//testcase/*")) == 1 + bool(status)


def test_an_error_finding_fails_even_if_the_results_match(project, verify):
    project({"warp2wave.toml": '[verify]\nrun = "echo ok"\npass-pattern = "ok"', "a.cu": "#include <cudnn.h>\n"})
    status, report = verify(".")
    assert (status, stages(report)) == (1, ["failed", "passed", "passed", "passed"])


def test_an_old_binary_is_rebuilt(project, verify):
    makefile = "app: a.txt\n\techo 'echo new' > app\n"
    settings = '[verify]\nbuild = "make"\nrun = "sh app"\npass-pattern = "new"'
    project({"warp2wave.toml": settings, "Makefile": makefile, "a.txt": "", "app": b"\x7fELF"})
    assert verify(".")[0] == 0


def test_the_original_cannot_pass_for_its_port(project, verify):
    settings = '[verify]\nbuild = "make"\nrun = "cat app"\npass-pattern = "new"'
    project({"warp2wave.toml": settings, "Makefile": "app:\n\techo new > app\n", "app": b"\x7fELF.nv_fatbin\0"})
    assert verify(".")[0] == 0


def test_a_project_that_launches_no_kernel_is_not_verified(project, verify):
    project({"warp2wave.toml": '[verify]\nrun = "echo ok"\npass-pattern = "ok"', "a.cu": SUM})
    for _ in range(2):  # an earlier report is replaced
        status, report = verify(".", "--junit", "report.xml")
        assert (status, report["cases"][0]["outcome"]) == (2, "compiled, not run: it launched no kernel")


@pytest.mark.parametrize(
    ("build", "ported"),
    [
        ("make NVCC=/usr/local/cuda/bin/nvcc", "make NVCC=nvcc"),
        ("make NVCC=\"nvcc -O2\" CC='nvcc'", "make NVCC=\"nvcc -O2\" CC='nvcc'"),
        ("cd src&&/opt/bin/nvcc a.cu", "cd src&&nvcc a.cu"),
        ('"$CUDA_HOME"/bin/nvcc a.cu; "$CUDA_HOME/bin/nvcc" b.cu', 'nvcc a.cu; "nvcc" b.cu'),
        ("export CXX=nvcc; $(dirname x)/nvcc a.cu", "export CXX=nvcc; nvcc a.cu"),
        ("make -f nvcc.mk use-nvcc", "make -f nvcc.mk use-nvcc"),
    ],
)
def test_nvcc_loses_its_folder(build, ported):
    assert build_command(Case(build=build)) == ported


def test_one_file_finds_inputs_above_it_and_in_the_current_folder(project, verify):
    source = """
        #include <cstdio>
        int main(int, char** arguments) {
            for (const char* path : {"../data/in.txt", (const char*)arguments[1]}) putchar(fgetc(fopen(path, "r")));
        }
    """
    source = "#include <initializer_list>\n" + source
    project({"src/a.cu": source, "data/in.txt": "p", "my input": "q", "src/a.expected": "pq", ".git/HEAD": ""})
    assert verify("src/a.cu", "--", "my input")[0] == 0


def test_a_failed_assertion_and_a_refused_call_are_named(project, verify):
    source = """
        #include <cassert>
        #include <cstdio>
        __global__ void check() {
            assert(threadIdx.x < 3);
        }
        int main(int count, char**) {
            int *one, two[2] = {};
            cudaMalloc(&one, sizeof(int));
            check<<<1, count > 1 ? 4 : 1>>>();
            cudaMemcpy(two, one, sizeof two, cudaMemcpyDeviceToHost);
            printf("%d", two[0]);
        }
    """
    project({"a.cu": source, "a.expected": "7"})
    report = verify("a.cu", "--", "many")[1]
    assert places(report) == [("device-fault", "a.cu", 4)]
    assert "assertion `threadIdx.x < 3' failed" in report["findings"][0]["message"]
    assert "across the end of a 4-byte device allocation is refused" in verify("a.cu")[1]["findings"][0]["help"]


def test_the_expected_output_may_be_a_pipe(project, verify):
    project({"warp2wave.toml": '[verify]\nrun = "echo 7"'})
    reading, writing = os.pipe()
    os.write(writing, b"7\n")
    os.close(writing)
    with os.fdopen(reading):
        assert verify(".", "--expect", f"/dev/fd/{reading}")[0] == 0


WHERE = '[verify]\nrun = "echo ${W2W_EMULATOR_SESSION:+emulated} on $HOST."\npass-pattern = "{}"'


def test_the_launcher_prefixes_the_run(project, verify):
    project({"warp2wave.toml": WHERE.replace("{}", "^on far away")})
    assert verify(".", "--runner", "gpu", "--launcher", "env 'HOST=far away'")[0] == 0
    assert verify(".", "--launcher", "env HOST=near", "--pass-pattern", "^emulated on near")[0] == 0


@pytest.mark.parametrize(
    ("version", "flags", "chosen"),
    [
        (90402, [], ("gpu", "gfx942")),
        (90010, [], ("gpu", "gfx90a")),
        (90010, ["--arch", "gfx942"], ("emulator", "gfx942")),
        (90402, ["--runner", "emulator"], ("emulator", "gfx942")),
        (100306, [], ("emulator", "gfx942")),
    ],
)
def test_an_amd_gpu_is_taken_where_there_is_one(version, flags, chosen, project, verify, tmp_path):
    nodes = {"nodes/0/properties": "gfx_target_version 0\n", "nodes/1/properties": f"gfx_target_version {version}\n"}
    write_tree(tmp_path, nodes | {"kfd": ""})
    project({"warp2wave.toml": WHERE.replace("{}", "^on" if chosen[0] == "gpu" else "^emulated")})
    status, report = verify(".", *flags)
    assert (status, report["runner"], report["arch"]) == (0, *chosen)


def test_a_kept_folder_inside_the_project_is_no_part_of_it(project, verify):
    folder = project({"warp2wave.toml": WHERE.replace("{}", "on"), "a.cu": "__device__ int value;"})
    for _ in range(2):
        assert verify(".", "--work-dir", "work")[1]["summary"]["files"] == 1
    assert len(list(folder.glob("work/*/hip-1/a.cu"))) == 2


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ("", ["."], "has no cases"),
        ("[verify.cases.a]\nbuild = 'make'", ["."], "case `a`: it needs a `run` command"),
        ("[verify.cases.a]\nrun = 'x'\nexpected = 'y'", ["."], "did you mean `expect`?"),
        ("[verify]\nrun = 'x'\nignore = ['(']", ["."], "is not a regular expression"),
        ("[verify]\nrun = 'x'\nfiles = ['../y']", ["."], "a path inside the project"),
        ("[verify]\nrun = 'x'\nexpect = 'gone'", ["."], "cannot read the expected output"),
        ("[verify.cases.small]\nrun = 'x'", [".", "--case", "smal"], "did you mean `small`?"),
        ("", ["a.cu", "--rtol", "-1"], "--rtol: expected a number that is not negative"),
        ("", ["a.cu", "--pass-pattern", "PASS|"], "would pass a program that prints nothing"),
        ("", ["a.cu", "--ignore", "a{99999999999999}"], "is not a regular expression"),
        ("", ["a.cu", "--runner", "gpu"], "needs an AMD GPU"),
        ("", ["a.cu", "--work-dir", "."], "is not empty"),
        ("", ["a.cu", "--junit", "a.cu"], "is not an earlier report"),
        ("", ["a.cu", "--junit", "no/report.xml"], "no is not a folder"),
    ],
)
def test_wrong_usage(settings, arguments, message, project, rocm):
    project({"warp2wave.toml": settings, "a.cu": SUM})
    result = run("verify", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
