"""The protocol of a rule.

A rule is a module in a folder of `warp2wave.passes`. Its file name is its name, and its docstring is its explanation.

    def check(unit: Unit) -> Iterator[Change | Problem]

It is neither run nor imported for a file that lacks all of its `TRIGGERS`, if it has some. `TRIGGERS_IN_VIEW` are
names that may also stand in a header. A folder may have `applies(unit)` for all of its rules.
One that follows calls to find a fault sets `SPARES_LIBRARIES`, and is not run on the files of a library of headers.
One that searches kernels sets `FOR_EVERY_VIEW`, and is run on a header for each includer that gives them other code.
One that looks beyond the file's own translation units has `context(project, path)`, which gives what it sees there.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from types import ModuleType
from typing import NamedTuple

from warp2wave.core.findings import rule_name
from warp2wave.core.outcomes import Change, Problem
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.views import views_of
from warp2wave.workspace.memo import kept


class Rule(NamedTuple):
    module: str
    triggers: frozenset[str]
    triggers_in_view: frozenset[str]
    has_context: bool
    spares_libraries: bool
    is_for_every_view: bool

    @property
    def name(self) -> str:
        return rule_name(self.module)

    @property
    def explanation(self) -> str:
        return (importlib.import_module(self.module).__doc__ or "").strip()

    def applies(self, unit: Unit) -> bool:
        if self.triggers and unit.file.spellings.keys().isdisjoint(self.triggers):
            return False
        if self.spares_libraries and unit.is_of_library:
            return False
        gate = getattr(importlib.import_module(self.module.rpartition(".")[0]), "applies", None)
        return (not gate or gate(unit)) and (not self.triggers_in_view or unit.visible.mentions(*self.triggers_in_view))

    def check(self, unit: Unit) -> Iterable[Change | Problem]:
        outcomes: Iterable[Change | Problem] = importlib.import_module(self.module).check(unit)
        return outcomes

    def context(self, project: Project, path: str) -> object:
        return importlib.import_module(self.module).context(project, path) if self.has_context else None


@cache
def all_rules() -> list[Rule]:
    return kept("rules", _find_rules)


def rules_for(unit: Unit) -> Iterator[tuple[Rule, Unit]]:
    for rule in all_rules():
        views = views_of(unit) if rule.is_for_every_view else [unit]
        yield from ((rule, view) for view in views if rule.applies(view))


def _find_rules() -> list[Rule]:
    folders = (each for each in _modules_in(importlib.import_module("warp2wave.passes")) if hasattr(each, "__path__"))
    return [
        Rule(
            module.__name__,
            frozenset(getattr(module, "TRIGGERS", ())),
            frozenset(getattr(module, "TRIGGERS_IN_VIEW", ())),
            hasattr(module, "context"),
            getattr(module, "SPARES_LIBRARIES", False),
            getattr(module, "FOR_EVERY_VIEW", False),
        )
        for folder in folders
        for module in _modules_in(folder)
    ]


def _modules_in(package: ModuleType) -> list[ModuleType]:
    names = sorted(info.name for info in pkgutil.iter_modules(package.__path__))
    return [importlib.import_module(f"{package.__name__}.{name}") for name in names]
