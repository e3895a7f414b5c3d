"""Trees that have been built, configured or installed into."""

import json
import shutil

import pytest
from porting import read_tree, run, run_json, write_tree

SOURCES = {
    "kernel.cu": "__global__ void k(int* p) { *p = 1; }\nvoid launch() { k<<<1, 1>>>(nullptr); }\n",
    "host.cpp": "void launch();\nint blob();\nint main() { launch(); return blob(); }\n",
}
MAKEFILE = b"""all: odd-name k.ptx kernel.cubin kernel.fatbin libk.so
odd-name: first.obj second.o libk.a vendor/libblob.a
\tnvcc -o $@ second.o libk.a vendor/libblob.a
first.obj: kernel.cu
\tnvcc -MD -MF .depend -c -o $@ $<
second.o: host.cpp
\tg++ -MMD -MF host.d -c -o $@ $<
libk.a: first.obj
\tar rc $@ $<
libk.so: libk.so.1
\tln -s $< $@
libk.so.1: kernel.cu
\tnvcc -shared -Xcompiler -fPIC -o $@ $<
k.ptx: kernel.cu
\tnvcc -ptx -o $@ $<
kernel.cubin: kernel.cu
\tnvcc -cubin -o $@ $<
kernel.fatbin: kernel.cu
\tnvcc -fatbin -o $@ $<
-include .depend host.d
"""
BUILT = ["odd-name", "first.obj", "second.o", "libk.a", "libk.so.1", "k.ptx", "kernel.cubin", "kernel.fatbin"]
CMAKE = """
    cmake_minimum_required(VERSION 3.20)
    project(p LANGUAGES CXX)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    configure_file(config.h.in config.h)
    add_library(p STATIC host.cpp)
    target_include_directories(p PRIVATE ${CMAKE_BINARY_DIR})
"""
CONFIGURABLE = {
    "CMakeLists.txt": CMAKE,
    "config.h.in": "#include <cuda_runtime.h>\n",
    "host.cpp": '#include "config.h"\ncudaStream_t s;\n',
}


@pytest.fixture(scope="module")
def built_once(tmp_path_factory, nvcc, shell):
    folder = write_tree(tmp_path_factory.mktemp("built"), SOURCES | {"Makefile": MAKEFILE})
    write_tree(folder, {"vendor/blob.cpp": "int blob() { return 0; }\n"})
    shell(folder / "vendor", "g++ -c blob.cpp && ar rc libblob.a blob.o && rm blob.cpp blob.o")
    shell(folder, "make")
    return folder


@pytest.fixture
def built(built_once, tmp_path):
    return shutil.copytree(built_once, tmp_path / "source", symlinks=True)


def pending(shell, folder):
    """The targets that make would build."""
    return [name for name in BUILT if shell(folder, f"make -q {name}; echo $?").split()[-1] == "1"]


def test_nothing_of_nvccs_is_up_to_date_in_a_mirror(built, tmp_path, shell):
    before, out = read_tree(built), tmp_path / "out"
    assert pending(shell, built) == []
    done = run("translate", built, "-o", out)
    assert (done.exit_code, read_tree(built)) == (0, before)
    assert pending(shell, out) == BUILT
    assert "odd-name" in done.output
    assert {path.name for path in out.iterdir()} == {*SOURCES, "Makefile", "vendor", "warp2wave", "k.ptx"}
    assert (out / "vendor/libblob.a").read_bytes() == before["vendor/libblob.a"]


def test_nor_in_place(built, shell):
    before = read_tree(built)
    done = run("translate", built, "--in-place", "--force")
    assert (done.exit_code, pending(shell, built)) == (0, BUILT)
    aside = read_tree(built / "warp2wave/nvidia-build")
    moved = before.keys() - read_tree(built).keys()
    assert moved == {*BUILT, ".depend", "libk.so"} - {"second.o", "k.ptx"}
    assert all(aside[name] == before[name] and name in done.output for name in moved)

    (built / "second.o").touch()
    run("translate", built, "--in-place", "--force")
    assert "second.o" not in pending(shell, built)


def test_the_port_of_a_built_tree_builds_for_amd(rocm, built, tmp_path, shell):
    run("translate", built, "-o", tmp_path / "out")
    shell(tmp_path / "out", "make odd-name")
    program = (tmp_path / "out/odd-name").read_bytes()
    assert (b".hip_fatbin" in program, b".nv_fatbin" in program) == (True, False)
    assert run_json("translate", built, "-o", tmp_path / "out", "--check")[0] == 0


