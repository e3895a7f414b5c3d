"""Settings, from `warp2wave.toml` or `[tool.warp2wave]` in pyproject.toml."""

import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.core.targets import DEFAULT_ARCH, HIP_VERSIONS, gpu_targets
from warp2wave.workspace.cases import Cases, read_cases
from warp2wave.workspace.pins import Pin, read_pins
from warp2wave.workspace.text import read_text
from warp2wave.workspace.values import Reader, fields, flag, nearest, table, text, texts

SETTINGS_FILE = "warp2wave.toml"
FORMAT_VERSION = 1
_NAME = r"[A-Za-z_]\w*"
_ROW_VALUES = {
    "names": rf"(?:(?:::)?{_NAME}(?:::{_NAME})*)?",
    "headers": r"[\w./+-]+",
}


@dataclass(frozen=True)
class Settings:
    file: Path | None = None
    arch: str = DEFAULT_ARCH
    cuda_arch: int = 80
    cuda_version: tuple[int, int] = (12, 4)
    hip_version: str = HIP_VERSIONS[-1]  # the oldest that the port must build on
    portable: bool = False
    ignore_rocm_arms: bool = False
    nvidia_shared_limit: bool = False
    clamp_shifts: bool = True
    saturate_casts: bool = True
    std: str = "c++17"
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    baseline: Path | None = None
    severity: dict[str, str] = field(default_factory=dict)  # by rule; the engine knows the names, and checks them
    names: dict[str, dict[str, Any]] = field(default_factory=dict)
    headers: dict[str, dict[str, Any]] = field(default_factory=dict)
    tune: dict[str, Pin] = field(default_factory=dict)
    verify: Cases = field(default_factory=Cases)

    def overridden(
        self, arch: str | None, cuda_arch: str | None, portable: bool = False, ignore_rocm_arms: bool = False
    ) -> "Settings":
        """With the command line's values, which win."""
        given = {"arch": arch, "cuda-arch": cuda_arch, "portable": portable or None}
        given["ignore-rocm-arms"] = ignore_rocm_arms or None
        return _apply(self, {key: value for key, value in given.items() if value is not None}, "--")


def load_settings(path: Path) -> Settings:
    """The settings that govern `path`: the nearest ones at or above it, within its repository."""
    for folder in (path, *path.parents):
        for file in (folder / SETTINGS_FILE, folder / "pyproject.toml"):
            if (given := _read(file)) is not None:
                return _apply(Settings(file), given, f"{file}: ")
        if (folder / ".git").exists():
            break
    return Settings()


def _read(file: Path) -> dict[str, Any] | None:
    """None only where the file is known to hold no settings."""
    if not os.path.lexists(file):
        return None
    if not file.is_file():
        is_dangling = file.is_symlink() and not file.exists()
        raise UsageError(
            f"{file}: " + (f"cannot follow the link to {file.readlink()}" if is_dangling else "not a file")
        )
    is_own = file.name == SETTINGS_FILE
    content = read_text(file, is_utf8=not is_own)  # as pip reads a pyproject.toml
    # A mistake in other tools' settings is theirs to report. With a NUL, the file is no text that can be searched.
    if not is_own and not re.search(r"warp2wave|\0", content):
        return None
    try:
        document = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file}: {_syntax_error(error, content)}") from error
    tools = document.get("tool")
    if isinstance(tools, dict) and "warp2wave" in tools:
        if not isinstance(nested := tools["warp2wave"], dict):
            raise UsageError(f"{file}: expected the table `[tool.warp2wave]`, not {nested!r}")
        return nested
    if not is_own and "warp2wave" in document:
        raise UsageError(f"{file}: `warp2wave` is not read here; put the settings under `[tool.warp2wave]`")
    return document if is_own else None


def _syntax_error(error: tomllib.TOMLDecodeError, content: str) -> str:
    """With the line in escapes, which show a no-break space or a lone carriage return."""
    if "\0" in content:
        return f"not TOML in UTF-8: {error}"
    place = re.search(r"at line (\d+)", str(error))
    line = place and content.split("\n")[int(place[1]) - 1].removesuffix("\r")
    return f"{error}: {line[:80]!r}" if line else str(error)


