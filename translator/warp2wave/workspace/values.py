"""Checking the values in a settings file. A bad one raises ValueError, which says what was expected."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Reader = Callable[[Any], object]


def nearest(word: str, choices: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing."""
    return next((f"; did you mean `{match}`?" for match in difflib.get_close_matches(word, list(choices), 1)), "")


def text(value: object, pattern: str, expected: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
        raise ValueError(f"expected {expected}, not {value!r}")
    return value


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def listed(value: object, expected: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"expected a list of {expected}, not {value!r}")
    return list(value)


def texts(value: object, pattern: str, expected: str) -> tuple[str, ...]:
    return tuple(text(each, pattern, expected) for each in listed(value, expected))


def table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"expected a table, not {value!r}")
    return value


def fields(value: object, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """A table's values as their readers give them, under names that Python can use."""
    values = {}
    for key, given in table(value).items():
        if key not in readers:
            raise ValueError(f"unknown setting `{key}`{nearest(key, readers)}")
        try:
            values[key.replace("-", "_")] = readers[key](given)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from error
    return values
