from porting import run_json


def test_a_linked_header_is_read_once(project, rocm):
    header = "#pragma once\nstruct Pair { cudaStream_t stream; };\n"
    folder = project({"include/deep/pair.h": header, "a.cu": '#include "pair.h"\n#include "include/deep/pair.h"\n'})
    (folder / "pair.h").symlink_to("include/deep/pair.h")
    assert run_json("check", ".", "--compile") == (0, [])
