"""Include paths and macros, read from the build without running it."""

import json

import pytest
from porting import run_json, write_tree

SOURCES = {
    "src/a.cu": '#include "size.h"\nstatic_assert(SIZE == 2 && TILE == 16);\n',
    "first/size.h": "#define SIZE 1\n",
    "second/size.h": "#define SIZE 2\n",
}
DATABASE = [{"directory": "src", "file": "a.cu", "command": "nvcc -I../second -D TILE=16 --run -c a.cu"}]


@pytest.mark.parametrize(
    "build",
    [
        {"Makefile": b"X := $(shell touch ran)\nF = -Isecond\nF += -DTILE=16\na.o:\n\tnvcc $(F) -c src/a.cu\n"},
        {"CMakeLists.txt": "set(A second)\ninclude_directories(${A})\nadd_definitions(-DTILE=16)\n"},
        {"compile_commands.json": json.dumps(DATABASE)},
    ],
    ids=["make", "cmake", "database"],
)
def test_compile_takes_them(rocm, tmp_path, build):
    write_tree(tmp_path, SOURCES | build)
    assert run_json("check", "--compile", tmp_path) == (0, [])
    assert not list(tmp_path.rglob("ran"))
