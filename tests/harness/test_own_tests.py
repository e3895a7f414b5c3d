"""`verify` of a project with no settings."""

import os
import pty
import shlex
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from porting import read_tree, run

COMMAND = [sys.executable, "-c", "from warp2wave.cli.main import main; main()"]
PROGRAM = """
    #include <cstdio>
    #include <cstdlib>
    #include <string>
    __global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
    __global__ void work_for_ages(volatile int* values) { for (long at = 0; at < 1l << 60; ++at) values[0] = at; }
    int main(int count, char** arguments) {
        std::string mode = count > 1 ? arguments[1] : "";
        if (mode == "early") return 3;
        int* values;
        cudaMallocManaged(&values, 4 * sizeof(int));
        if (mode == "hang") work_for_ages<<<1, 1>>>(values);
        if (mode != "idle") fill<<<1, mode == "fault" ? 64 : 4>>>(values);
        cudaDeviceSynchronize();
        if (mode == "abort") abort();
        printf("last is %d\\n", values[3]);
        return mode == "wrong";
    }
"""
CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(app NONE)\n"


@pytest.fixture(scope="session")
def app(rocm, hipcc, tmp_path_factory):
    """The port of PROGRAM, built once for the tests that are about something else."""
    folder = tmp_path_factory.mktemp("app")
    (folder / "app.cu").write_text(PROGRAM)
    run("translate", folder / "app.cu", "-o", folder / "out")
    hipcc(folder / "out/app.cu", "-o", folder / "app")
    return folder / "app"


def outcome(result):
    status, report = result
    return status, report["cases"][0]["outcome"]


def errors(result):
    findings = result[1]["findings"]
    return [(found["path"], found["line"], found["message"]) for found in findings if found["severity"] == "error"]


def test_the_next_command_verifies_a_make_project_and_its_port(project, rocm, verify):
    makefile = "app: app.cu\n\tnvcc app.cu -o app\ntest: app\n\t./app\n"
    files = {"Makefile": makefile, "app.cu": PROGRAM, "test/data": "", "app": b"\x7fELF.nv_fatbin\0"}
    folder = project({f"team's (1)/my src/{name}": text for name, text in files.items()}) / "team's (1)"
    before = read_tree(folder)
    result = run(*shlex.split(run("translate", folder.name, "-o", "port").stdout.splitlines()[-1])[1:])
    assert result.exit_code == 0
    assert "with my src/Makefile" in result.stdout
    assert "`make test` on an emulated gfx942, 1 launch" in result.stdout
    assert [line.split()[0] for line in result.stderr.splitlines() if "once" not in line] == [
        "Using",
        "Building",
        "Running",
    ]
    assert read_tree(folder) == before
    assert outcome(verify("port")) == (0, "verified")


def test_a_cmake_project_names_its_failing_tests(project, verify):
    cmake = """
        cmake_minimum_required(VERSION 3.21)
        project(app CUDA)
        add_executable(app app.cu)
        if(BUILD_TESTING)
          enable_testing()
          add_test(NAME good COMMAND app)
          add_test(NAME bad COMMAND app wrong)
          add_test(NAME wild COMMAND app fault)
        endif()
    """
    project({"CMakeLists.txt": cmake, "app.cu": PROGRAM, "build/CMakeCache.txt": "CMAKE_HOME_DIRECTORY:INTERNAL=/x"})
    result = verify(".", "--junit", "report.xml", "--report", "page.html")
    assert outcome(result) == (1, "2 of 3 tests failed: bad, wild")
    assert ("CMakeLists.txt", 7, "test `bad` failed: last is 3") in errors(result)
    assert [(path, line) for path, line, message in errors(result) if message.startswith("kernel fill")] == [
        ("app.cu", 4)
    ]
    (kernel,) = result[1]["cases"][0]["kernels"]
    assert [(line["path"], line["line"]) for line in kernel["lines"] if line["cache_lines"]] == [("app.cu", 4)]
    assert "test `bad` failed" in ElementTree.parse("report.xml").find(".//failure").text


