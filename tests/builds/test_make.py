import os

import pytest
from porting import run, write_tree

INCLUDE = "include $(dir $(lastword $(MAKEFILE_LIST)))warp2wave/toolkit/rocm.mk\n"


@pytest.mark.parametrize(
    ("line", "ported"),
    [
        ("CC = nvcc", "CC = $(W2W_NVCC)"),
        ("NVCC := $(shell which nvcc)", "NVCC := $(shell which $(W2W_NVCC))"),
        ("NVCC = $(CUDA_DIR)/bin/nvcc -ccbin g++", "NVCC = $(W2W_NVCC) -ccbin g++"),
        ("ROOT ?= /usr/local/cuda-12.4", "ROOT ?= $(W2W_TOOLKIT)"),
        ("LIBS = -lcublas -lcudart_static -lm", "LIBS = -lhipblas -lamdhip64 -lm"),
        ("LIBS = $(ROOT)/lib64/libcufft.so", "LIBS = -lhipfft"),
        ("CC = nvcc # nvcc is needed", "CC = $(W2W_NVCC) # nvcc is needed"),
        ("a:\n\t@echo nvcc is slow; nvcc a.cu", "a:\n\t@echo nvcc is slow; $(W2W_NVCC) a.cu"),
    ],
)
def test_lines(port, line, ported):
    assert port({"Makefile": f"{line}\n".encode()}).text == f"{INCLUDE}{ported}\n"


def test_a_makefile_without_cuda_is_left_alone(port):
    result = port({"Makefile": b"a:\n\t$(CC) nvcc.c -lcudalike\n"})
    assert result.is_unchanged()
    assert not (result.out / "warp2wave/toolkit").exists()


def test_line_ends_are_kept(port):
    assert port({"Makefile": b"CC = nvcc\r\n"}).text == INCLUDE.replace("\n", "\r\n") + "CC = $(W2W_NVCC)\r\n"


def test_flags_are_followed_through_variables(port):
    makefile = b"OPT = -Xptxas -v\nOPT += --made-up\nHOST = --other\na:\n\tnvcc $(OPT) a.cu -lcudnn\n\tg++ $(HOST)\n"
    result = port({"Makefile": makefile})
    assert result.notes == [("build-flag", 1)]
    assert result.problems == [("warning", "build-flag", 2), ("warning", "build-library", 5)]


def test_probes_and_a_compiler_that_is_chosen_by_name(port, shell):
    makefile = b"""CC = nvcc
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SM := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader)
ifeq ($(CC),nvcc)
show:
\t@echo $(HERE) $(SM); $(CC) --version | grep -o 'served by hipcc'
endif
"""
    assert shell(port({"sub/Makefile": makefile}).out / "sub", "make -s") == "./ 8.0\nserved by hipcc\n"


def test_another_kind_of_build_is_told_of_the_driver(port):
    result = port({"tools/build.sh": "set -e\nnvcc a.cu\n"})
    assert result.problems == [("warning", "build-file", 2)]
    assert "../warp2wave/toolkit/bin/nvcc" in result.findings[0]["help"]
    assert (result.out / "warp2wave/toolkit/bin/nvcc").stat().st_mode & 0o100


def test_a_makefile_that_is_read_through_a_link(tmp_path, shell):
    recipe = b"show:\n\t@nvcc --version | grep -o 'served by hipcc'\n"
    write_tree(tmp_path / "in", {"common.mk": recipe, "Make.linux": recipe, "a/b/notes": b""})
    (tmp_path / "in/a/b/Makefile").symlink_to("../../common.mk")
    run("translate", tmp_path / "in", "-o", tmp_path / "out")
    command = "make -s && ln -s ../../Make.linux Make.inc && make -s -f Make.inc"
    assert shell(tmp_path / "out/a/b", command) == "served by hipcc\n" * 2


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("include config.inc", "config.inc"),
        ("-include $(TOP)/Makedefs", "build/Makedefs"),
        ("SITE ?= site.cfg\ninclude $(SITE)", "site.cfg"),
        ("include arch/$(ARCH)", "arch/linux"),
        ("include $(wildcard *.rules)", "gpu.rules"),
        ("sinclude local.conf", "local.conf.example"),
        ("include outer.mk", "inner"),
    ],
)
def test_included_files_of_any_name(port, line, name):
    others = {"outer.mk": "include inner\n", "arch/README": "Use nvcc.\n", "unused.cfg": "CC = nvcc\n"}
    result = port({"Makefile": f"{line}\n", name: "CC = nvcc\n", **others})
    assert result[name].endswith("warp2wave/toolkit/rocm.mk\nCC = $(W2W_NVCC)\n")
    assert all(map(result.is_unchanged, ["Makefile", *others]))


