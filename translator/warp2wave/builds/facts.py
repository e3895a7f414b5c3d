"""The include paths and macros that a tree's build gives each source, found without running anything."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from warp2wave.builds.cmake_syntax import read_commands
from warp2wave.builds.database import CompileCommand, find_databases, read_database, unreadable_database
from warp2wave.builds.flags import read_flags
from warp2wave.builds.make_syntax import REFERENCE, read_lines
from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.torch_facts import extension_flags
from warp2wave.core.findings import Finding
from warp2wave.core.source import Source
from warp2wave.workspace.cache import cached
from warp2wave.workspace.formats import DAMAGE
from warp2wave.workspace.memo import Memo
from warp2wave.workspace.tree import Tree

_DEFINE = re.compile(r"[A-Za-z_]\w*(?:=[^$`\0]*)?", re.ASCII)
_SEPARABLE = re.compile(rb"SEPARABLE_COMPILATION|-rdc\b|relocatable-device-code|\s(?:-dc|--device-c)\s")
_LONGEST_VALUE = 1 << 16


@dataclass
class Facts:
    include_dirs: list[Path] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)

    def add_folder(self, base: Path, name: str) -> None:
        if "$" not in name and "\0" not in name:
            self.include_dirs.append(Path(os.path.normpath(base / name)))

    def add_define(self, text: str) -> None:
        if _DEFINE.fullmatch(text):
            self.defines.append(text)

    def add_flags(self, base: Path, words: list[str]) -> None:
        for use in read_flags(words):
            if use.flag and not {"-I", "-isystem"}.isdisjoint(use.flag.spellings):
                self.add_folder(base, use.value)
            elif use.flag and "-D" in use.flag.spellings:
                self.add_define(use.value)


@dataclass
class BuildFacts:
    tree: Tree
    memo: Memo = field(default_factory=Memo)
    _told: dict[str, Facts] = field(default_factory=dict)
    _separable: dict[str, bool] = field(default_factory=dict)
    _by_folder: dict[str, Facts] = field(default_factory=dict)

    def of(self, path: str) -> Facts:
        """From the compilation database if it has the file, and otherwise from the build files above it."""
        return self._told.get(path) or self._databases[0].get(path) or self._of_folder(posixpath.dirname(path))

    def tell(self, path: str, defines: list[str]) -> None:
        """The macros that a run of the build has shown."""
        self._told[path] = Facts(self.of(path).include_dirs, list(filter(_DEFINE.fullmatch, defines)))

    def is_separable(self, path: str) -> bool:
        """Whether a build file above it asks for relocatable device code."""
        folder = posixpath.dirname(path)
        if folder not in self._separable:
            files = (file for name in _READERS if os.access(file := f"{self.tree.root}/{folder}/{name}", os.R_OK))
            asks = any(Path(file).is_file() and _SEPARABLE.search(Path(file).read_bytes()) for file in files)
            self._separable[folder] = asks or (bool(folder) and self.is_separable(folder))
        return self._separable[folder]

    def _of_folder(self, folder: str) -> Facts:
        if folder not in self._by_folder:
            outer = self._of_folder(posixpath.dirname(folder)) if folder else Facts()
            own = Facts()
            for name, read in _READERS.items():
                if (file := self.tree.root / folder / name).is_file():
                    reading = partial(self._read, read, file)
                    own = reading() if name.endswith(".py") else self.memo.of_file(file, "facts", reading)
                    # A Makefile inherits nothing from the one above it.
                    outer = outer if name == "CMakeLists.txt" else Facts()
                    if own != Facts():
                        break
            # A stranger's build must not point the parsers at files beyond the tree.
            folders = [each for each in own.include_dirs if self.tree.holds(each)] + outer.include_dirs
            self._by_folder[folder] = Facts(list(dict.fromkeys(folders)), [*dict.fromkeys(outer.defines + own.defines)])
        return self._by_folder[folder]

    def _read(self, read: Callable[[Path, Path, Facts], None], file: Path) -> Facts:
        facts = Facts()
        with suppress(OSError, ValueError, SyntaxError):  # the facts only help, and porting reports these
            read(file, self.tree.root, facts)
        return facts

    @property
    def findings(self) -> list[Finding]:
        return self._databases[1]

    @cached_property
    def _databases(self) -> tuple[dict[str, Facts], list[Finding]]:
        found, findings = dict[str, Facts](), []
        for name in reversed(find_databases(self.tree)):
            try:
                found |= {path: _of_command(command) for path, command in read_database(self.tree, name).items()}
            except DAMAGE as error:
                findings.append(unreadable_database(self.tree, name, error))
        return found, findings


def _of_command(command: CompileCommand) -> Facts:
    facts = Facts()
    facts.add_flags(command.folder, command.words)
    facts.include_dirs = [folder for folder in facts.include_dirs if os.path.isdir(folder) and not is_cudas(folder)]  # noqa: PTH112  Path raises in a closed folder
    return facts


def is_cudas(folder: Path) -> bool:
    """The toolkit's own headers must not reach hipcc."""
    return any((folder / name).exists() for name in ("cuda_runtime_api.h", "cuda/std"))


