"""One build file as it is being ported: its edits and its findings."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from warp2wave.builds.comments import comment_spans
from warp2wave.builds.flags import Flag, is_foreign_library, read_flags
from warp2wave.builds.places import Place
from warp2wave.builds.toolkit import named_in
from warp2wave.builds.words import Word
from warp2wave.core.edits import Edit, apply_edits
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.outcomes import NameMapping
from warp2wave.core.packed import Packed
from warp2wave.core.source import Source
from warp2wave.core.tables import Tables
from warp2wave.engine.results import FileResult, TranslateSources
from warp2wave.engine.suppressions import Suppressions, read_suppressions
from warp2wave.workspace.tree import Tree


@dataclass
class Script:
    tree: Tree
    path: str
    source: Source
    place: Place
    tables: Tables
    translate_sources: TranslateSources  # for the CUDA in its strings
    edits: list[Edit] = field(default_factory=list)
    findings: dict[str, Finding] = field(default_factory=dict)  # by message, so that each is said once
    mappings: set[NameMapping] = field(default_factory=set)  # for portable CUDA in its strings
    probed_names: dict[str, str] = field(default_factory=dict)

    @property
    def is_portable(self) -> bool:
        return self.tree.settings.portable

    @property
    def is_setup(self) -> bool:
        """Other Python files may be installed, and could then not import the port's modules."""
        return posixpath.basename(self.path) == "setup.py"

    @cached_property
    def _suppressions(self) -> Suppressions:
        return read_suppressions(self.tree.shown(self.path), self.source, comment_spans(self.path, self.source.text))

    def relative(self, support_file: str) -> str:
        return posixpath.relpath(support_file, posixpath.dirname(self.path) or ".")

    def replace(self, word: Word, text: str) -> None:
        if text != word.text:
            self.edits.append(Edit(word.start, word.end, text))

    def insert_line(self, offset: int, line: str) -> None:
        is_mid_line = offset > self.source.start and self.source.text[offset - 1] not in "\r\n"
        self.edits.append(Edit(offset, offset, self.source.newline * is_mid_line + line + self.source.newline))

    def report(self, severity: Severity, rule: str, word: Word, message: str, help: str) -> None:
        finding = about_file(self.tree.shown(self.path), rule, message, help, severity)
        finding = finding.placed(self.source, word.start, word.end)
        if not self._suppressions.hides(finding):  # or it would stand for a later one that is not silenced
            self.findings.setdefault(message, finding)

    def review_flags(self, words: Sequence[Word], only_for_nvcc: bool = True) -> None:
        """Says what will become of words that go to nvcc. They are translated when the build runs."""
        for use in read_flags([word.text.strip("\"'") for word in words]):
            word = words[use.first]
            if use.flag:
                self.review_flag(word, use.flag)
            elif only_for_nvcc and "$" not in (name := _flag_name(word)):
                message = (
                    f"`{name}` is not a flag of nvcc's that warp2wave knows, so it is taken for the host compiler's"
                )
                self.report(Severity.WARNING, "build-flag", word, message, "remove it if it is meant for device code")

    def review_flag(self, word: Word, flag: Flag) -> None:
        for remark, severity, fate in (
            (flag.refused, Severity.ERROR, "cannot be ported"),
            (flag.warning, Severity.WARNING, "differs"),
            (flag.dropped, Severity.NOTE, "is dropped"),
        ):
            if remark:
                reason, _, help = remark.partition("; ")
                message = f"`{_flag_name(word)}` {fate}: {reason}"
                self.report(severity, "build-flag", word, message, help or "nothing to do")

    def review_library(self, word: Word, name: str) -> None:
        if is_foreign_library(name):
            message = f"the library {name} has no drop-in replacement on ROCm, so whatever links it will not build"
            self.report(
                Severity.WARNING, "build-library", word, message, "port the code that calls it, or leave it out"
            )

    def result(self, rule: str) -> FileResult:
        edits = [] if self._suppressions.covers_all else list(filter(None, map(self._allowed, self.edits)))
        text, lines = apply_edits(self.source, edits)
        output = self.source.encode(text) if edits else None
        needs = named_in([text, *(finding.help for finding in self.findings.values())])
        changes = +Counter({rule: len(edits)})
        findings = self._suppressions.applied(self.findings.values())
        original = Packed(self.source.encode(self.source.text)) if edits else None
        mappings, probed = frozenset(self.mappings), frozenset(self.probed_names.items())
        return FileResult(output, findings, changes, lines, mappings, needs, original, probed_names=probed)

    def _allowed(self, edit: Edit) -> Edit | None:
        if edit.start == edit.end and edit.text.endswith(self.source.newline):
            code = re.search(r"(?m)^[ \t]*[^#\s]", self.source.text)
            return self._suppressions.placed_lines(self.source, edit, code.start() if code else 0)
        return None if self._suppressions.region_at(edit.start, edit.end) else edit


def _flag_name(word: Word) -> str:
    return word.text.strip("\"'").partition("=")[0]
