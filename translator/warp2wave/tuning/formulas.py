"""A launch's block size in terms of its kernel's template parameters, so that each instance gets its own bound."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from warp2wave.meaning.kernel_heads import Parameter
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.syntax.brackets import after_template_arguments, angle_depths, closing, enclosing
from warp2wave.syntax.conditions import evaluate
from warp2wave.syntax.expressions import tokens_until, words
from warp2wave.syntax.functions import holding_class
from warp2wave.syntax.tokens import Token, integer_value
from warp2wave.syntax.variables import declared_type, is_constant, is_declared
from warp2wave.tuning.addresses import Trail
from warp2wave.tuning.call_syntax import LAUNCHER, listed
from warp2wave.tuning.occupancy import MOST_THREADS

_ARITHMETIC = frozenset({"+", "-", "*", "/", "<<", "(", ")"})
_WHOLE_TYPES = frozenset({"dim3", "int", "unsigned", "long", "auto", "size_t", "uint", "int32_t", "uint32_t"})
_DEEPEST = 8


class Term(NamedTuple):
    """A template's parameter, or a constant member of one."""

    parameter: str
    member: str = ""  # such as `Shape::kThreads`

    def __str__(self) -> str:
        return f"{self.parameter}::{self.member}" if self.member else self.parameter


@dataclass(frozen=True)
class Formula:
    parts: tuple[str | Term, ...]

    def __str__(self) -> str:
        return " ".join(map(str, self.parts))

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(part for part in self.parts if isinstance(part, Term)))

    @property
    def value(self) -> int | None:
        """If it is a number of threads that is the same for every instance."""
        number = None if self.terms else evaluate([*map(str, self.parts)], lambda _: 0)
        return number if number and 0 < number <= MOST_THREADS else None

    def code(self, given: Mapping[str, str] | None = None) -> str:
        """In C++, with these arguments for the parameters. A member that a type lacks counts as 0."""

        def spelled(term: Term) -> str:
            value = given[term.parameter] if given else term.parameter
            return f"::w2w::tuning::{trait_of(term.member)}<{value}>::value" if term.member else f"({value})"

        return " ".join(spelled(part) if isinstance(part, Term) else part for part in self.parts)


def trait_of(member: str) -> str:
    return "member_" + member.replace("::", "_0_")


class _UnknownError(Exception):
    pass


def template_arguments(name: Token, parameters: list[Parameter]) -> dict[Parameter, list[Token]]:
    """Those that are written out, up to a pack."""
    given = listed(name.next) if name.next.text == "<" and after_template_arguments(name) is not name.next else []
    count = next((at for at, each in enumerate(parameters) if each.is_pack), len(parameters))
    return {each: tokens for each, tokens in zip(parameters[:count], given, strict=False) if each.name}


def argument_words(argument: list[Token]) -> list[str]:
    """Of a `>>` that ends it, only one half is its own."""
    *_, depth = angle_depths(argument)
    return [*words(argument[:-1]), ">"] if depth < 0 else words(argument)


