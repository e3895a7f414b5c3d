"""Where a build file's `#` comments are."""

import re
from collections.abc import Iterator

_LINE_STRING = r""" "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' """
# Strings are matched too, so that a `#` in one starts nothing.
_PYTHON = rf""" (?P<quotes>"{{3}}|'{{3}})(?:\\.|[^\\])*?(?P=quotes) | {_LINE_STRING} | (?P<comment>\#[^\r\n]*) """
_CMAKE = r"""
    (?P<comment>\#\[(?P<outer>=*)\[.*?\](?P=outer)\] | \#[^\r\n]*)
  | "(?:\\.|[^"\\])*" | \[(?P<inner>=*)\[.*?\](?P=inner)\] | \\."""
_SHELL = rf""" {_LINE_STRING} | \\. | (?<![${{])(?P<comment>\#[^\r\n]*) """


def comment_spans(path: str, text: str) -> Iterator[tuple[int, int]]:
    is_python = path.endswith((".py", ".bzl", ".bazel", "BUILD", "meson.build"))
    pattern = _PYTHON if is_python else _CMAKE if path.endswith((".cmake", "CMakeLists.txt")) else _SHELL
    yield from (match.span() for match in re.finditer(pattern, text, re.VERBOSE | re.DOTALL) if match["comment"])