def _apply(settings: Settings, given: dict[str, Any], where: str) -> Settings:
    folder = settings.file.parent if settings.file else Path()
    readers: dict[str, Reader] = {
        "version": _format_version,
        "arch": _arch,
        "cuda-arch": _cuda_arch,
        "cuda-version": _cuda_version,
        "hip-version": _hip_version,
        "portable": flag,
        "ignore-rocm-arms": flag,
        "nvidia-shared-limit": flag,
        "clamp-shifts": flag,
        "saturate-casts": flag,
        "std": lambda value: text(value, r"(?:c|gnu)\+\+\d\w", 'a standard such as "c++17"'),
        "include-dirs": lambda value: tuple(
            Path(os.path.realpath(folder / each)) for each in texts(value, r"[^\0]+", "folders")
        ),
        "defines": lambda value: texts(value, rf"{_NAME}(?:=[^\0]*)?", '"NAME" or "NAME=VALUE"'),
        "exclude": lambda value: texts(value, r".+", "patterns as in .gitignore"),
        "baseline": lambda value: folder / text(value, r"[^\0]+", "a file's path"),
        "severity": _severities,
        "names": lambda value: _rows(value, "names"),
        "headers": lambda value: _rows(value, "headers"),
        "tune": read_pins,
        "verify": lambda value: read_cases(value, folder),
    }
    try:  # a newer format explains unknown keys, so the version is read first
        values = fields(dict(sorted(given.items(), key=lambda item: item[0] != "version")), readers)
    except ValueError as error:
        raise UsageError(f"{where}{error}") from error
    values.pop("version", None)
    return replace(settings, **values)


def _format_version(value: object) -> None:
    if value not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise ValueError(f"this release reads format {FORMAT_VERSION}, not {value!r}; upgrade warp2wave")


def _arch(value: object) -> str:
    if not isinstance(value, str) or value not in gpu_targets():
        raise ValueError(f"expected one of {', '.join(gpu_targets())}, not {value!r}")
    return value


def _cuda_arch(value: object) -> int:
    match = re.fullmatch(r"(?:sm_|compute_)?([3-9]|1[0-2])\.?(\d)[af]?", str(value))
    if not match:
        raise ValueError(f"expected a compute capability such as 80, 8.0 or sm_80, not {value!r}")
    return int(match[1] + match[2])


def _cuda_version(value: object) -> tuple[int, int]:
    match = re.fullmatch(r"(1[1-3])(?:\.(\d))?(?:\.\d+)?", str(value))
    if not match:
        raise ValueError(f'expected a CUDA version from 11 to 13, such as "12.4", not {value!r}')
    return int(match[1]), int(match[2] or 0)


def _hip_version(value: object) -> str:
    """What follows the minor number, as in hipconfig's 6.4.43484-123eb5128, makes no difference."""
    match = re.fullmatch(r"(?i)(?:(?:hip|rocm)[ -]?|v)?(\d+)(?:\.(\d+)(?:\.[\w.-]+)?)?", str(value).strip())
    version = match and f"{match[1]}.{match[2] or 0}"
    if version not in HIP_VERSIONS:
        raise ValueError(f"expected the oldest HIP to build on, one of {', '.join(HIP_VERSIONS)}, not {value!r}")
    return str(version)


def _severities(given: object) -> dict[str, str]:
    expected = '"error", "warning", "note" or "off"'
    return {
        rule: text(level, "error|warning|note|off", f"{expected} for `{rule}`") for rule, level in table(given).items()
    }


def _rows(given: object, section: str) -> dict[str, dict[str, Any]]:
    patterns = {"hip": _ROW_VALUES[section], "help": ".+"}
    if section == "names":
        patterns |= {"include": _ROW_VALUES["headers"], "note": ".+", "warning": ".+"}
    rows = {name: row if isinstance(row, dict) else {"hip": row} for name, row in table(given).items()}
    for name, row in rows.items():
        for key, value in row.items():
            if key not in patterns:
                quoting = '; a name with a dot needs quotes, as in "cuda.h"' if section == "headers" else ""
                raise ValueError(f"`{name}` has the unknown key `{key}`{nearest(key, patterns) or quoting}")
            text(value, patterns[key], f"a valid `{key}` for `{name}`")
    return rows