def test_a_prebuilt_library_of_nvidias_is_kept_and_reported(built, tmp_path):
    (built / "kernel.cu").unlink()
    _, findings = run_json("translate", built, "-o", tmp_path / "out")
    reported = [finding["path"] for finding in findings if finding["rule"] == "nvidia-binary"]
    assert reported == [str(built / name) for name in ("first.obj", "libk.a", "libk.so.1")]
    assert (tmp_path / "out/libk.a").read_bytes() == (built / "libk.a").read_bytes()


def test_the_port_may_rebuild_or_clean_a_program_that_was_copied(tmp_path, shell):
    source, out = write_tree(tmp_path / "in", {"tool.c": "int main() {}\n"}), tmp_path / "out"
    shell(source, "make tool")
    run("translate", source, "-o", out)
    assert "-O2" in shell(out, "make tool CFLAGS=-O2")
    rebuilt = read_tree(out)["tool"]
    assert run_json("translate", source, "-o", out) == (0, [])
    shell(out, "mv tool kept")
    assert run_json("translate", source, "-o", out, "--check") == (0, [])
    shell(out, "mv kept tool && rm ../in/tool")
    assert run_json("translate", source, "-o", out) == (0, [])
    assert read_tree(out)["tool"] == rebuilt


def test_what_only_looks_built_is_a_persons(tmp_path):
    files = {
        "a.cu": "cudaStream_t s;\n",
        "rules.d": "a.o: a.cu /opt/sdk/a.h\n",
        "a.d": "import std.stdio;\n",
        "a.ptx": ".version 8.0\n",
        "a.o": "a Wavefront model\n",
        "more.mk": b"a.o: a.cu /usr/include/stdio.h\n\ttouch a.o\n",
        "build/notes.txt": "mine\n",
        "cmake/CMakeFiles/FindMine.cmake": "set(A 1)\n",
        "tool/pyvenv.cfg": "home = /usr/bin\n",
        "tool/setup.py": "\n",
    }
    source = write_tree(tmp_path / "in", files)
    run("translate", source, "-o", tmp_path / "out")
    run("translate", source, "--in-place", "--force")
    assert files.keys() <= read_tree(tmp_path / "out").keys() & read_tree(source).keys()


@pytest.mark.parametrize("flags", ["-B build", "-B out/x64/Debug -G Ninja", ".", ". -G Ninja"])
def test_a_configured_tree_gives_the_port_of_a_clean_one(tmp_path, shell, commit, flags):
    source = write_tree(tmp_path / "in", CONFIGURABLE)
    commit(source)
    clean = run_json("translate", source, "-o", tmp_path / "clean")
    shell(source, f"cmake {flags}")
    assert run_json("translate", source, "-o", tmp_path / "out") == clean
    assert read_tree(tmp_path / "out") == read_tree(tmp_path / "clean")
    assert run_json("translate", source, "--in-place") == clean


@pytest.mark.long
@pytest.mark.parametrize("earlier", ["build", "."])
def test_cmake_builds_for_amd_where_it_built_for_nvidia(rocm, nvcc, tmp_path, shell, commit, earlier):
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(p CXX CUDA)\nadd_executable(p kernel.cu host.cpp)\n"
    source = write_tree(tmp_path, SOURCES | {"CMakeLists.txt": lists, "host.cpp": "int main() {}\n"})
    commit(source)
    shell(source, f"cmake -B {earlier} && cmake --build {earlier}")
    assert run_json("translate", source, "--in-place") == (0, [])
    shell(source, f"cmake -B {earlier} && cmake --build {earlier}")
    program = (source / earlier / "p").read_bytes()
    assert (b".hip_fatbin" in program, b".nv_fatbin" in program) == (True, False)


@pytest.mark.parametrize("is_ignored", [False, True])
def test_the_database_of_any_build_folder_is_read(rocm, tmp_path, shell, commit, is_ignored):
    files = {"CMakeLists.txt": CMAKE + "    if(TRUE)\n    add_definitions(-DTILE=16)\n    endif()\n"}
    files |= {
        "host.cpp": '#include "config.h"\nstatic_assert(TILE == 16);\n',
        "config.h.in": "#include <hip/hip_runtime_api.h>\n",
    }
    source = write_tree(tmp_path, files | {".gitignore": "out\n" * is_ignored})
    (source / "host.cpp").write_text("#include <cuda_runtime.h>\n" + files["host.cpp"])
    commit(source)
    assert run_json("check", "--compile", source)[0] == 1
    shell(source, "cmake -B out/x64/Debug")
    assert run_json("check", "--compile", source) == (0, [])


