"""The parts of a statement that declares `__shared__` variables."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from warp2wave.core.edits import Copy, Part
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, last_before, statement_start
from warp2wave.syntax.tokens import Token

STORAGE = frozenset({"__shared__", "__device__", "static", "extern"})
_ATTRIBUTES = frozenset({"__align__", "alignas", "__attribute__", "__builtin_align__"})


class SharedDeclarator(NamedTuple):
    before: list[Token]  # the marks of a pointer
    name: Token
    extents: list[Token]


class SharedStatement(NamedTuple):
    first: Token
    end: Token
    storage: list[list[Token]]
    type: list[list[Token]]
    declarators: list[SharedDeclarator]

    @property
    def is_extern(self) -> bool:
        return any(group[0].text == "extern" for group in self.storage)

    def wrapped(self, declarator: SharedDeclarator, template: str) -> Iterator[Part]:
        """The start of a declaration of that one variable, whose type is the first argument of the template."""
        kind = list(_copies(self.type))
        if any(group[0].text == "{" for group in self.type):  # a template's argument cannot define a class
            alias = f"{self.declarators[0].name.text}_type"
            yield from (f"using {alias} = ", *kind, "; ") if declarator is self.declarators[0] else ()
            kind = [alias]
        for group in (each for each in self.storage if each[0].text != "__device__"):
            yield from (Copy(group[0].start, group[-1].end), " ")
        yield from (f"{template}<", *kind)
        yield from (Copy(part[0].start, part[-1].end) for part in (declarator.before, declarator.extents) if part)


def bounds_of(mark: Token) -> tuple[Token, Token] | None:
    """The first token and the `;` of the statement with that qualifier, unless it has an initialiser."""
    first, end = statement_start(mark), last_before(mark, frozenset(";=")).next
    return (first, end) if end.text == ";" and enclosing(mark).text != "(" else None


def read_statement(first: Token, end: Token, marks: Set[str]) -> SharedStatement | None:
    """`marks` are the macros that stand for words of storage."""
    token, storage, rest = first, list[list[Token]](), [list[list[Token]]()]
    while token and token is not end:
        has_group = token.text in _ATTRIBUTES or token.text == "decltype"
        after = closing(token.next).next if has_group else closing(token).next if token.text in "[{" else None
        after = after or after_template_arguments(token)
        if token.text in ("(", ":") or not after:
            return None
        if token.text == ",":
            rest.append([])
        else:
            is_storage = token.text in STORAGE | _ATTRIBUTES | marks
            (storage if is_storage else rest[-1]).append(token.through(after.previous))
        token = after
    declarators, kind = [], list[list[Token]]()
    for groups in rest:
        at = max((index for index, group in enumerate(groups) if group[0].is_name), default=-1)
        stars = next((index for index, group in enumerate(groups) if group[0].text == "*"), at)
        if at < 0:
            return None
        kind = kind or groups[:stars]
        before, extents = ([t for group in part for t in group] for part in (groups[stars:at], groups[at + 1 :]))
        declarators.append(SharedDeclarator(before, groups[at][0], extents))
    return SharedStatement(first, end, storage, kind, declarators) if kind else None


def _copies(groups: list[list[Token]]) -> Iterator[Part]:
    """Neighbours are copied as one, since an edit may span them."""
    first = groups[0][0]
    for group, following in zip(groups, [*groups[1:], None], strict=True):
        if not following or group[-1].next is not following[0]:
            yield from (Copy(first.start, group[-1].end), " " * bool(following))
            first = following[0] if following else first