@dataclass
class FormulaReader:
    model: Callable[[str], Model]
    arguments: dict[Parameter, list[Token]]  # as they are written where the kernel is named
    path: str
    mention: Token

    def read(self, path: str, block: list[Token], trail: Trail) -> Formula | None:
        try:
            return Formula(tuple(self._block(path, block, trail, 0)))
        except (_UnknownError, TooLargeError):
            return None

    def _block(self, path: str, tokens: list[Token], trail: Trail, depth: int) -> Iterator[str | Term]:
        """Of a `dim3` or a number."""
        opener = tokens[tokens[0].text == "dim3"] if tokens[1:] else None
        if depth > _DEEPEST or not tokens:
            raise _UnknownError
        if not (opener and opener.text in ("(", "{") and closing(opener) is tokens[-1]):
            yield from self._arithmetic(path, tokens, trail, depth)
            return
        axes = [axis for axis in listed(opener) if words(axis) != ["1"]]
        for at, axis in enumerate(axes):
            yield from ["*"] * bool(at)
            yield from _grouped([*self._block(path, axis, trail, depth + 1)])
        yield from ["1"] * (not axes)

    def _arithmetic(self, path: str, tokens: list[Token], trail: Trail, depth: int) -> Iterator[str | Term]:
        model = self.model(path)
        is_near = not trail and self._is_near(model, tokens[0])
        at = 0
        while at < len(tokens):
            token, length = tokens[at], 1
            if is_near and (found := self._term(tokens, at)):
                term, length = found
                yield term
            elif token.text in _ARITHMETIC or integer_value(token.text) is not None:
                yield token.text
            elif token.next.text in (".", "->", "::", "(", "[", "<") and token is not tokens[-1]:
                raise _UnknownError
            else:
                yield from _grouped(self._name(path, token, trail, depth + 1))
            at += length

    def _is_near(self, model: Model, token: Token) -> bool:
        """Whether a name means there what it does among the kernel's arguments."""
        file = model.file
        if token.run is self.mention.run:
            return token.run is not file.code or file.function_of(token) is file.function_of(self.mention)
        macro = self.model(self.path).file.macro_of(self.mention)
        users = (user.file.function_of(use) for user, use in self.model(self.path).sites(self.mention))
        return bool(macro and file.function_of(token) in users and token.text not in (macro.parameters or ()))

    def _term(self, tokens: list[Token], at: int) -> tuple[Term, int] | None:
        rest = words(tokens[at:])
        for parameter, given in self.arguments.items():
            spelled = argument_words(given)[given[0].text == "typename" :]
            if rest[: len(spelled)] != spelled or spelled == ["1"]:
                continue
            end = len(spelled)
            while parameter.is_type and rest[end : end + 1] == ["::"]:
                end += 2
            is_operand = _ARITHMETIC.isdisjoint(spelled) or len(spelled) == len(tokens)
            is_ended = end == len(rest) or (end < len(rest) and rest[end] in _ARITHMETIC - {"("})
            if is_operand and is_ended and parameter.is_type == (end > len(spelled)):
                return Term(parameter.name, "".join(rest[len(spelled) + 1 : end])), end
        return None

    def _name(self, path: str, name: Token, trail: Trail, depth: int) -> list[str | Term]:
        """A variable that never changes, a wrapper's parameter or a constant."""
        model = self.model(path)
        if not name.is_name:
            raise _UnknownError
        if macro := model.file.macro_of(name):
            if name.text in (macro.parameters or ()) and trail and trail[-1].callee.text == macro.name:
                given = listed(trail[-1].callee.next, is_macro=True)[(macro.parameters or ()).index(name.text) :]
                return [*self._block(trail[-1].path, given[0] if given else [], trail[:-1], depth)]
            if name.text in (macro.parameters or ()) or any(each.text == name.text for each in _declared(name)):
                raise _UnknownError
            found = {tuple(self._seen_from(user, use, name, trail, depth)) for user, use in model.sites(name)}
            if len(found) != 1:
                raise _UnknownError
            return [*found.pop()]
        return self._variable(model, name, model.variables.declarator(name), trail, depth)

    def _seen_from(self, model: Model, use: Token, name: Token, trail: Trail, depth: int) -> list[str | Term]:
        """What a name in a macro's body means where the macro is used."""
        function = model.file.function_of(use)
        declared = model.variables.declarators(name.text, function) if function else []
        if len(declared) != 1:
            raise _UnknownError
        outer = tuple(each for each in trail if not model.index.live_macros(each.path, each.callee.text))
        return self._variable(model, declared[0], declared[0], outer, depth)

    def _variable(self, model: Model, name: Token, declarator: Token, trail: Trail, depth: int) -> list[str | Term]:
        if not declarator:
            if _is_member(model, name) or not isinstance(number := model.constant([name]), int):
                raise _UnknownError
            return [str(number)]
        kind = declared_type(declarator)
        if not kind or kind.name not in _WHOLE_TYPES or kind.indirections or not _is_settled(model, declarator):
            raise _UnknownError
        if trail and declarator in trail[-1].parameters:
            call = trail[-1]
            given = listed(after_template_arguments(call.callee))[call.parameters.index(declarator) :]
            return [*self._block(call.path, given[0] if given else [], trail[:-1], depth)]
        start = declarator.next
        if enclosing(declarator).text != "{" or start.text not in ("=", "(", "{") or declarator.previous.text == "&":
            raise _UnknownError
        value = tokens_until(start.next, frozenset(";,")) if start.text == "=" else start.through(closing(start))
        return [*self._block(model.path, value, trail, depth)]


def _is_member(model: Model, name: Token) -> bool:
    """Of an object, whose constructor may give it another value than the class does."""
    declarators = filter(declared_type, model.visible.outside_bodies(name.text))
    return any(holding_class(each) is not None and not is_declared(each, "static") for each in declarators)


def _is_settled(model: Model, declarator: Token) -> bool:
    """Whether it has one value in every build. A launch takes its shape by value."""
    function = model.file.function_at(declarator.start)
    rivals = [each for each in model.variables.declarators(declarator.text, function) if each is not declarator]
    if any(enclosing(each) is enclosing(declarator) for each in rivals):
        return False
    later = model.file.between(declarator.text, declarator.next, model.variables.end_of_scope(declarator))
    if not is_constant(declarator) and any(use.previous.text == ">>" for use in later):  # it may be read from a stream
        return False

    def is_launched(user: Model, use: Token) -> bool:
        chevrons = (each for each in user.file.launches if each.opener[0].run is use.run)
        is_shape = any(each.opener[0].index < use.index < each.closer[0].index for each in chevrons)
        is_whole = use.previous.text in (",", "<", "<<") and use.next.text in (",", ">", ">>")
        return is_whole and (is_shape or bool(LAUNCHER.fullmatch(enclosing(use).previous.text)))

    def is_harmless(use: Token) -> bool:
        if use.text == declarator.text:
            return is_launched(model, use)
        macros, uses = model.words_of([use]), model.uses_in_view(declarator.text)
        return all(is_launched(user, at) for user, at in uses if (m := user.file.macro_of(at)) and m.name in macros)

    return all(is_harmless(each.name) for each in ranges(model).changes.of(declarator))


def _declared(name: Token) -> Iterator[Token]:
    return (each for each in name.preceding() if each.is_name and each.index > 3 and declared_type(each))


def _grouped(parts: list[str | Term]) -> list[str | Term]:
    return ["(", *parts, ")"] if parts[1:] else parts