@pytest.mark.parametrize(
    ("rules", "status", "words"),
    [
        ("check:\n\tAPP", 0, "verified"),
        ("test:\n\t@echo lint\ncheck:\n\tAPP", 0, "verified"),
        ("test: unit\nunit:\n\tAPP", 0, "verified"),
        (".PHONY: test check", 2, "built, but found no tests"),
        ("first:\n\tAPP", 2, "built, but found no tests"),
        ("test:\n\tAPP idle", 2, "built, but `make test` launched no kernel"),
        ("test:\n\tAPP\n\tAPP wrong", 1, "`make test` failed at app"),
        ("test: unit\nunit:\n\tfalse", 1, "`make test` failed at unit"),
        ("test:\n\t-echo libhipblas.so.3: cannot open shared >&2; false", 2, "compiled, not run: needs hipBLAS"),
        ("test:\n\t-APP fault", 1, "failed to run"),
        ("test:\n\tAPP fault || true", 1, "failed to run"),
        ("test:\n\tAPP wrong | cat", 2, "ran, not compared: app ended with status 1, and `make test` passed over that"),
        ("test:\n\tAPP early; APP", 2, "ran, not compared: app ended with status 3"),
        ("test:\n\t-APP abort", 2, "ran, not compared: app did not exit normally, and `make test` passed over that"),
        ("first:\n\t-APP fault\ntest:\n\tAPP", 1, "the build runs a program, which stopped: a fault"),
        ("first:\n\ttouch first; false\ntest:\n\tAPP", 1, "failed to build"),
        ("first: a b\na:\n\tsleep 0.3; touch a\nb:\n\tcat a\ntest:\n\tAPP", 0, "verified"),
    ],
)
def test_make_targets(rules, status, words, app, project, verify):
    default = "" if rules.startswith("first") else "first:\n"
    project({"Makefile": default + rules.replace("APP", str(app)) + "\n", "test/data": ""})
    found = outcome(verify("."))
    assert (found[0], found[1][: len(words)]) == (status, words)


@pytest.mark.parametrize(
    ("lines", "status", "words"),
    [
        ("enable_testing()", 2, "built, but found no tests"),
        ("add_subdirectory(tests)", 0, "verified"),
        ("add_custom_target(check APP)", 0, "verified"),
        ("include(CTest)\nadd_test(a APP wrong)\nset_tests_properties(a PROPERTIES WILL_FAIL ON)", 0, "verified"),
        ("include(CTest)\nadd_test(a APP wrong)\nset_tests_properties(a PROPERTIES SKIP_RETURN_CODE 1)", 2, "built"),
        ("include(CTest)\nadd_test(a APP idle)", 2, "built, but `ctest` launched no kernel"),
        ("include(CTest)\nadd_test(a APP)\nadd_test(b absent)", 1, "1 of 2 tests failed: b"),
        (
            'include(CTest)\nadd_test(a APP)\nadd_test(b sh -c "echo libhipblas.so.3: cannot open shared; false")',
            2,
            "compiled, not run: needs hipBLAS",
        ),
    ],
)
def test_cmake_tests(lines, status, words, app, project, verify):
    subfolder = f"enable_testing()\nadd_test(a {app})"
    project({"CMakeLists.txt": CMAKE + lines.replace("APP", str(app)), "tests/CMakeLists.txt": subfolder})
    found = outcome(verify("."))
    assert (found[0], found[1][: len(words)]) == (status, words)


NVCC = "NVCC = nvcc\n"
TYPO = "__global__ void kernel() {\n    nothing();\n}\n"


@pytest.mark.sampled
@pytest.mark.parametrize(
    ("files", "path", "line", "words"),
    [
        (
            {
                "Makefile": NVCC + "all:\n\t$(MAKE) -C b\n",
                "b/Makefile": NVCC + "all:\n\tnvcc -c a.cu\n",
                "a.cu": "",
                "b/a.cu": TYPO,
            },
            "b/a.cu",
            2,
            "undeclared identifier 'nothing'",
        ),
        ({"Makefile": "all:\ntest:\n\tnvcc a.cu && ./a.out\n", "a.cu": TYPO}, "a.cu", 2, "undeclared identifier"),
        ({"Makefile": "all:\n\t-nvcc -c a.cu\n", "a.cu": TYPO}, "a.cu", 2, "undeclared identifier"),
        (
            {"Makefile": "all:\n\tnvcc a.cu\n", "a.cu": "int lost();\nint main() { return lost(); }"},
            "a.cu",
            2,
            "lost()",
        ),
        (
            {"Makefile": "all:\n\tg++ -g a.cpp\n", "a.cpp": "int lost();\nint main() { return lost(); }"},
            "a.cpp",
            2,
            "lost()",
        ),
        ({"src/Makefile": NVCC + "all:\n\tno-such-tool\n"}, "src/Makefile", 3, "no-such-tool: No such file"),
        ({"Makefile": NVCC + "all:\n\t@echo the disk is sad; false\n"}, "Makefile", 3, "the disk is sad"),
        ({"Makefile": NVCC + "$(error set MPI_HOME)\n"}, "Makefile", 2, "make rejects the port: set MPI_HOME"),
        ({"Makefile": NVCC + "all: gone.o\n"}, "Makefile", 1, "No rule to make target 'gone.o'"),
        (
            {"src/CMakeLists.txt": CMAKE + "# CUDA\nfind_package(Absent REQUIRED)"},
            "src/CMakeLists.txt",
            4,
            'provided by "Absent"',
        ),
        ({"CMakeLists.txt": CMAKE + "find_package(BISON 99 REQUIRED)"}, "CMakeLists.txt", 3, "Could NOT find BISON"),
    ],
)
def test_the_builds_own_error_is_placed_in_the_original(files, path, line, words, project, verify):
    project(files)
    result = verify(".")
    (error,) = errors(result)
    assert (outcome(result), error[:2]) == ((1, "failed to build"), (path, line))
    assert words in error[2]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("yes", "test `second` was stopped at its output limit"),
        ("sh -c [[printf 'a\\377\\033<b>'; false]]", "test `second` failed: a"),
    ],
)
def test_ctest_names_a_test_whatever_it_prints(command, words, project, verify):
    tests = f"enable_testing()\nadd_test(first true)\nadd_test(second {command})"
    project({"CMakeLists.txt": CMAKE + tests, "warp2wave.toml": "[verify]\noutput-limit = 1"})
    assert errors(verify("."))[0][2].startswith(words)