def test_flags_that_may_be_another_tools_get_no_warning(port):
    makefile = b"LINK = nvcc\nOUT = -o\na:\n\t$(LINK) -keep $(OUT) a\nmatlab: LINK = mex\nmatlab: OUT = -output\n"
    result = port({"Makefile": makefile})
    assert (result.problems, result.notes) == ([], [("build-flag", 4)])


def test_flags_for_other_tools_and_systems_get_no_warning(port):
    makefile = b"PTX = -dlcm=cg\nHOST = -qopenmp\nifdef WINDOWS\nMORE = -openmp\nendif\n"
    assert port({"Makefile": makefile + b"a:\n\tnvcc -Xptxas $(PTX) -Xcompiler=$(HOST) $(MORE) a.cu\n"}).problems == []


def test_the_toolkits_files_are_there_to_be_found(port, shell):
    makefile = b"""CUDA_HOME ?= /usr/local/cuda
FOUND := $(wildcard $(CUDA_HOME)/include/cublas_v2.h $(CUDA_HOME)/lib64/libcudart.so $(CUDA_HOME)/include/cudnn.h)
export CPATH := .
show:
\t@echo $(notdir $(FOUND)) $(shell grep 'define CUDA_VERSION' $(CUDA_HOME)/include/cuda.h | cut -d ' ' -f 3)
\t@g++ -isystem $(CUDA_HOME)/include -DSTREAM=cudaStream_t a.cpp -Wl,-Bstatic -lcudart_static -Wl,-Bdynamic
\t@nvcc -include cuda_runtime.h -DSTREAM=int -c a.cpp
"""
    result = port(
        {"Makefile": makefile, "a.cpp": "#include <cuda_runtime.h>\nSTREAM s;\nint main() { cudaFree(0); }\n"}
    )
    assert shell(result.out, "make -s") == "cublas_v2.h libcudart.so 12040\n"


def test_a_macros_value_that_cannot_be_translated_is_reported(port):
    assert port({"Makefile": b"a:\n\tnvcc -DVOTE=__ballot_sync a.cu\n"}).problems == [("warning", "build-flag", 2)]


def test_a_static_link_is_reported(port):
    makefile = b"LIBS = -static-libgcc\na:\n\tg++ -static a.o $(LIBS) -lcudart_static\n"
    assert port({"Makefile": makefile}).problems == [("warning", "build-flag", 3)]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("configure.ac", "AC_PATH_PROG([NVCC], [nvcc], [])"),
        ("configure", "compiler=$(command -v nvcc)"),
        ("Makefile.am", ".cu.o: ; $(NVCC) -c $<"),
        ("SConstruct", "env = Environment(tools=['default', 'nvcc'])"),
        ("app.pro", "cuda.commands = $$CUDA_DIR/bin/nvcc -c ${QMAKE_FILE_NAME}"),
        ("xmake.lua", 'add_files("src/*.cu")'),
    ],
)
def test_a_build_that_is_not_ported_is_named(port, name, line):
    assert port({"a.cu": "", name: f"\r\n{line}\r\n".encode()}).problems == [("warning", "build-file", 2)]
    assert port({"a.cu": "", name: f"# {line}\n"}).problems == []


def test_a_shipped_generated_file_is_not_made_again(tmp_path, shell):
    files = {"Makefile": "a.c: z.y\n\tno-such-generator z.y\n", "a.c": "", "z.y": ""}
    source = write_tree(tmp_path / "source", files)
    os.utime(source / "z.y", (1_000_000, 1_000_000))
    assert run("translate", source, "-o", tmp_path / "out").exit_code == 0
    assert (tmp_path / "out/z.y").stat().st_mtime == 1_000_000
    assert "up to date" in shell(tmp_path / "out", "make")


@pytest.mark.parametrize("prefix", ["-", "+", "@-", "-@ "])
def test_a_command_may_have_prefixes(port, prefix):
    result = port({"Makefile": f"a: a.cu\n\t{prefix}nvcc a.cu -o a\n"})
    assert (f"\t{prefix}$(W2W_NVCC) a.cu" in result.text, result.findings) == (True, [])
