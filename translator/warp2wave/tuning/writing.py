"""The files of a tuned tree: the sources with their marks, the header of values, and the record."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from warp2wave.core.resources import TEMPLATES
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import render, support_files
from warp2wave.tuning.choices import STORE, Choice, Tuning
from warp2wave.tuning.exemptions import condition
from warp2wave.tuning.formulas import trait_of
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.marks import HEADER, is_guarded, marked
from warp2wave.tuning.occupancy import MOST_THREADS
from warp2wave.workspace.tree import SUPPORT_FOLDER

GUARD_HELPERS = f"{SUPPORT_FOLDER}/bound_guard.h"
ADAPTING = f"{SUPPORT_FOLDER}/adapted_kernels.h"
HELPERS = f"{SUPPORT_FOLDER}/launch_shapes.h"


@dataclass
class TunedFiles:
    project: Project
    kernels: list[Kernel]
    compute_units: dict[str, int]
    wavefront: int
    macros: Mapping[str, list[str]]  # where the build's differ from what is read from its files
    is_recorded: bool = False  # the folder has been tuned before, so its files are written even with no choice

    def of(self, choices: Mapping[Kernel, Choice], is_probing: bool = False) -> dict[str, bytes]:
        """All that may differ from the untuned tree. Probes show which instances a launch of unknown size has."""
        chosen = {kernel: choices[kernel] for kernel in self.kernels if choices.get(kernel)}
        tree = self.project.tree
        files = {**tree.overlay, **marked(self.project, chosen, self.names, self.wavefront, is_probing)}
        if not chosen and not self.is_recorded:
            return files
        rows = [self._row(kernel, choice, is_probing) for kernel, choice in chosen.items()]
        formulas = [kernel.formula for kernel, choice in chosen.items() if kernel.formula and choice.has_formula]
        members = sorted({term.member for each in formulas for term in each.terms if term.member})
        has_guards = any(is_guarded(kernel, choice) for kernel, choice in chosen.items())
        values = {"traits": {trait_of(each): each for each in members}, "has_guards": has_guards}
        header = render("tuning/tuning.h.j2", rows=rows, compute_units=self.compute_units, **values)
        index = self.project.index
        units = {unit for kernel in chosen for site in kernel.launches for unit in index.roots(site.path)}
        macros = {unit: self.macros[unit] for unit in sorted(units & self.macros.keys())}
        record = Tuning({kernel.key: choice for kernel, choice in chosen.items()}, self.compute_units, macros)
        helpers = (TEMPLATES / "tuning/launch_shapes.h").read_bytes()
        files |= {HEADER: header.encode(), HELPERS: helpers, STORE: record.as_json()}
        return files | self._guard_files if has_guards else files

    def _row(self, kernel: Kernel, choice: Choice, is_probing: bool) -> dict[str, object]:
        """The host is compiled once, so its launches must keep to every target's bound."""
        least = min((each.threads for each in choice.bounds.values() if each.threads), default=0)
        threads = str(least // kernel.lanes_per_thread)
        if kernel.formula and choice.has_formula:
            most = MOST_THREADS // kernel.lanes_per_thread
            threads = f"::w2w::tuning::bound_of({kernel.formula.code()}, {threads}, {most})"
        return {
            "name": self.names[kernel],
            "kernel": kernel,
            "choice": choice,
            "threads": least and threads,
            "exemptions": {arch: condition(kernel, each.exempt) for arch, each in choice.bounds.items()},
            "is_guarded": is_guarded(kernel, choice),
            "is_probed": is_probing and choice.has_formula and kernel.unsized,
        }

    @cached_property
    def _guard_files(self) -> dict[str, bytes]:
        """A port keeps the support headers that it has."""
        tree, needed = self.project.tree, support_files([ADAPTING], self.project.assumptions)
        kept = {path: tree.read(path) for path in needed if (tree.root / path).is_file()}
        return needed | kept | {GUARD_HELPERS: (TEMPLATES / "tuning/bound_guard.h").read_bytes()}

    @cached_property
    def names(self) -> dict[Kernel, str]:
        """As they stand in macros. Kernels of one name in several programs are told apart by their files."""
        counts = Counter(kernel.name for kernel in self.kernels)
        return {
            kernel: kernel.name
            + f"_{hashlib.sha256(ascii(kernel.key).encode()).hexdigest()[:6]}" * (counts[kernel.name] > 1)
            for kernel in self.kernels
        }
