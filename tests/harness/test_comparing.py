import io
import re

import numpy as np
import pytest

from warp2wave.harness.compare_arrays import compare_arrays, read_array
from warp2wave.harness.compare_text import compare_lines, kept_lines
from warp2wave.workspace.cases import Tolerance


def compared(expected, actual, ignore=(), unordered=False):
    encoded = (each if isinstance(each, bytes) else each.encode() for each in (expected, actual))
    lines = (kept_lines(each, [re.compile(pattern) for pattern in ignore], unordered) for each in encoded)
    return compare_lines("output", *lines, Tolerance())


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("sum = 1000.0", "sum = 1000.9"),
        ("x=0.00001,y=-2.5e+03;", "x=-0.00001,y=-2.501e+03;"),
        ("mean 1", "mean 1.00001"),
        ("1e-07 nan -inf 0.0", "2e-07 -nan -inf -0.0"),
        ("took 3.5000ms.", "took 3.5001ms."),
        ("[   1.0    2.0]", "[1.0 2.0]"),
        ("a\r\nb\r\n\r\n", "a\nb"),
        ("\ufeffé 1\n".encode(), "é 1\n"),
        ("é 1\r\n".encode("utf-16"), "é 1\n"),
        (b"\xff 1", b"\xff 1"),
    ],
)
def test_equal_text(expected, actual):
    assert compared(expected, actual).differing == 0


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("sum = 1000.0", "sum = 1001.1"),
        ("count 1000000.", "count 1000001."),
        ("9007199254740993", "9007199254740992"),
        ("hash 12e45678", "hash 12e45679"),
        ("hash 0000beef", "hash 0000bee0"),
        ("v 1.2.30000", "v 1.2.30001"),
        ("10000.0.1", "10001.0.1"),
        ("1.0", "nan"),
        ("inf", "1e+308"),
        ("inf", "-inf"),
        ("1 2", "12"),
        ("5", "-5"),
        ("a b", "a b c"),
        ("a\nb", "a"),
        ("", "a"),
        ("a, b", "a; b"),
        ("9" * 5000, "8" * 5000),
        (b"\xff", b"\xfe"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_different_text(expected, actual):
    result = compared(expected, actual)
    assert 0 < result.differing <= result.values


def test_a_mismatch_gives_the_first_the_count_and_the_worst():
    result = compared("time 1\n1.0 2.0\n3.0 4.0\n", "time 7\n1.0 2.5\n3.0 9.0\n", ignore=["^time"])
    assert str(result) == (
        "output differs in 2 of 4 values, first at line 2: expected `1.0 2.0`, got `1.0 2.5`; "
        "the worst error is 5 at line 3 (expected 4.0, got 9.0)"
    )


def test_unordered_lines_pair_up_despite_rounding():
    expected, actual = "1.00001 a\n1.00002 b\n", "1.00001 b\n1.00002 a\n"
    assert compared(expected, actual).differing
    assert not compared(expected, actual, unordered=True).differing


def test_arrays_name_indices():
    expected = np.arange(6, dtype=np.float32).reshape(2, 3)
    actual = expected + np.float32([[0, 0.5, 0], [0, 1e-5, 8]])
    result = compare_arrays("a", expected, actual, Tolerance())
    assert (result.differing, result.first.place, result.worst.place) == (2, "index [0, 1]", "index [1, 2]")


@pytest.mark.parametrize(
    ("expected", "actual", "differing"),
    [
        (np.float16([np.nan, np.inf, 1, 1]), np.float16([np.nan, np.inf, np.nan, np.inf]), 2),
        (np.int64([2**62, -(2**63)]), np.int64([2**62 + 1, 2**63 - 1]), 2),
        (np.complex64([1 + 1j, 1j]), np.complex64([1.0001 + 1j, -1j]), 1),
        (np.zeros((2, 3)), np.zeros((3, 2)), 6),
        (np.array([True, False]), np.array([True, True]), 1),
        (np.float32(1), np.float32(2), 1),
    ],
)
def test_arrays_of_every_kind(expected, actual, differing):
    assert compare_arrays("a", np.asarray(expected), np.asarray(actual), Tolerance()).differing == differing


def test_raw_bfloat16():
    assert read_array(bytes([0x80, 0x3F, 0x20, 0xC0]), "bfloat16").tolist() == [1, -2.5]


def test_an_npy_file_cannot_bring_objects():
    stream = io.BytesIO()
    np.save(stream, np.array([{}], dtype=object))
    for data in (stream.getvalue(), b"", b"text"):
        with pytest.raises(ValueError, match=r"."):
            read_array(data, "npy")
