"""Whether a file's results would be the same, whichever lanes held the elements of its `wmma` fragments."""

from collections.abc import Callable, Iterator

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import (
    after_subscripts,
    after_template_arguments,
    arguments,
    enclosing,
    inside_of,
    last_before,
    place_among,
    top_level,
)
from warp2wave.syntax.control import read_loop
from warp2wave.syntax.expressions import words
from warp2wave.syntax.templates import split_parameters
from warp2wave.syntax.tokens import Token

# The range of each function's arguments that are fragments.
_FUNCTIONS = {"fill_fragment": (0, 1), "load_matrix_sync": (0, 1), "store_matrix_sync": (1, 2), "mma_sync": (0, 4)}
_ROLES = frozenset({"matrix_a", "matrix_b", "accumulator"})
_COUNTS = ("num_elements", "num_storage_elements")
LoopTest = Callable[[Token, set[str]], bool]  # whether a loop changes those fragments alike in all lanes
Kind = list[str]  # the arguments of a fragment's type
Kinds = dict[Token, Kind]


def fragment_types(model: Model) -> list[Token]:
    """Each place that names the template, or none if one may mean something else."""
    uses = [use for use in model.file.occurrences(["fragment"]) if not model.file.arm(use).is_dead]
    types = [use for use in uses if use.next.text == "<" or use.previous.text == "::"]
    are_wmmas = all(not _ROLES.isdisjoint(words(use.until(after_template_arguments(use)))) for use in types)
    return types if are_wmmas else []


def ignores_layout(model: Model, is_alike: LoopTest) -> bool:
    variables, counts = _declared(model)
    if not variables or (model.visible.outside_bodies("fragment")[:1] and not _is_alone(model)):
        return False
    reader = _Reader(model, variables, counts, is_alike)
    calls = (call for call in model.file.occurrences(_FUNCTIONS) if not model.file.arm(call).is_dead)
    return all(map(reader.takes_only_ours, calls)) and all(map(reader.is_blind, variables))


def _is_alone(model: Model) -> bool:
    """Whether no other file can use its aliases and its functions that take fragments."""
    naming = model.index.naming(model.index.compiled_with(model.path), "wmma")
    return not model.project.is_header(model.path) and set(naming) <= {model.path}


def _declared(model: Model) -> tuple[Kinds, Kinds]:
    """The locals and parameters that hold fragments, and each `Type::num_elements`. Empty if a type has another use."""
    found, counts, aliases = Kinds(), Kinds(), set[Token]()
    pending = [(use, words(use.next.until(after_template_arguments(use).previous))) for use in fragment_types(model)]
    while pending:
        use, kind = pending.pop()
        first, after = use, after_template_arguments(use)
        while first.previous.text == "::":
            first = first.previous.previous
        if use.run is not model.file.code:
            return {}, {}
        if first.previous.text == "typedef" or (first.previous.text == "=" and after.text == ";"):
            alias = first.previous.previous if after.text == ";" else after
            aliases.add(alias)
            pending += ((each, kind) for each in model.file.occurrences([alias.text]) if each not in aliases)
        elif after.text == "::" and after.next.text in _COUNTS:
            counts[after.next] = kind
        else:
            declared = [*_declarators(after)]
            if not declared or not all(model.file.function_of(each) and each.is_name for each in declared):
                return {}, {}
            found |= dict.fromkeys(declared, kind)
    return found, counts


def _declarators(first: Token) -> Iterator[Token]:
    is_parameter = enclosing(first).text == "("
    while first.text in ("&", "const", "(", "*"):
        first = first.next
    yield first
    rest = () if is_parameter else first.through(last_before(first, frozenset(";")))
    yield from (each.next for each in top_level(first) if each.text == "," and each in rest) if rest else ()


