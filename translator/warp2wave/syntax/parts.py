"""A file as the parts that a program can use or leave unused: functions, classes, aliases, variables and macros.

What is not plainly one of those is `OTHER`, which counts as used.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Set
from enum import Enum
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from warp2wave.syntax.brackets import (
    after_template_arguments,
    angle_depths,
    arguments,
    before_template_arguments,
    closing,
    enclosing,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.functions import ACCESS, CLASS_KEYS, class_name, is_attribute, name_before
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import NO_TOKEN, Token

Words = tuple[str, ...]
ALWAYS = ""  # a name that every program uses
ALL_MEMBERS = "all of "  # and a class's name: a word that uses each of its members
IN_CLASS, GENERIC, INTERNAL = "in a class", "template", "static"  # among a part's specifiers
# The language, the standard library or torch calls these with no word in the program.
_CALLED_UNSEEN = frozenset(
    {"operator", "begin", "end", "get", "swap", "size", "data", "allocate", "deallocate", "construct", "destroy"}
    | {"lock", "unlock", "try_lock", "push_back", "insert", "forward", "backward"}
)
VIRTUAL = frozenset({"virtual", "override", "final"})


class PartKind(Enum):
    FUNCTION = "function"
    PROTOTYPE = "prototype"
    CLASS = "class"
    ALIAS = "alias"
    VARIABLE = "variable"
    MACRO = "macro"
    OTHER = "other"


class FilePart(NamedTuple):
    form: PartKind
    start: int
    end: int
    words: Words  # all that it spells, in the arms that are built
    names: Words = ()  # a use of any of these is a use of it,
    needs: Words = ()  # once those of these that are the project's classes are used too
    specifiers: Words = ()  # for a class, its bases
    attribute_at: int = 0  # where an attribute for it can stand; 0 if nowhere
    head: Words = ()  # of a function: the words before its body

    def holds_of(self, tokens: list[Token]) -> list[Token]:
        """They must be in file order."""
        low, high = (bisect_left(tokens, at, key=attrgetter("start")) for at in (self.start, self.end))
        return tokens[low:high]


class _Scope(NamedTuple):
    owner: str | None = None  # the class
    needs: Words = ()
    is_internal: bool = False
    has_c_linkage: bool = False


def find_parts(file: LexedFile, members: Set[str]) -> list[FilePart]:
    """In order of their starts. Each of `members` that has a qualifier is also spelled as `qualifier::member`."""
    return sorted(_Scanner(file, members).parts(), key=attrgetter("start"))


class _Scanner:
    def __init__(self, file: LexedFile, members: Set[str]) -> None:
        self._file, self._code, self._members = file, file.code, members
        self._names = file.names.keys()
        self._functions = {function.body: function for function in file.blocks.functions}
        self._texts = list(file.code.texts)
        for arm in file.arms.all:
            if arm.is_never_built:
                low, high = (bisect_left(file.code, at, key=attrgetter("start")) for at in (arm.start, arm.end))
                self._texts[low:high] = [""] * (high - low)
        qualified = file.occurrences(members & self._names)
        self._qualified = [each for each in qualified if each.run is file.code and each.previous.text == "::"]

    def parts(self) -> Iterator[FilePart]:
        for macro in self._file.macros.values():
            arm, body = self._file.arms.at(macro.start), macro.body
            if not arm.is_never_built:
                triples = zip(body, body[1:], body[2:], strict=False)
                qualified = (f"{a}::{b}" for a, colons, b in triples if colons == "::" and b in self._members)
                words = {*body, *qualified}.difference(macro.parameters or ())
                if all(before == "," for before, word in pairwise(body) if word == "##"):
                    words.discard("##")  # it forms no name
                yield FilePart(PartKind.MACRO, macro.start, macro.end, tuple(words), (macro.name,))
        if self._code:
            yield from self._scope(self._code[0], len(self._code), _Scope())

    def _words(self, first: Token, end: int) -> set[str]:
        words = self._names & set(self._texts[first.index : end])
        if self._qualified:
            low, high = (bisect_left(self._qualified, at, key=attrgetter("index")) for at in (first.index, end))
            words |= {
                f"{t.previous.previous.text}::{t.text}" for t in self._qualified[low:high] if self._texts[t.index]
            }
        return words

    def _part(self, form: PartKind, first: Token, last: Token) -> FilePart:
        return FilePart(form, first.start, last.end, tuple(self._words(first, last.index + 1)))

    def _scope(self, first: Token, end: int, scope: _Scope) -> Iterator[FilePart]:
        while first and first.index < end:
            if first.text in (";", "}") or not self._texts[first.index]:
                first = first.next
            elif (first.next.text == ":" and first.text in ACCESS) or (
                first.text == "W2W_ORIGINAL" and first.next.next.text in ("namespace", "using")
            ):
                first = first.next.next
            elif last := self._macro_call(first):
                yield self._part(PartKind.OTHER, first, last)
                first = last.next
            else:
                outer = self._outer_tokens(first, end)
                last = outer[-1] if outer[-1].text != "{" else closing(outer[-1]) or outer[-1]
                yield from self._statement(outer, last, scope)
                first = last.next

    def _macro_call(self, first: Token) -> Token:
        """The end of a call that stands for itself, though no semicolon follows."""
        is_call = first.next.text == "(" and first.text.isupper() and not is_attribute(first.text)
        last = closing(first.next) if is_call else NO_TOKEN
        return last if last.next.is_name and last.next.text not in ("const", "noexcept") else NO_TOKEN

    def _outer_tokens(self, token: Token, end: int) -> list[Token]:
        """Those outside brackets, up to the semicolon or to the brace of a function or a namespace."""
        outer = list[Token]()
        while token and token.index < end:
            if self._texts[token.index]:
                outer.append(token)
                if token.text in (";", "}") or token in self._functions or (token.text == "{" and _opens_scope(outer)):
                    break
                token = (token.text in "([{" and closing(token)) or token
            token = token.next
        return outer

    def _statement(self, outer: list[Token], last: Token, scope: _Scope) -> Iterator[FilePart]:
        first, texts = outer[0], [token.text for token in outer]
        if texts[-1] == "{" and outer[-1] not in self._functions:
            is_internal = scope.is_internal or texts[-2:-1] == ["namespace"]
            yield self._part(PartKind.OTHER, first, outer[-1])._replace(words=tuple(filter(str.isupper, texts)))
            inner = _Scope(is_internal=is_internal, has_c_linkage="extern" in texts)
            yield from self._scope(outer[-1].next, last.index, inner)
            return
        start, parameters = _after_prefixes(first)
        rest = [token for token in outer if start and token.index >= start.index]
        rest = [token for token, depth in zip(rest, angle_depths(rest), strict=True) if depth <= 0]
        brace = next((token for token in rest if token.text in ("{", "=")), NO_TOKEN)
        if function := self._functions.get(outer[-1]):
            part = self._function(self._part(PartKind.FUNCTION, first, last), first, function.parameters, scope)
            yield part._replace(head=tuple(self._words(first, function.body.index)))
        elif brace.text == "{" and closing(brace) and (name := class_name(start)) is not None:
            yield from self._class(rest, first, last, name, brace, scope)
        elif first.text == "template" and first.next.text != "<":  # an explicit instantiation
            part = self._part(PartKind.OTHER, first, last)
            yield part._replace(words=(*part.words, *(ALL_MEMBERS + word for word in part.words)))
        elif opener := _prototype(rest, scope.owner is not None or bool(parameters)):
            part = self._function(self._part(PartKind.PROTOTYPE, first, last), first, opener, scope)
            yield part._replace(head=part.words)
        else:
            part = self._part(PartKind.OTHER, first, last)
            yield part if scope.owner is not None else _declaration(part, rest, bool(parameters))

    def _function(self, part: FilePart, first: Token, opener: Token, scope: _Scope) -> FilePart:
        (start, parameters), name = _after_prefixes(first), name_before(opener)
        if not name.is_name or name.index < start.index:
            return part._replace(form=PartKind.OTHER)
        colons = name.previous.previous if name.previous.text == "~" else name.previous
        qualifier = before_template_arguments(colons.previous) if colons.text == "::" else NO_TOKEN
        owner, needs = (qualifier.text, (qualifier.text,)) if qualifier else (scope.owner, scope.needs)
        specifiers = self._words(start, name.index)
        flags = {GENERIC: parameters, IN_CLASS: scope.owner is not None, INTERNAL: scope.is_internal}
        flags["extern"] = first.text == "extern" or scope.has_c_linkage
        after = self._texts[closing(opener).index : closing(opener).index + 4]
        if name.text in _CALLED_UNSEEN or name.text == owner or not VIRTUAL.isdisjoint([*specifiers, *after]):
            names: Words = (ALWAYS,)
            if name.text == "operator" and not owner:
                operand = (arguments(opener) or [[]])[0]
                needs = tuple(each.text for each in operand[:-1] if each.is_name and each.text not in parameters)
        else:
            names = (name.text, ALL_MEMBERS + owner) if owner else (name.text,)
        if not (specifiers or owner or parameters):  # as in `TEST(a, b) { ... }`
            return part._replace(form=PartKind.OTHER)
        specifiers.update(word for word, holds in flags.items() if holds)
        return part._replace(names=names, needs=needs, specifiers=tuple(specifiers), attribute_at=start.start)

    def _class(
        self, rest: list[Token], first: Token, last: Token, name: str, brace: Token, scope: _Scope
    ) -> Iterator[FilePart]:
        """Its data and aliases are one part with it, and each member function is another."""
        key = next((token for token in rest if token.text in CLASS_KEYS), rest[0])
        colon = next((token for token in rest if token.text == ":" and token.index < brace.index), brace)
        declared = [token.text for token in rest if token.index > brace.index and token.is_name]
        names, needs = [name, *declared] if name else declared, scope.needs
        is_special = (colon.previous.previous if colon.previous.text == "final" else colon.previous).text in (">", ">>")
        if is_special:
            parameters = _after_prefixes(first)[1]
            needs += tuple(self._words(key, _first_computed(key, colon).index) - parameters - {name})
        words = self._words(first, brace.index) | self._words(closing(brace), last.index)
        if key.text == "enum":
            names += (each[0].text for each in arguments(brace) or () if each)
            words |= self._words(brace, last.index)
        else:
            inner = (
                _Scope(name, (*needs, name), scope.is_internal) if scope.owner is None else scope._replace(owner=name)
            )
            for member in self._scope(brace.next, closing(brace).index, inner):
                if member.form in (PartKind.FUNCTION, PartKind.PROTOTYPE):
                    yield member
                else:
                    words.update(member.words)
        has_object = declared and rest[0].text != "typedef"
        form = PartKind.OTHER if scope.owner is not None or has_object or not names else PartKind.CLASS
        bases = (token for token in rest if colon.index < token.index < brace.index and token.next.text != "::")
        specifiers = tuple(t.text for t in bases if t.is_name and t.text not in ACCESS)
        place = (key.next if key.next.text in CLASS_KEYS else key).next.start if name and not is_special else 0
        yield FilePart(form, first.start, last.end, tuple(words), tuple(names), needs, specifiers, place)


def _first_computed(key: Token, end: Token) -> Token:
    """Where a specialisation's arguments start to be worked out, as by `enable_if`. No user spells those classes."""
    start = key
    for token, depth in zip(key.until(end), angle_depths(key.until(end)), strict=True):
        if token.text == "," and depth <= 1:
            start = token
        is_trait = token.next.text == "<" and token.text.endswith(("_t", "_v"))
        if is_trait or token.text in ("decltype", "sizeof") or (token.text in (">", ">>") and token.next.text == "::"):
            return start
    return end


