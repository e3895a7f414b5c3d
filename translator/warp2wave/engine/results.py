"""What becomes of one file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from warp2wave.core.edits import LineMap
from warp2wave.core.findings import Finding
from warp2wave.core.outcomes import NameMapping
from warp2wave.core.packed import Packed
from warp2wave.engine.suppressions import Suppressions
from warp2wave.workspace.tree import Tree


@dataclass(frozen=True)
class FileResult:
    output: bytes | None = None  # None if nothing changes
    findings: list[Finding] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)  # by rule
    lines: LineMap = field(default_factory=LineMap)
    mappings: frozenset[NameMapping] = frozenset()
    needs: frozenset[str] = frozenset()  # the files of the stand-in toolkit that a build file names
    original: Packed[bytes] | None = None  # of a file that changes, which the output may replace on disk
    suppressions: Suppressions = field(default_factory=Suppressions)  # for findings that come later, as hipcc's do
    probed_names: frozenset[tuple[str, str]] = frozenset()  # CUDA's names in a CMake file, each with HIP's


TranslateSources = Callable[[Tree], dict[str, FileResult]]