def _read_makefile(file: Path, root: Path, facts: Facts) -> None:
    """Takes the flags that every compiler's command gets. Conditional lines count for nothing."""
    variables, commands = {"CURDIR": ".", "PWD": "."}, []
    for line in read_lines(Source(file.read_bytes())):
        value = " ".join(word.text for word in line.words)
        if line.is_conditional:
            continue
        if line.operator == "+=":
            variables[line.variable] = f"{variables.get(line.variable, '')} {value}"
        elif line.operator == ":=":
            variables[line.variable] = _expanded(value, variables)
        elif line.variable and (line.operator != "?=" or line.variable not in variables):
            variables[line.variable] = value
        elif line.is_recipe and re.search(r"\s-(?:c|dc|o)\s", value):
            commands.append(value)
    each_command = [Facts() for _ in commands]
    for own, command in zip(each_command, commands, strict=True):
        own.add_flags(file.parent, shlex.split(_expanded(command, variables)))
    facts.include_dirs += (folder for own in each_command for folder in own.include_dirs)
    compiling = [own for own in each_command if own != Facts()]
    facts.defines += (
        name for own in compiling[:1] for name in own.defines if all(name in o.defines for o in compiling)
    )


def _expanded(text: str, variables: dict[str, str], reference: re.Pattern[str] = REFERENCE) -> str:
    for _ in range(8):
        text = reference.sub(lambda match: variables.get(match[1], "$unknown"), text[:_LONGEST_VALUE])[:_LONGEST_VALUE]
    return text


def _read_cmake(file: Path, root: Path, facts: Facts) -> None:
    """A target's macros count only where the folder has no other target."""
    here = dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), str(file.parent))
    variables = here | dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), str(root))
    source = Source(file.read_bytes())
    commands = cached("cmake", source.text, lambda: list(_unconditional(source)))  # its parser is slow to import
    targets = sum(
        bool(re.fullmatch(r"(?:cuda_)?add_(?:executable|library|subdirectory)", name)) for name, _ in commands
    )
    for name, given in commands:
        words = [each for word in given for each in _expanded(word, variables).split(";")]
        values = [re.sub(r"\$<BUILD_INTERFACE:(.*)>", r"\1", each) for each in words[name.startswith("target_") :]]
        values = [
            each for each in values if each not in ("PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER")
        ]
        if name == "set" and words:
            variables[words[0]] = ";".join(words[1:])
        elif name == "project":
            variables["PROJECT_SOURCE_DIR"] = str(file.parent)
        elif name.endswith("include_directories"):
            for each in values:
                facts.add_folder(file.parent, each)
        elif (
            name.endswith("_definitions") and name != "remove_definitions" and (targets == 1 or name.startswith("add"))
        ):
            for each in values:
                facts.add_define(each.removeprefix("-D"))


def _unconditional(source: Source) -> Iterator[tuple[str, list[str]]]:
    depth = 0
    for command in read_commands(source):
        depth += command.identifier in ("if", "foreach", "while", "function", "macro")
        depth -= command.identifier.startswith("end")
        if depth == 0 or command.identifier.endswith("include_directories"):  # a folder too many does no harm
            yield command.identifier, command.words


def _read_setup(file: Path, root: Path, facts: Facts) -> None:
    facts.add_flags(file.parent, extension_flags(PythonFile(Source(file.read_bytes()))))


_READERS: dict[str, Callable[[Path, Path, Facts], None]] = {
    "setup.py": _read_setup,
    "CMakeLists.txt": _read_cmake,
    "GNUmakefile": _read_makefile,
    "Makefile": _read_makefile,
    "makefile": _read_makefile,
}
