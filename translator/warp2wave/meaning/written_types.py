"""The types that declarations write, as far as arithmetic cares. They come from tokens, which reach every arm."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile

from warp2wave.meaning.intervals import BOOL, FLOATING, OTHER, UNKNOWN, UNSIGNED, Number, Sort, integer
from warp2wave.meaning.model import Model
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.brackets import (
    arguments,
    before_template_arguments,
    closing,
    enclosing,
    statement_start,
    top_level,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES, INTEGER_FUNCTIONS, VECTOR, size_of
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.variables import DECORATIONS, declared_type, type_before

_NO_PART = (DECORATIONS - {"*"}) | {"typename", "static", "constexpr", "struct", "enum", "register"}
_BEFORE_NO_DECLARATOR = (
    "struct",
    "class",
    "union",
    "enum",
    "typename",
    "namespace",
    "__device__",
    "__host__",
    "explicit",
    "inline",
    "__forceinline__",
)
_UNSIGNED = ("unsigned", "uint", "uchar", "ushort", "ulong", "size_t")
_DEEPEST_ALIAS = 8


class WrittenTypes:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.named, self.outer = cache(self._find_named), cache(self._find_outer)
        self.taken, self._members = cache(self._find_taken), cache(self._find_members)
        self.parameters = {t.next.text for t in model.file.occurrences(("typename", "class")) if _is_parameter(t)}

    def spelled(self, spelling: Sequence[str], depth: int = 0) -> Number:
        kept = [word for word in spelling if word not in _NO_PART]
        if kept[-1:] == ["*"]:
            return OTHER._replace(element=self.spelled(kept[:-1], depth))
        if not kept or "(" in kept or kept == ["auto"]:
            return UNKNOWN
        if BUILTIN_TYPES.issuperset(kept):
            return _builtin(kept)
        if kept[-1] in (">", ">>") or not self.parameters.isdisjoint(kept[:-1]):
            return UNKNOWN if self.parameters.isdisjoint(kept) else Number(Sort.DEPENDENT)
        return self.named(kept[-1], depth)

    def is_type(self, name: Token) -> bool:
        return not self._model.variables.declarator(name) and self.named(name.text, 0) != UNKNOWN

    def of_declarator(self, name: Token) -> Number:
        """For a function, what it returns."""
        first = name
        if not type_before(name):  # as `b` is in `int a, b`
            first = next((each for each in top_level(statement_start(name)) if each.next.text in "=,;[({"), name)
        written = words(written_before(first))
        found = self.spelled([word for word in written if word != "*" or first is name])
        token = name.next
        while token.text == "[":
            found, token = OTHER._replace(element=found), closing(token).next
        return found

    def _find_named(self, name: str, depth: int) -> Number:
        if name in self.parameters:
            return Number(Sort.DEPENDENT, type_name=name)
        if name in ("dim3", "uint3"):
            return Number(Sort.OTHER, element=UNSIGNED, type_name="uint3")
        if vector := VECTOR.fullmatch(name):
            return Number(Sort.OTHER, element=_builtin([vector[1]]), type_name=name)
        if name in BUILTIN_TYPES or size_of(name):
            return _builtin([name])
        macros = [macro.body for macro in self._model.visible.macros(name) if macro.parameters is None]
        uses = [] if macros else self._uses(name)
        if any(use.previous.text in ("struct", "class", "union") for use in uses):
            return OTHER._replace(type_name=name)
        local = [t for t in self._model.file.names.get(name, ()) if self._model.file.function_of(t)]
        targets = [*macros, *filter(None, map(_aliased, (*uses, *local)))]
        return _agreed(self.spelled(each, depth + 1) for each in targets) if depth < _DEEPEST_ALIAS else UNKNOWN

    def _find_outer(self, name: str, is_function: bool) -> Number:
        """Of a member, a global or a function's result, where all that have the name agree."""
        uses = self.declarators(name)
        return _agreed(self.of_declarator(use) for use in uses if (use.next.text == "(") == is_function)

    def declarators(self, name: str) -> list[Token]:
        """Of members, globals and functions."""
        uses = (use for use in self._uses(name) if enclosing(use).text != "(" and declared_type(use))
        return [use for use in uses if use.previous.text not in _BEFORE_NO_DECLARATOR]

    def is_plain_class(self, name: str) -> bool:
        """Whether `{}` makes one: it is a half, or has only numbers and pointers, and no constructor."""
        members = self._members(name)
        if members is None:
            return bool(size_of(name))
        kinds = (self.of_declarator(member) for member in members)
        is_simple = all(each.sort in (Sort.INTEGER, Sort.FLOATING) or each.element for each in kinds)
        is_built = any(use.next.text == "(" for use in self._uses(name))
        return is_simple and not is_built and all(member.previous.text != "&" for member in members)

    def is_array_class(self, name: str) -> bool:
        """Whether it has an array, and no pointer that its `[]` or `data()` might go through."""
        members = self._members(name) or []
        return any(each.next.text == "[" for each in members) and all(
            each.previous.text not in "*&" for each in members
        )

    def may_refer(self, name: str, depth: int = 0) -> bool:
        """Whether an object of the class can hold an address."""
        members = self._members(name) if depth < _DEEPEST_ALIAS else None
        if members is None:
            return not size_of(name)
        for member in members:
            held = self.spelled(words(written_before(member)) if type_before(member) else ["int"])
            is_class = held.sort is Sort.OTHER and held.type_name
            is_number = held.sort in (Sort.INTEGER, Sort.FLOATING) or (
                is_class and not self.may_refer(held.type_name, depth + 1)
            )
            if member.previous.text in ("&", "*") or not is_number:
                return True
        return False

    def _find_members(self, name: str) -> list[Token] | None:
        """The data members of the one class with that name, if it has no base."""
        heads = [use for use in self._uses(name) if use.previous.text in ("struct", "class") and use.next.text in "{:"]
        if len(heads) != 1 or heads[0].next.text != "{":
            return None
        inside = takewhile(lambda token: token.text != "}", top_level(heads[0].next.next))
        return [
            token
            for token in inside
            if token.next.text in (";", ",", "=", "[") and declared_type(token) and token.text != "operator"
        ]

    def _find_taken(self, function: str) -> list[Number]:
        """Its parameters, where all its overloads agree. The toolkit may add to those of a name that it has too."""
        if (vector := self.named(function.removeprefix("make_"), 0)).element and function.startswith("make_"):
            return [] if self._uses(function) else [vector.element] * 4
        if function in INTEGER_FUNCTIONS and not self._uses(function):
            return [self.spelled(each.split()) for each in INTEGER_FUNCTIONS[function][1:]]
        tables = self._model.tables
        if function in tables.unchanged or function in tables.names or function in ("min", "max", "abs"):
            return []
        declared = (use for use in self.declarators(function) if use.next.text == "(")
        lists = [list(map(self._of_parameter, arguments(use.next) or ())) for use in declared]
        return list(map(_agreed, zip(*lists, strict=False)))

    def parameter_lists(self, function: str) -> list[Token]:
        """The opening brackets in the declarations of a function, or of a class's constructors."""
        return [use.next for use in self._uses(function) if use.next.text == "(" and use.previous.text not in "=(,~"]

    def _of_parameter(self, tokens: list[Token]) -> Number:
        name = next((token for token in tokens if token.next.text in ("=", ",", ")", "[")), NO_TOKEN)
        return self.of_declarator(name) if type_before(name) and name.text not in BUILTIN_TYPES else UNKNOWN

    def is_bit_field(self, name: str) -> bool:
        return any(
            use.next.text == ":" and use.next.next.text[:1].isalnum() and _is_field(use) for use in self._uses(name)
        )

    def takes_reference(self, function: str) -> bool:
        with suppress(TooLargeError):
            return self._model.visible.takes_reference(function)
        return True

    def _uses(self, name: str) -> list[Token]:
        with suppress(TooLargeError):  # an unknown type makes for the safe rewrite
            return [] if self._model.visible.is_common(name) else self._model.visible.outside_bodies(name)
        return []


