"""Finding uses of the names inside a library's namespaces and classes, such as `cub::WarpReduce`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from warp2wave.core.tables import STANDARD_NAMESPACE, Row, read_table
from warp2wave.meaning.names.ownership import Owner, Resolver, qualifier
from warp2wave.meaning.tree.outline import Placed
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.brackets import enclosing, statement_start
from warp2wave.syntax.declarations import Declaration, Scope, find_declarations
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

LIBCUDACXX = "libcu++"
_NAMESPACES_HEADER = "warp2wave/libcudacxx/namespaces.h"
_SEEN_THROUGH = ("system", "experimental")
_SYNONYMS = {"CUB_NS_QUALIFIER": "cub", "THRUST_NS_QUALIFIER": "thrust", "_CUDA_VSTD": STANDARD_NAMESPACE}


@dataclass(frozen=True)
class Member:
    token: Token
    row: Row
    qualifiers: tuple[Token, ...] = ()  # the namespaces before it, as written


def find_members(project: Project, path: str, file: LexedFile, resolver: Resolver) -> Iterator[Member]:
    for token in file.occurrences(project.tables.fields.keys() & file.names.keys()):
        row = project.tables.fields[token.text]
        is_in_use = row.library in project.libraries(path) and token.text not in project.index.declarations
        if is_in_use and token.previous.text in (".", "->"):
            yield Member(token, row)
    finder = _Finder(project, path, file, resolver)
    qualified = list(finder.qualified())
    yield from qualified
    # Under `using namespace thrust`, the `cuda` of `cuda::std::pair` is still libcu++'s.
    taken = {
        token.start for member in qualified for token in (member.token, *member.qualifiers) if token.text == "cuda"
    }
    yield from (member for member in finder.unqualified() if member.token.start not in taken)


class _Finder:
    def __init__(self, project: Project, path: str, file: LexedFile, resolver: Resolver) -> None:
        self._project, self._path, self._file, self._resolver = project, path, file, resolver
        self._members = project.tables.members
        self._visible = project.index.compiled_with(path)
        self._spellings = {name: name for name in self._members if "::" not in name} | _SYNONYMS
        self._opened, aliasing = set(), project.files_where(_Finder, attrgetter("namespace_aliases"))
        for outline in (project.index.outlines[each] for each in sorted(self._visible & aliasing)):
            for alias, target in sorted(outline.namespace_aliases):
                if alias and target in self._members:
                    self._spellings[alias] = target
                elif not alias:
                    self._opened.add(target)

    def qualified(self) -> Iterator[Member]:
        for first in self._file.occurrences(self._spellings.keys() & self._file.names.keys()):
            if not qualifier(first) and first.previous.text not in (".", "->") and (member := self._follow(first)):
                yield member

    def unqualified(self) -> Iterator[Member]:
        """Names that a using-directive brings in, or that stand in a reopened namespace."""
        opened = {self._spellings.get(name, name) for name in self._opened}
        opened |= {"cub" for token in self._file.names.get("cub", ()) if _opens_namespace(token)}
        found = set()
        for namespace in sorted(opened & self._members.keys()):
            rows = self._members[namespace]
            for token in self._file.occurrences(rows.keys() & self._file.names.keys()):
                row = rows[token.text]
                is_distinct = token.next.text in ("(", "<", "::") or "WARP_" in token.text
                if not is_distinct or token.previous.text in (".", "->", "::") or token.start in found:
                    continue
                # The directive finds the standard library's names as they are.
                is_kept = str(row.hip).startswith("std::") or (_is_extension(namespace) and not self._means_libcudacxx)
                if not is_kept and not self._is_hidden(token, row, namespace):
                    found.add(token.start)
                    yield Member(token, row)

    def _follow(self, first: Token) -> Member | None:
        """Reads on through the library's inner namespaces, but not through a class, whose members are its own."""
        namespace, written, token = self._spellings[first.text], [first], first
        while token.next.text == "::":
            token = token.next.next
            if token.text == "template":
                token = token.next
            if (inner := f"{namespace}::{token.text}") in self._members:
                namespace = inner
            elif token.text in self._members[namespace] or token.text not in _SEEN_THROUGH:
                row = self._row(namespace, token)
                return Member(token, row, tuple(written)) if row else None
            written.append(token)
        return self._whole_namespace(namespace, written) if first.text == "cuda" else None

    def _row(self, namespace: str, token: Token) -> Row | None:
        row = self._members[namespace].get(token.text)
        if _is_extension(namespace) and not self._means_libcudacxx:
            return None
        if namespace.startswith("cuda::"):  # its table lists all that is provided
            return row or Row(f"{namespace}::{token.text}", "members", LIBCUDACXX, feature="libcudacxx")
        if not row:
            return self._inner_layer(token) if namespace == "cub" else None
        is_extension = any(each.item.owner == namespace for each in self._declarations(token.text, namespace))
        return None if is_extension else row

    def _inner_layer(self, token: Token) -> Row | None:
        if not re.fullmatch(read_table("device/cub.toml")["inner_layers"], token.text) or self._searched(token.text):
            return None
        return Row(
            f"cub::{token.text}", "members", "CUB", help="call the `Device` algorithm, or use rocPRIM's `config`"
        )

    def _whole_namespace(self, namespace: str, written: list[Token]) -> Member | None:
        """libcu++'s namespace with no member after it: in an alias, a using-directive or a definition."""
        last, start = written[-1], statement_start(written[0])
        if "::" in namespace and _is_extension(namespace) and (last.next.text != ";" or not self._means_libcudacxx):
            return None
        if _opens_namespace(last) or (start.text == "namespace" and last.next.text == "{"):
            inner = last.next.next
            nests_std = (inner.text, inner.next.text) == ("namespace", "std") and not enclosing(start)
            if namespace == "cuda" and not nests_std:
                return None
            advice = "add the specialization to the namespace `std`, or to `w2w::cuda::std` after translating"
            row = Row(f"namespace {STANDARD_NAMESPACE}", "members", LIBCUDACXX, feature="libcudacxx", help=advice)
            return Member(last, row)
        if namespace == "cuda":
            is_named = last.next.text == ";" and "namespace" in (start.text, start.next.text)
            if not is_named or not self._reads_cccl or self._has_own_cuda:
                return None
        row = Row(namespace, "members", LIBCUDACXX, hip=f"w2w::{namespace}", include=_NAMESPACES_HEADER)
        return Member(last, row, tuple(written[:-1]))

    def _is_hidden(self, token: Token, row: Row, namespace: str) -> bool:
        """Whether an unqualified name is the project's own."""
        if token.text in self._project.index.macros:
            return True
        declarations = self._declarations(token.text, namespace)
        if token.next.text == "<":  # `typedef WarpScan<int> WarpScan;` hides no template
            return any(map(self._is_template, declarations))
        if token.next.text == "(" and declarations and token.text in self._project.index.declarations:
            if any(each.item.scope is Scope.GLOBAL for each in declarations):
                return self._resolver.is_projects(token) is not False
            return self._resolver.owner(token, row) is not Owner.TOOLKIT
        return bool(declarations)

    def _declarations(self, name: str, namespace: str) -> list[Placed[Declaration]]:
        if namespace.startswith(STANDARD_NAMESPACE):
            return self._searched(name)
        return [each for each in self._project.index.declarations.get(name, ()) if each.path in self._visible]

    def _searched(self, name: str) -> list[Placed[Declaration]]:
        """The declarations of a name that the outlines do not look for."""
        index, found = self._project.index, []
        for path in self._visible:
            file = self._project.read(path) if name in index.outlines[path].names else None
            for each in find_declarations(file, [name]) if file else ():
                found.append(Placed(each, path, each.offset, 0, self._file.arms.whole_file.side, False, True))
        return found

    def _is_template(self, declaration: Placed[Declaration]) -> bool:
        tokens = self._project.read(declaration.path).names.get(declaration.item.name, ())
        return any(statement_start(token).text == "template" for token in tokens if token.start == declaration.offset)

    @cached_property
    def _means_libcudacxx(self) -> bool:
        return self._reads_cccl or not self._has_own_cuda

    @cached_property
    def _reads_cccl(self) -> bool:
        return not self._project.libraries(self._path).isdisjoint((LIBCUDACXX, "CUB", "Thrust"))

    @cached_property
    def _has_own_cuda(self) -> bool:
        uses = self._project.occurrences(self._project.index.naming(self._visible, "namespace"), "cuda")
        return any(
            statement_start(token).text == "namespace" and token.next.text in ("{", "::", "=") and _is_defined(token)
            for _, token in uses
        )


def _is_extension(namespace: str) -> bool:
    """Whether it is one of libcu++'s that a project may have too."""
    return namespace.partition("::")[0] == "cuda" and not namespace.startswith(STANDARD_NAMESPACE)


def _opens_namespace(name: Token) -> bool:
    return name.previous.text == "namespace" and name.next.text == "{"


def _is_defined(name: Token) -> bool:
    """Whether a namespace statement introduces the name, and does not refer to it after `=`."""
    return all(token.text != "=" for token in statement_start(name).until(name))
