"""The headers that a tree's build makes, as far as its files show without being run."""

import posixpath
import re
from contextlib import suppress

from warp2wave.core.source import LimitError
from warp2wave.workspace.tree import EntryKind, Tree

_TEMPLATE = re.compile(r"(.+\.\w+?)(?:\.(?:in|cmake|cmakein|template|tpl|j2|m4))+")
_BUILD_FILE = re.compile(r"CMakeLists\.txt|(?:GNUm|[Mm])akefile.*|configure(?:\.ac)?|meson\.build|.+\.(?:cmake|mk)")
_MAKING = re.compile(
    rb"""\b(?:configure_file|add_custom_command|ac_config_headers?)\s*\([^)]*
       | \bfile\s*\(\s*(?:write|generate|configure|append)[^)]*
       | ^[^\s:=\#][^\n:=]*:(?!=)  # the targets of a rule
       | >\s*\S+""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_EXPORT_HEADER = re.compile(rb"generate_export_header\s*\(\s*([\w-]+)([^)]*)", re.IGNORECASE)
_FILE_NAME = re.compile(rb"[\w+-][\w.+-]*\.\w+")


def made_file_names(tree: Tree) -> frozenset[str]:
    """Without their folders, which builds compute."""
    names = set()
    for path in (path for path, kind in tree.entries.items() if kind is EntryKind.FILE):
        name = posixpath.basename(path)
        if template := _TEMPLATE.fullmatch(name):
            names.add(template[1])
        if _BUILD_FILE.fullmatch(name):
            with suppress(OSError, LimitError):  # porting reports these
                names.update(_named_as_outputs(tree.read(path)))
    return frozenset(names)


def _named_as_outputs(script: bytes) -> list[str]:
    passages = _MAKING.findall(script)
    passages += (target.lower() + b"_export.h" + options for target, options in _EXPORT_HEADER.findall(script))
    return [name.decode() for name in _FILE_NAME.findall(b" ".join(passages))]