def test_a_folder_of_tests_may_have_the_target(app, project, verify):
    project({"Makefile": NVCC + "all:\n", "tests/Makefile": f"check:\n\t@{app} wrong\n"})
    assert errors(verify(".")) == [("tests/Makefile", 2, "`make -C tests check` failed at app: last is 3")]


@pytest.mark.parametrize(("mode", "expected"), [("", (0, "verified")), ("wrong", (1, "`unit` failed"))])
def test_a_program_of_a_test_framework_is_run_unasked(mode, expected, project, verify):
    source = PROGRAM.replace('""', f'"{mode}"') + "    namespace testing { void InitGoogleTest() {} }\n"
    project({"Makefile": "unit:\n\tnvcc a.cu -o unit\n", "a.cu": source})
    assert outcome(verify(".")) == expected


def test_a_build_that_leaves_out_the_kernels_says_so(project, verify):
    project({"Makefile": "all:\ntest:\n\ttrue\n", "a.cu": PROGRAM})
    assert outcome(verify(".")) == (2, "built no GPU code, and `make test` launched no kernel")


def test_settings_and_options_hold_for_the_projects_own_tests(app, project, verify):
    makefile = f"all:\n\tfalse\nother:\ntest:\n\t@{app}\n"
    settings = '[verify]\nbuild = "make -C src other"'
    project({"src/Makefile": NVCC + makefile, "warp2wave.toml": settings, "wanted": "last is 4"})
    assert outcome(verify(".")) == (0, "verified")
    assert outcome(verify(".", "--fail-pattern", "^last")) == (1, "mismatch")
    assert outcome(verify(".", "--expect", "wanted")) == (1, "mismatch")


@pytest.mark.parametrize(("mode", "expected"), [("", 0), ("idle", 2)])
def test_launches_are_counted_on_a_gpu_too(mode, expected, app, project, verify):
    project({"Makefile": f"all:\ntest:\n\t{app} {mode}\n"})
    status, report = verify(".", "--runner", "gpu", "--launcher", shlex.join([*COMMAND, "emulate", "--"]))
    assert (status, report["runner"]) == (expected, "gpu")


def test_a_terminal_shows_the_running_kernel(app, project):
    project({"CMakeLists.txt": CMAKE + f"enable_testing()\nadd_test(slow {app} hang)"})
    ours, theirs = pty.openpty()
    words, environment = [*COMMAND, "verify", ".", "--time-limit", "5"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=theirs, env=environment, text=True) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", 0) as terminal, suppress(OSError):  # which is how a terminal ends
            while data := terminal.read(4096):
                shown += data
        assert "test `slow` was stopped at its time limit of 5 s, last in kernel work_for_ages" in process.stdout.read()
    assert b"kernel work_for_ages  test slow" in shown
    assert process.returncode == 1


def test_with_no_tests_the_programs_that_were_built_are_named(project, verify):
    project(
        {
            "Makefile": "demo: a.cu\n\tnvcc a.cu -o demo\n",
            "a.cu": "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }",
        }
    )
    assert verify(".")[1]["findings"][-1]["help"].endswith("; the build has made demo")


def test_a_failed_build_names_the_options_that_were_guessed(project, verify):
    lines = """
        project(a NONE) # CUDA
        option(A_ENABLE_TESTING "" OFF)
        if(A_ENABLE_TESTING)
            add_subdirectory(gone)
        endif()
    """
    project({"CMakeLists.txt": lines, "a.cu": "__global__ void k() {}"})
    helps = [each["help"] for each in verify(".")[1]["findings"] if each["rule"] == "build-failure"]
    assert helps[0].endswith("`build` can give other options than -DA_ENABLE_TESTING=ON")