def written_before(name: Token) -> list[Token]:
    """The type in a declaration of that name."""
    while name.previous.text == "::":
        name = before_template_arguments(name.previous.previous) or name.previous
    first = name.previous
    while first.text in DECORATIONS:
        first = first.previous
    first = before_template_arguments(first)
    while first.previous.text in BUILTIN_TYPES or first.previous.text in ("::", "typename"):
        is_qualified = first.previous.text == "::" and first.previous.previous.text not in ("", ";", "{", "}", "(", ",")
        first = before_template_arguments(first.previous.previous) if is_qualified else first.previous
    return first.through(name.previous) if first.is_name else []


def result_type(function: Function) -> list[Token]:
    """Empty for a constructor, and where it is not written plainly."""
    head = closing(function.parameters).until(function.body)
    if arrow := next((token for token in head if token.text == "->"), None):
        return arrow.until(function.body)
    written = written_before(function.name)
    return written if written and written[0].index >= function.first.index else []


def _is_field(name: Token) -> bool:
    return name.previous.text == "," or (
        name.previous.is_name and name.previous.text not in ("struct", "class", "enum")
    )


def _is_parameter(keyword: Token) -> bool:
    return keyword.previous.text in ("<", ",") and keyword.next.next.text in (",", ">", "=")


def _aliased(name: Token) -> list[str]:
    if (name.previous.text, name.next.text) == ("using", "="):
        return words(name.next.until(next((t for t in name.following() if t.text == ";"), name)))
    return words(written_before(name)) if name.next.text == ";" and statement_start(name).text == "typedef" else []


def _builtin(spelling: Sequence[str]) -> Number:
    name = " ".join(spelling)
    if spelling[-1] in ("float", "double"):
        return FLOATING
    if name == "bool":
        return BOOL
    size = size_of(name)
    if not size or any(word in name for word in ("half", "Complex", "loat", "fp8")):
        return OTHER._replace(type_name=name)
    return integer(8 * size, any(word.startswith(_UNSIGNED) for word in spelling))


def _agreed(types: Iterable[Number]) -> Number:
    distinct = set(types)
    if len(distinct) == 1:
        return distinct.pop()
    if distinct and all(each.element and not each.type_name for each in distinct):
        return OTHER._replace(element=_agreed(each.element or UNKNOWN for each in distinct))
    sorts = {each.sort for each in distinct}
    return Number(sorts.pop()) if len(sorts) == 1 else UNKNOWN