def test_what_is_committed_in_a_build_folder_is_carried(tmp_path, shell, commit):
    source = write_tree(tmp_path / "in", CONFIGURABLE | {"build/scripts/run.sh": "true\n"})
    commit(source)
    shell(source, "cmake -B build")
    done = run("translate", source, "-o", tmp_path / "out")
    assert list(read_tree(tmp_path / "out/build")) == ["scripts/run.sh"]
    assert "made: build." in " ".join(done.output.split())


def test_installers_folders(tmp_path, commit):
    source = write_tree(tmp_path / "in", {"a.cu": "cudaStream_t s;\n", "build/mine.txt": "mine\n"})
    commit(source)
    refused = "cudaEglFrame t;\n"
    made = {
        "build/lib.linux-x86_64-cpython-311/p/a.cu": refused,
        "build/temp.linux-x86_64-cpython-311/build.ninja": "",
        "sub/build/bdist.linux-x86_64/a.cu": refused,
        "p.egg-info/PKG-INFO": "",
        "env/pyvenv.cfg": "",
        "env/include/a.cuh": refused,
        "conda/conda-meta/history": "",
        "conda/include/a.cuh": refused,
        "a.cudafe1.cpp": refused,
        "a.fatbin.c": refused,
    }
    write_tree(source, made)
    assert run_json("translate", source, "-o", tmp_path / "out") == (0, [])
    assert [name for name in read_tree(tmp_path / "out") if "warp2wave" not in name] == ["a.cu", "build/mine.txt"]
    assert run_json("translate", source, "--in-place") == (0, [])


@pytest.mark.parametrize("name", ["compile_commands.json", "out/debug/compile_commands.json"])
@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ('[{"directory": "."', "Expecting"),
        ("{}", "expected a list"),
        ('[{"directory": ".", "file": "a.cu"}]', "entry 1 lacks 'command'"),
        ('[{"directory": 1, "file": "a.cu", "command": "nvcc"}]', "entry 1: expected a folder"),
        ('[{"directory": ".", "file": "a.cu", "arguments": [1]}]', "entry 1: expected arguments"),
        ('[{"directory": ".", "file": "a.cu", "command": "nvcc \\"a"}]', "entry 1: No closing quotation"),
        (b'["\xe9"]', "utf-8"),
        pytest.param("[" * 100_000, "recursion", id="deep"),
    ],
)
def test_a_database_that_cannot_be_read_is_named(tmp_path, name, contents, cause):
    write_tree(tmp_path, {"a.cu": "cudaStream_t s;\n", name: contents, "out/debug/CMakeCache.txt": ""})
    status, (finding,) = run_json("check", tmp_path)
    assert (status, finding["path"]) == (1, str(tmp_path / name))
    assert cause in finding["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_database_with_a_mark_and_a_file_of_options(tmp_path, encoding):
    database = [{"directory": ".", "file": "a.cu", "command": "nvcc --options-file includes.rsp -c a.cu"}]
    files = {"a.cu": '#include "x.h"\n', "a/x.h": "cudaEglFrame t;\n", "b/x.h": "\n", "includes.rsp": '-I"b"\n'}
    source = write_tree(tmp_path, files | {"compile_commands.json": json.dumps(database).encode(encoding)})
    assert run_json("translate", source / "a.cu", "-o", tmp_path / "out") == (0, [])
    assert (tmp_path / "out/b/x.h").exists()


def test_what_was_committed_stays(tmp_path, commit):
    committed = {"a.ptx": "//\n// Generated by NVIDIA\n", ".depend": "a.o: a.cu /cuda/cuda_runtime_api.h\n"}
    source = write_tree(tmp_path / "in", {"a.cu": "cudaStream_t s;\n", **committed})
    commit(source)
    run("translate", source, "-o", tmp_path / "out")
    run("translate", source, "--in-place")
    assert ".depend" in read_tree(tmp_path / "out")
    assert committed.keys() <= read_tree(source).keys()
    assert (source / "a.ptx").stat().st_mtime == 1


@pytest.mark.parametrize("command", ["add_library(a src/a.cu)", "aux_source_directory(src NAMES)"])
def test_a_source_folder_that_was_configured_is_still_one(tmp_path, command):
    files = {"CMakeLists.txt": command, "src/a.cu": "cudaStream_t s;\n", "build/made.cu": "cudaStream_t s;\n"}
    write_tree(tmp_path / "in", files | {"src/CMakeCache.txt": "", "build/CMakeCache.txt": ""})
    run("translate", tmp_path / "in", "-o", tmp_path / "out")
    ported = read_tree(tmp_path / "out")
    assert b"hipStream_t" in ported["src/a.cu"]
    assert not [path for path in ported if path.startswith("build/") or path.endswith("Cache.txt")]
