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
