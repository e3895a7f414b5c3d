"""The protocol of a rule.

A rule is a module under `warp2wave.passes`. Its file name is its name, and its docstring is its explanation. It has

    def check(unit: Unit) -> Iterator[Change | Problem]

and, if it must know something about other files first, `survey(file: LexedFile)`, whose results `Unit.surveys` gives.
One that looks beyond the file's own translation units has `context(project, path)`, which gives what it sees there.

A folder of rules with neither may have `applies(unit)`. It is then not even imported for other files.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from warp2wave.core.findings import rule_name
from warp2wave.core.outcomes import Change, Problem
from warp2wave.syntax.lexed import LexedFile


@dataclass(frozen=True)
class Rule:
    name: str
    explanation: str
    check: Callable[[Any], Iterable[Change | Problem]]
    survey: Callable[[LexedFile], object] | None
    context: Callable[[Any, str], object] | None


def all_rules() -> list[Rule]:
    return [rule for subject in _subjects() for rule in _rules_in(subject)]


def rules_for(unit: object | None) -> list[Rule]:
    """Those that can have something to say of the unit, or with None, of any."""
    gates = ((subject, getattr(subject, "applies", None)) for subject in _subjects())
    return [rule for subject, gate in gates if not gate or (unit and gate(unit)) for rule in _rules_in(subject)]


@cache
def _subjects() -> list[ModuleType]:
    return [each for each in _modules_in(importlib.import_module("warp2wave.passes")) if hasattr(each, "__path__")]


@cache
def _rules_in(subject: ModuleType) -> list[Rule]:
    return [
        Rule(
            rule_name(each.__name__),
            (each.__doc__ or "").strip(),
            each.check,
            vars(each).get("survey"),
            vars(each).get("context"),
        )
        for each in _modules_in(subject)
    ]


def _modules_in(package: ModuleType) -> list[ModuleType]:
    names = sorted(info.name for info in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package.__name__}.{name}") for name in names]
