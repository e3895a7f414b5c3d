"""The `[verify]` settings: how a project is built and run, and what counts as the same result."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from warp2wave.workspace.values import Reader, fields, flag, listed, table, text

TEXT, NPY = "text", "npy"
RAW_TYPES = (
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("bfloat16", "float16", "float32", "float64", "complex64", "complex128"),
)
MEBIBYTE = 1 << 20


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-3
    atol: float = 1e-4


@dataclass(frozen=True)
class OutputFile:
    path: str  # from the folder in which the case runs
    type: str
    expect: Path | None = None
    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Case:
    name: str = ""
    build: str | None = None
    hip_build: str | None = None
    run: str | None = None
    status: int = 0
    expect: Path | None = None
    files: tuple[OutputFile, ...] = ()
    pass_pattern: re.Pattern[str] | None = None
    fail_pattern: re.Pattern[str] | None = None
    ignore: tuple[re.Pattern[str], ...] = ()
    unordered: bool = False
    rtol: float = Tolerance.rtol
    atol: float = Tolerance.atol
    time_limit: float = 600
    build_time_limit: float = 3600
    output_limit: float = 64  # mebibytes

    def tolerance(self, file: OutputFile | None = None) -> Tolerance:
        return Tolerance(
            file.rtol if file and file.rtol is not None else self.rtol,
            file.atol if file and file.atol is not None else self.atol,
        )


@dataclass(frozen=True)
class Cases:
    defaults: Case = field(default_factory=Case)
    named: tuple[Case, ...] = ()


def read_cases(value: object, folder: Path) -> Cases:
    """Every key of a case may also stand directly under `[verify]`, for all of them."""
    shared = fields(value, {**_readers(folder), "cases": table})
    tables = shared.pop("cases", {})
    defaults = Case(**shared)
    if not tables and defaults.run:
        tables = {"default": {}}
    named = []
    for name, own in tables.items():
        try:
            named.append(replace(defaults, name=name, **fields(own, _readers(folder))))
            if not named[-1].run:
                raise ValueError("it needs a `run` command")
        except ValueError as error:
            raise ValueError(f"case `{name}`: {error}") from error
    return Cases(defaults, tuple(named))


def overridden(case: Case, options: Mapping[str, object]) -> Case:
    """With the command line's values. Its patterns to ignore add to those of the settings."""
    given = {key.replace("_", "-"): value for key, value in options.items() if value is not None}
    values = fields(given, _readers(Path()))
    return replace(case, **values | {"ignore": case.ignore + values.get("ignore", ())})


def _readers(folder: Path) -> dict[str, Reader]:
    command = partial(text, pattern=r"\s*[^\s\0][^\0]*", expected="a shell command")
    return {
        "build": command,
        "hip-build": command,
        "run": command,
        "status": _status,
        "expect": lambda value: folder / _path(value),
        "files": lambda value: tuple(_file(each, folder) for each in listed(value, "files")),
        "pass-pattern": _pass_pattern,
        "fail-pattern": _pattern,
        "ignore": lambda value: tuple(map(_pattern, listed(value, "regular expressions"))),
        "unordered": flag,
        "rtol": _amount,
        "atol": _amount,
        "time-limit": _limit,
        "build-time-limit": _limit,
        "output-limit": _limit,
    }


def _file(value: object, folder: Path) -> OutputFile:
    types = (TEXT, NPY, *RAW_TYPES)
    readers: dict[str, Reader] = {
        "path": _inner_path,
        "type": lambda value: text(value, "|".join(types), f"one of {', '.join(types)}"),
        "expect": lambda value: folder / _path(value),
        "rtol": _amount,
        "atol": _amount,
    }
    values = fields({"path": value} if isinstance(value, str) else value, readers)
    if "path" not in values:
        raise ValueError("a file needs a `path`")
    values.setdefault("type", NPY if values["path"].lower().endswith(".npy") else TEXT)
    return OutputFile(**values)


def _path(value: object) -> str:
    return text(value, r"[^\0]+", "a path")


def _inner_path(value: object) -> str:
    path = PurePosixPath(_path(value))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError(f"expected a path inside the project, not {value!r}")
    return str(path)


def _pattern(value: object) -> re.Pattern[str]:
    try:
        return re.compile(text(value, r"(?s).*", "a regular expression"), re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise ValueError(f"{value!r} is not a regular expression: {error}") from error


def _pass_pattern(value: object) -> re.Pattern[str]:
    if (pattern := _pattern(value)).search(""):
        raise ValueError(f"{value!r} would pass a program that prints nothing")
    return pattern


def _status(value: object) -> int:
    if type(value) is not int or not 0 <= value <= 255:
        raise ValueError(f"expected an exit status from 0 to 255, not {value!r}")
    return value


def _amount(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"expected a number that is not negative, not {value!r}")
    return value


def _limit(value: object) -> float:
    if not (amount := _amount(value)):
        raise ValueError("expected a number above 0")
    return amount
