"""What tuning chose for each kernel, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.workspace.formats import DAMAGE, read_record
from warp2wave.workspace.tree import SUPPORT_FOLDER

STORE = f"{SUPPORT_FOLDER}/tuning.json"
FORMAT_VERSION = 1

Arguments = tuple[tuple[str, int], ...]  # those of a template's instance that are numbers, by name


@dataclass(frozen=True)
class Bound:
    """On one target. With neither value, the kernel keeps only the first argument of its own bounds."""

    threads: int | None = None
    waves: int | None = None  # the least on each SIMD
    evidence: str = field(default="", compare=False)
    formula: str = ""  # for each instance's own bound, of which `threads` is then the least
    exempt: tuple[Arguments, ...] = ()  # the instances that the formula would make worse


@dataclass(frozen=True)
class Shape:
    block: int
    is_everywhere: bool = False  # and not only where a block is not whole wavefronts
    blocks_per_unit: int = 0  # for a grid-stride loop whose grid is sized to fill the GPU


@dataclass(frozen=True)
class Choice:
    bounds: dict[str, Bound] = field(default_factory=dict)  # by architecture
    shape: Shape | None = None

    def with_bound(self, arch: str, bound: Bound | None) -> "Choice":
        others = {name: each for name, each in self.bounds.items() if name != arch}
        return replace(self, bounds=dict(sorted((others | ({arch: bound} if bound else {})).items())))

    @property
    def has_formula(self) -> bool:
        return any(each.formula for each in self.bounds.values())

    @property
    def is_bounded(self) -> bool:
        return any(each.threads for each in self.bounds.values())

    def __bool__(self) -> bool:
        return bool(self.bounds or self.shape)


@dataclass(frozen=True)
class Tuning:
    choices: dict[str, Choice] = field(default_factory=dict)  # by the kernel's file and name
    compute_units: dict[str, int] = field(default_factory=dict)  # of each tuned architecture, in the order of tuning
    macros: dict[str, list[str]] = field(default_factory=dict)  # that a run of the build showed, by translation unit

    def as_json(self) -> bytes:
        kernels = {key: asdict(choice) for key, choice in sorted(self.choices.items()) if choice}
        stored = {"version": FORMAT_VERSION, "compute_units": self.compute_units, "kernels": kernels}
        return (json.dumps(stored | ({"macros": self.macros} if self.macros else {}), indent=1) + "\n").encode()


def read_tuning(folder: Path) -> Tuning:
    file = folder / STORE
    try:
        stored = read_record(file, FORMAT_VERSION)
        choices = {
            key: Choice(
                {arch: _bound(each) for arch, each in row["bounds"].items()}, row["shape"] and Shape(**row["shape"])
            )
            for key, row in stored["kernels"].items()
        }
        macros = {path: [str(each) for each in defines] for path, defines in stored.get("macros", {}).items()}
        tuning = Tuning(choices, dict(stored["compute_units"]), macros)
        _check_numbers(tuning)
        return tuning
    except (FileNotFoundError, NotADirectoryError):
        return Tuning()
    except DAMAGE as error:
        raise UsageError(f"{file} is damaged ({error}); restore it, or delete it and tune again") from error


def _bound(stored: dict[str, Any]) -> Bound:
    exempt = tuple(tuple((str(name), int(value)) for name, value in each) for each in stored.get("exempt", ()))
    return replace(Bound(**stored), exempt=exempt)


def _check_numbers(tuning: Tuning) -> None:
    """They go into a header."""
    numbers: list[object] = [*tuning.compute_units.values()]
    for choice in tuning.choices.values():
        numbers += (n for bound in choice.bounds.values() for n in (bound.threads, bound.waves) if n is not None)
        numbers += (choice.shape.block, choice.shape.blocks_per_unit) if choice.shape else ()
    if wrong := [number for number in numbers if type(number) is not int]:
        raise ValueError(f"expected a whole number, not {wrong[0]!r}")
