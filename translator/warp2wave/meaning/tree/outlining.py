"""Outlining files, and remembering their outlines by content."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

from warp2wave.core.findings import Finding
from warp2wave.core.source import LimitError, Source
from warp2wave.core.tables import Tables
from warp2wave.core.workers import Progress, map_files, no_progress
from warp2wave.meaning.tree.outline import Outline, make_outline
from warp2wave.syntax.compilers import Assumptions
from warp2wave.syntax.conditions import MacroState
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.limits import check_brackets
from warp2wave.syntax.tokens import integer_value
from warp2wave.workspace.memo import Memo, digest
from warp2wave.workspace.skipped_files import failure
from warp2wave.workspace.tree import Tree


@dataclass
class Reader:
    tree: Tree
    tables: Tables
    memo: Memo
    contents: dict[str, bytes] = field(default_factory=dict)  # a digest of each file that has been read

    @cached_property
    def assumptions(self) -> Assumptions:
        settings, defines = self.tree.settings, dict[str, int | MacroState]()
        for name, equals, text in (define.partition("=") for define in settings.defines):
            value = integer_value(text) if equals else 1
            defines[name] = MacroState.DEFINED if value is None else value
        return Assumptions(
            settings.cuda_arch,
            settings.cuda_version,
            defines,
            ignores_rocm_arms=settings.ignore_rocm_arms,
            reports_shared_limit=settings.nvidia_shared_limit,
        )

    def outlines(
        self, files: Mapping[str, Assumptions], progress: Progress = no_progress
    ) -> dict[str, Outline | Finding]:
        keys = {path: self.key(path, assumptions) for path, assumptions in files.items()}
        return self.memo.each(keys, lambda fresh: map_files(partial(_outline, self), files, fresh, "Reading", progress))

    def key(self, path: str, assumptions: Assumptions) -> bytes:
        if path not in self.contents and self.memo.is_kept:
            try:
                self.contents[path] = hashlib.blake2b(self.tree.read(path), digest_size=16).digest()
            except (OSError, LimitError) as error:
                self.contents[path] = digest(error)
        return digest("outline", path, self.contents.get(path), self._settings, assumptions)

    @cached_property
    def _settings(self) -> bytes:
        return digest(self.tree.settings, self.tree.shown(""))


def _outline(reader: Reader, files: Mapping[str, Assumptions], path: str) -> Outline | Finding:
    try:
        file = LexedFile(Source(reader.tree.read(path)), files[path])
        check_brackets(file.code, [directive.tokens for directive in file.directives])
        outline = make_outline(path, file, reader.tables)
    except Exception as error:
        return failure(reader.tree, path, error)
    file.release()
    return outline