class _Reader:
    def __init__(self, model: Model, variables: Kinds, counts: Kinds, is_alike: LoopTest) -> None:
        self._model, self._variables, self._counts, self._is_alike = model, variables, counts, is_alike

    def _declarator(self, use: Token) -> Token | None:
        """Of the fragment that it names."""
        function = self._model.file.function_of(use) if use.previous.text not in (".", "->", "::") else None
        named = (each for each in self._variables if each.text == use.text and each.start <= use.start)
        own = [each for each in named if function and self._model.file.function_of(each) is function]
        return max(own, key=lambda each: each.start, default=None)

    def takes_only_ours(self, call: Token) -> bool:
        first, stop = _FUNCTIONS[call.text]
        given = arguments(call.next) if call.next.text == "(" else None
        return len(given or ()) >= stop and all(
            each and self._declarator(each[0]) for each in (given or ())[first:stop]
        )

    def is_blind(self, declarator: Token) -> bool:
        file, function = self._model.file, self._model.file.function_of(declarator)
        visible = self._model.visible
        macros = (m for name in visible.users_of(declarator.text) for m in visible.macros(name))
        is_in_macro = any(declarator.text not in (macro.parameters or ()) for macro in macros)
        uses = file.between(declarator.text, declarator.next, function.last) if function else []
        own = (use for use in uses if use not in self._variables and self._declarator(use))
        return not is_in_macro and after_subscripts(declarator).text in ";,)" and all(map(self._is_blind_use, own))

    def _is_blind_use(self, use: Token) -> bool:
        after = after_subscripts(use)
        if after.text == ".":
            is_element = after.next.text == "x" and after.next.next.text == "[" and not _has_address_taken(use)
            return after.next.text in _COUNTS or (is_element and self._treats_all_alike(after.next.next.next))
        opener = enclosing(use)
        if use.previous.text not in ("(", ",") or after.text not in (",", ")") or opener.text != "(":
            return False
        place = place_among(arguments(opener) or (), use)
        if opener.previous.text in _FUNCTIONS:
            return place in range(*_FUNCTIONS[opener.previous.text])
        found = self._model.visible.definitions(opener.previous.text) if opener.previous.is_name else []
        lists = ([*split_parameters(inside_of(each.parameters))] for _, each in found)
        return bool(found) and all(
            any(not self._variables.keys().isdisjoint(p) for p in each[place : place + 1]) for each in lists
        )

    def _counted(self, count: list[Token]) -> Kind | None:
        """The kind of fragment whose `num_elements` it is."""
        if not count:
            return None
        owner = self._declarator(count[0])
        return self._variables[owner] if owner else self._counts.get(count[-1])

    def _treats_all_alike(self, index: Token) -> bool:
        """Whether it counts through all elements, in a loop that knows neither its value nor the lane."""
        model, counter = self._model, self._model.variables.declarator(index)
        keyword = enclosing(counter).previous
        loop = read_loop(keyword) if keyword.text == "for" and index.next.text == "]" else None
        if (
            not loop
            or words(counter.next.until(loop.before_test)) != ["0"]
            or set(words(loop.step)) != {index.text, "++"}
        ):
            return False
        body = loop.body.through(loop.last)
        fragments = {declarator for each in body if (declarator := self._declarator(each))}
        kinds = [self._variables[each] for each in fragments]
        are_sums = all("accumulator" in kind and _shape(kind) == _shape(kinds[0]) for kind in kinds)
        test = words(loop.test)
        is_count = test[-1] in _COUNTS and all(word.isidentifier() or word in ".::[]0" for word in test[2:])
        is_own_count = is_count and self._counted(loop.test[2:]) in kinds
        is_whole = test[:2] == [index.text, "<"] and (is_own_count or (are_sums and test[2:] == ["8"]))
        spelled = [piece.text for piece in model.expanded(body)]
        uses = (spelled[at - 2 : at + 2] for at, word in enumerate(spelled) if word == index.text)
        return (
            is_whole
            and (are_sums or len(fragments) == 1)
            and all(use == ["x", "[", index.text, "]"] for use in uses)
            and "break" not in spelled
            and self._is_alike(keyword, {each.text for each in fragments})
        )


def _has_address_taken(use: Token) -> bool:
    before = use.previous
    while before.text == "(":
        before = before.previous
    return before.text == "&" or before.previous.text == "&"


def _shape(kind: Kind) -> list[str]:
    return "".join(kind).split(",")[1:4]
