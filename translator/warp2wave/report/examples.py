"""The bad and good example of each rule, from `rules/examples`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from warp2wave.core.resources import RULES
from warp2wave.core.tables import read_table
from warp2wave.report.printable import printable

_USUAL_FILE = "a.cu"

Files = Mapping[str, str]


@dataclass(frozen=True)
class Listing:
    caption: str  # backticks mark code
    path: str = ""
    text: str = ""


@dataclass(frozen=True)
class Example:
    bad: Files = field(default_factory=dict)
    good: Files = field(default_factory=dict)
    beside: Files = field(default_factory=dict)  # in both trees
    is_rewrite: bool = False  # the good files are the translation of the bad
    command: str | None = None
    bad_encoding: str = "utf-8"
    arises: str = ""  # in place of files, where none can cause the finding

    def listings(self) -> Iterator[Listing]:
        if self.arises:
            yield Listing(f"How it arises: {self.arises}")
            return
        if self.command:
            yield Listing(f"With `warp2wave {self.command}`:")
        yield from _side("Given", self.beside, {})
        bad, good = ("Before", "After") if self.is_rewrite else ("Bad", "Good")
        encoding = "" if self.bad_encoding == "utf-8" else f" in {self.bad_encoding.upper()}"
        yield from _side(bad + encoding, self.bad, self.good)
        yield from _side(good, self.good, self.bad)


def _side(label: str, files: Files, others: Files) -> Iterator[Listing]:
    for path, text in files.items():
        lines = ("\t".join(map(printable, line.split("\t"))) for line in text.splitlines())
        yield Listing(f"{label}, `{path}`:", path, "\n".join(lines))
    if not files and others:
        yield Listing(f"{label}: no {' or '.join(f'`{path}`' for path in others)}.")


@cache
def rule_examples() -> dict[str, Example]:
    tables = map(read_table, sorted(RULES.glob("examples/*.toml")))
    return {rule: _example(row) for table in tables for rule, row in table.items()}


def _example(row: Mapping[str, Any]) -> Example:
    values = {key.replace("-", "_"): value for key, value in row.items()}
    path = values.pop("file", _USUAL_FILE)
    if "becomes" in values:
        values |= {"good": values.pop("becomes"), "is_rewrite": True}
    values |= {side: {path: values[side]} for side in ("bad", "good") if isinstance(values.get(side), str)}
    return Example(**values)
