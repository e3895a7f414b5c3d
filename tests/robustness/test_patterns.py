"""Regular expressions that mean the same in every Python that we support."""

import importlib
import pkgutil
import re
from re import _constants, _parser

import pytest

import warp2wave

STEPS_THAT_UNDO_THEMSELVES = (
    _constants.ATOMIC_GROUP,
    _constants.LITERAL,
    _constants.NOT_LITERAL,
    _constants.IN,
    _constants.ANY,
)


def has_unsafe_repeat(node):
    """Before 3.11.5 a possessive repeat keeps what its failed last round has read. Debian 12 has 3.11.2."""
    match node:
        case (_constants.POSSESSIVE_REPEAT, (_, _, body)) if (
            len(body) > 1 or body[0][0] not in STEPS_THAT_UNDO_THEMSELVES
        ):
            return True
        case tuple() | list() | _parser.SubPattern():
            return any(map(has_unsafe_repeat, node))
    return False


@pytest.mark.parametrize(("pattern", "is_unsafe"), [("x|(a(?:b(?!c))*+)", True), ("(?>b(?!c))*+[ab]++", False)])
def test_an_unsafe_repeat_is_recognised(pattern, is_unsafe):
    assert has_unsafe_repeat(_parser.parse(pattern)) == is_unsafe


def test_groups_under_possessive_repeats_are_atomic():
    names = [each.name for each in pkgutil.walk_packages(warp2wave.__path__, "warp2wave.")]
    patterns = {
        f"{module}.{name}": value
        for module in names
        if not module.endswith("__main__")
        for name, value in vars(importlib.import_module(module)).items()
        if isinstance(value, re.Pattern)
    }
    assert "warp2wave.syntax.tokens._TOKEN" in patterns
    assert [name for name, each in patterns.items() if has_unsafe_repeat(_parser.parse(each.pattern, each.flags))] == []