def _opens_scope(outer: list[Token]) -> bool:
    return any(token.text == "namespace" for token in outer) or outer[-1].previous.previous.text == "extern"


def _after_prefixes(token: Token) -> tuple[Token, set[str]]:
    """Where a declaration's specifiers start, and the words of its template parameters."""
    parameters = set[str]()
    while True:
        if token.text == "template" and token.next.text == "<" and (after := after_template_arguments(token)):
            parameters.update(each.text for each in token.next.until(after.previous))
            token = after
        elif token.text == "extern" and token.next.text.startswith('"'):
            token = token.next.next
        elif token.text == token.next.text == "[" and closing(token):
            token = closing(token).next
        else:
            return token, parameters


def _calls(rest: list[Token]) -> list[Token]:
    return [token for token in rest if token.text == "(" and not is_attribute(token.previous.text)]


def _prototype(rest: list[Token], is_surely_no_object: bool) -> Token:
    """The bracket of the parameters, if the statement plainly declares a function and no object."""
    opener = next(iter(_calls(rest)), NO_TOKEN)
    if opener.previous.text == "operator" and opener.next.text == ")":
        opener = opener.next.next
    before = {token.text for token in rest if token.index < opener.index}
    if not opener or opener.next.text in ("*", "&") or opener.previous.text.isupper():
        return NO_TOKEN
    if not before.isdisjoint(("typedef", "using", "static_assert")) or ("=" in before and "operator" not in before):
        return NO_TOKEN
    return (
        opener
        if is_surely_no_object or (len(before) > 1 and all(map(_is_parameter, arguments(opener) or ())))
        else NO_TOKEN
    )


