"""Deciding whether a token that is spelled like a toolkit name means the toolkit's, or the project's own."""

from collections.abc import Callable
from enum import Enum

from warp2wave.core.tables import Row
from warp2wave.meaning.names.scopes import Scopes
from warp2wave.meaning.tree.outline import Placed
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.arms import Side
from warp2wave.syntax.declarations import Declaration, Scope
from warp2wave.syntax.directives import Macro
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

_KEYWORDS_BEFORE_GLOBAL = frozenset(
    {"return", "case", "else", "do", "const", "constexpr", "static", "inline", "extern", "using", "typedef", "new"}
    | {"struct", "enum", "typename", "namespace", "throw", "volatile", "sizeof"}
)


class Owner(Enum):
    TOOLKIT = "toolkit"
    PROJECT = "project"
    DOUBTFUL = "treated as the toolkit's, but the project's name may be meant"


_OWNERS = {True: Owner.PROJECT, False: Owner.TOOLKIT, None: Owner.DOUBTFUL}


def qualifier(token: Token) -> Token | None:
    """The name or `>` before `::`, if the token is qualified by anything but the global namespace."""
    before = token.previous.previous
    if token.previous.text != "::":
        return None
    if before.text == ">":  # `Tile<T>::name`, and not `x > ::name`
        return before if before.end == token.previous.start else None
    is_macro_name = before.index == 2 and before.previous.text == "define"
    return before if before.is_name and before.text not in _KEYWORDS_BEFORE_GLOBAL and not is_macro_name else None


class Resolver:
    def __init__(
        self, project: Project, path: str, file: LexedFile, is_projects: Callable[[Token], bool | None]
    ) -> None:
        self._project, self._path, self._file, self.is_projects = project, path, file, is_projects
        self._scopes = Scopes(project, path, file)

    def owner(self, token: Token, row: Row) -> Owner:
        definition = self._file.macro_of(token)
        if token.previous.text in (".", "->") or (definition and token.text in (definition.parameters or ())):
            return Owner.PROJECT
        if (outer := qualifier(token)) and not self._is_toolkit_type(outer):
            return Owner.PROJECT
        if (verdict := self._by_macros(token, row)) is not None:
            return verdict
        if token.text not in self._project.index.declarations:
            return Owner.TOOLKIT
        declarations = self.declarations(token)
        nested = [each for each in declarations if each.item.scope is not Scope.GLOBAL]
        may_be_nested = (nested or definition) and token.previous.text != "::"
        if may_be_nested and (verdict := self._by_scope(token, nested)) is not Owner.TOOLKIT:
            return verdict
        at_top = [each for each in declarations if each.item.scope is Scope.GLOBAL]
        if not at_top or self.follows_toolkit(row):
            return Owner.TOOLKIT
        is_built = not all(each.is_dead for each in at_top)
        return Owner.PROJECT if is_built or self.is_declarator(token) else Owner.TOOLKIT

    def may_mean_own_global(self, token: Token) -> bool:
        """Whether the project declares the name globally, and the token is no class's member."""
        declarations = self.declarations(token)
        members = [each for each in declarations if each.item.scope is Scope.CLASS]
        is_qualified = (outer := qualifier(token)) and outer.text in {each.item.owner for each in members}
        if token.previous.text in (".", "->") or is_qualified or self._scopes.has_member(token, members):
            return False
        return any(each.item.scope is Scope.GLOBAL and not each.is_dead for each in declarations)

    def follows_toolkit(self, row: Row) -> bool:
        """Whether a project's global declaration of the name stands beside the toolkit's, and is renamed with it.

        A forward declaration, a fallback or an overload then keeps its meaning, whichever of the two a use picks.
        """
        is_in_use = row.library in self._project.libraries(self._path)
        can_be_declared = bool(row.hip) and ("::" not in str(row.hip) or row.kind in ("functions", "namespaces"))
        return can_be_declared and is_in_use and not row.is_common_word and not row.feature

    def is_declarator(self, token: Token) -> bool:
        declarations = self._project.index.declarations.get(token.text, ())
        return any(each.path == self._path and each.offset == token.start for each in declarations)

    def declarations(self, token: Token, name: str | None = None) -> list[Placed[Declaration]]:
        """The project's declarations of the token's name, or of `name`, that could be in scope there."""
        return [
            each
            for each in self._project.index.declarations.get(name or token.text, ())
            if each.path == self._path or (each.item.scope is not Scope.LOCAL and self._is_read_before(each, token))
        ]

    def macros(self, token: Token) -> list[Placed[Macro]]:
        """The project's definitions of a macro of that name that are in force at `token`."""
        defined = [each for each in self._project.index.macros.get(token.text, ()) if self._is_read_before(each, token)]
        if not defined or token.run is not self._file.code:
            return defined
        undefs = [t.start for t in self._file.names[token.text] if t.previous.text == "undef" and t.start < token.start]
        return [each for each in defined if not undefs or (each.path == self._path and each.offset > max(undefs))]

    def _is_read_before(self, placed: Placed[object], token: Token) -> bool:
        # A macro's body is read where the macro is used, and `#ifndef NAME` belongs with the definition after it.
        offset = token.start if token.run is self._file.code else len(self._file.source.text)
        return self._project.index.precedes(placed, self._path, offset)

    def _is_toolkit_type(self, token: Token) -> bool:
        row = self._project.tables.names.get(token.text)
        return bool(row and row.kind == "types")

    def _by_macros(self, token: Token, row: Row) -> Owner | None:
        macros = self.macros(token)
        definition = self._file.macro_of(token)
        names_macro = token.previous.text in ("define", "undef") or (
            token.run is not self._file.code and not definition
        )
        if not macros or (definition and definition.name == token.text and not names_macro):
            return None  # a macro's own name in its body is not expanded again
        if not names_macro and token.next.text != "(":
            macros = [each for each in macros if each.item.parameters is None or definition]
        if any(each.side is Side.HIP and each.is_certain for each in macros):
            return Owner.PROJECT
        macros = [each for each in macros if each.side is not Side.HIP]
        if any(each.is_certain for each in macros):
            return Owner.PROJECT
        if not macros:
            return None
        # The macro stands in for the toolkit's name in some builds. A plain rename of both keeps every build right.
        if row.hip and "::" not in row.hip and self.follows_toolkit(row):
            return Owner.TOOLKIT
        if names_macro:
            return Owner.PROJECT
        # A library's switch that is off by default, as for tracing, casts no doubt on the project's own code.
        if all(each.is_dead or each.path in self._project.library_files for each in macros):
            return None
        return Owner.DOUBTFUL if row.hip and "::" in row.hip else Owner.PROJECT

    def _by_scope(self, token: Token, declarations: list[Placed[Declaration]]) -> Owner:
        if any(each.path == self._path and each.offset == token.start for each in declarations):
            return Owner.PROJECT
        # A local is seen by syntax in every arm, where libclang sees only one.
        if (local := self._scopes.has_local(token, declarations)) is not False:
            return _OWNERS[local]
        if definition := self._file.macro_of(token):
            return _OWNERS[self._scopes.at_expansions(definition, token.text)]
        if all(each.item.scope is Scope.LOCAL for each in declarations):
            return Owner.TOOLKIT
        if (is_projects := self.is_projects(token)) is not None:
            # libclang looks past a member whose type it does not know.
            return _OWNERS[is_projects or bool(self._scopes.has_member(token, declarations))]
        return _OWNERS[self._scopes.has_wider(token, declarations)]
