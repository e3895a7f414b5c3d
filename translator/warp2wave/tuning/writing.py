"""The files of a tuned tree: the sources with their marks, the header of values, and the record."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from warp2wave.core.resources import TEMPLATES
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import render
from warp2wave.tuning.choices import STORE, Choice, Tuning
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.marks import HEADER, marked
from warp2wave.workspace.tree import SUPPORT_FOLDER

HELPERS = f"{SUPPORT_FOLDER}/launch_shapes.h"


@dataclass
class TunedFiles:
    project: Project
    kernels: list[Kernel]
    compute_units: dict[str, int]
    wavefront: int
    is_recorded: bool = False  # the folder has been tuned before, so its files are written even with no choice

    def of(self, choices: Mapping[Kernel, Choice]) -> dict[str, bytes]:
        """All that may differ from the untuned tree."""
        chosen = {kernel: choices[kernel] for kernel in self.kernels if choices.get(kernel)}
        tree = self.project.tree
        files = {**tree.overlay, **marked(self.project, chosen, self._names, self.wavefront)}
        if not chosen and not self.is_recorded:
            return files
        rows = [{"name": self._names[kernel], "kernel": kernel, "choice": choice} for kernel, choice in chosen.items()]
        header = render("tuning/tuning.h.j2", rows=rows, compute_units=self.compute_units)
        record = Tuning({kernel.key: choice for kernel, choice in chosen.items()}, self.compute_units)
        helpers = (TEMPLATES / "tuning/launch_shapes.h").read_bytes()
        return files | {HEADER: header.encode(), HELPERS: helpers, STORE: record.as_json()}

    @cached_property
    def _names(self) -> dict[Kernel, str]:
        """As they stand in macros. Kernels of one name in several programs are told apart by their files."""
        counts = Counter(kernel.name for kernel in self.kernels)
        return {
            kernel: kernel.name
            + f"_{hashlib.sha256(ascii(kernel.key).encode()).hexdigest()[:6]}" * (counts[kernel.name] > 1)
            for kernel in self.kernels
        }