def _is_parameter(tokens: list[Token]) -> bool:
    if (
        not tokens
        or tokens[-1].text in BUILTIN_TYPES | {"*", "&", "&&", "..."}
        or any(t.text == "const" for t in tokens[:-1] if enclosing(t) is enclosing(tokens[0]))
    ):
        return True
    is_named = ((a.is_name or a.text == ")") and b.is_name for a, b in pairwise(tokens))
    is_pointer = len(tokens) == 3 and tokens[1].text in "*&" and not tokens[0].text.isupper()
    return tokens[0].is_name and tokens[0].text != "new" and (any(is_named) or is_pointer or tokens[-2:][0].text == ">")


def _declaration(part: FilePart, rest: list[Token], is_generic: bool) -> FilePart:
    """An alias or a variable, at the scope of a namespace."""
    texts = [token.text for token in rest if token.text != ")"]
    if len(rest) < 3 or texts[-1] != ";" or texts[0] == "static_assert" or texts[:2] == ["using", "namespace"]:
        return part
    if texts[0] in ("using", "namespace"):
        equals = next((token for token in rest if token.text == "="), NO_TOKEN)
        place = equals.start if texts[0] == "using" else 0
        return part._replace(form=PartKind.ALIAS, names=(texts[1] if equals else texts[-2],), attribute_at=place)
    declarators = defaultdict[bool, list[str]](list)  # by whether they stand in an initialiser
    is_value = False
    for token in rest:
        if token.is_name and token.next.text in (";", ",", "=", "[", "{"):
            declarators[is_value].append(token.text)
        elif token.text == "(" and token.next.text == "*" and token.next.next.is_name:
            declarators[is_value].append(token.next.next.text)
        is_value = token.text == "=" or (is_value and token.text != ",")
    specialised = (token.text for token in rest if is_generic and token.next.text == "<")
    names = tuple(declarators[False]) or tuple(specialised)[:1]
    runs_code = "typedef" not in texts and not is_generic and "constexpr" not in texts and _calls(rest)
    if not names or runs_code or (len(rest) == 3 and texts[0] in CLASS_KEYS and not is_generic):
        return part._replace(form=PartKind.ALIAS, names=names) if names and not runs_code else part
    form = PartKind.ALIAS if "typedef" in texts or is_generic or "constexpr" in texts else PartKind.VARIABLE
    is_forward = not CLASS_KEYS.isdisjoint(texts[:1])
    return part._replace(form=form, names=names, attribute_at=0 if is_forward else rest[0].start)
