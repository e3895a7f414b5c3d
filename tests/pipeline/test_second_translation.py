"""The `port` fixture asserts that no edits collide, and that a second translation changes nothing."""

import pytest


@pytest.mark.parametrize("name", ["a.cu", "a.cpp"])
@pytest.mark.parametrize(
    ("header", "pair"), [("thrust/sort.h", "thrust::pair"), ("cub/cub.cuh", "w2w::cuda::std::pair")]
)
def test_a_pair_of_libcudacxx_where_thrust_is_opened(port, name, header, pair):
    result = port(
        {name: f"#include <{header}>\nusing namespace thrust;\ncuda::std::pair<int, int> p;\nauto q = cuda::par;\n"}
    )
    assert f"\n{pair}<int, int> p;\nauto q = hip::par;\n" in result.text


def test_a_systems_header_is_not_taken_for_the_support_header_of_its_name(port):
    load = '__global__ void k(int* p) { asm("ld.global.u32 %0, [%1];" : "=r"(*p) : "l"(p)); }\n'
    result = port({"a.cu": f"#include <memory.h>\n{load}", "b.cu": "__device__ float2 padded{1};\n"})
    assert "ptx/memory.h" in result.text
    assert "vector_types" not in result.text
