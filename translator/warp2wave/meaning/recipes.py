"""How a thread can work out the value that an expression has in another lane of its warp."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from warp2wave.meaning.changes import LENT
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing
from warp2wave.syntax.c_types import BUILTIN_TYPES, size_of
from warp2wave.syntax.expressions import CHANGING, tokens_until, words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.operands import NAMED_CASTS
from warp2wave.syntax.tokens import Kind, Token, is_name
from warp2wave.syntax.variables import declared_type, is_declared

_ARITHMETIC = BUILTIN_TYPES | {*NAMED_CASTS, "const", "constexpr", "sizeof", "true", "false", "std", "min", "max"}
_BUILT_IN = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"})
_NO_ARITHMETIC = CHANGING | {"->", "{", ";"}
_DEEPEST = 4  # calls


class Recipes:
    """`is_shared` tells of a declarator whether all lanes of a warp are sure to hold one value in it."""

    def __init__(self, model: Model, is_shared: Callable[[Token], bool]) -> None:
        self._model, self._is_shared = model, is_shared

    def recipe(self, expression: list[Token]) -> list[Token] | None:
        """The declarators whose initialisers, evaluated anew with that lane's `threadIdx`, give what it needs."""
        found: dict[Token, None] = {}
        return (
            sorted(found, key=lambda each: each.start) if self._follow(expression, expression[0], None, found) else None
        )

    def _follow(self, tokens: list[Token], use: Token, owner: Token | None, found: dict[Token, None]) -> bool:
        """The tokens are the initialiser of `owner`, or else the expression at `use`."""
        model = self._model
        if not tokens or not _NO_ARITHMETIC.isdisjoint(words(tokens)) or (owner and self._may_load(tokens)):
            return False
        for token in (each for each in tokens if each.is_name and each.previous.text != "."):
            declarator = model.variables.declarator(token)
            if not declarator:
                if not self._is_plain_name(token, use):
                    return False
            elif after_template_arguments(token).text == "(" or self._meant_at(token.text, use) is not declarator:
                return False
            elif self._is_shared(declarator):
                if owner and self._may_change(declarator, owner):
                    return False
            elif declarator not in found:
                found[declarator] = None
                value = initialiser(declarator)
                is_fixed = not ranges(model).changes.of(declarator) and is_copyable(declarator)
                if not (is_fixed and self._follow(value, use, declarator, found)):
                    return False
        return True

    def _meant_at(self, name: str, use: Token) -> Token | None:
        variables = self._model.variables
        declared = reversed(variables.declarators(name, self._model.file.function_of(use)))
        return next((each for each in declared if each.start < use.start < variables.end_of_scope(each).end), None)

    def _may_change(self, declarator: Token, owner: Token) -> bool:
        """While `owner` is in scope. The address of a shared array never does."""
        if declarator.next.text == "[" and is_declared(declarator, "__shared__"):
            return False
        model, last = self._model, self._model.variables.end_of_scope(owner)
        function = model.file.function_of(owner)
        return (
            is_declared(declarator, "__shared__", "static")
            or declarator.previous.text == "&"
            or any(
                each.symbol == LENT
                or owner.start < each.name.start < last.start
                or (function and lambda_around(each.name, function) is not lambda_around(declarator, function))
                for each in ranges(model).changes.of(declarator)
            )
        )

    def _may_load(self, tokens: list[Token]) -> bool:
        """Memory may have changed since an initialiser read it."""
        for token in tokens:
            is_unary = token is tokens[0] or (token.previous.kind is Kind.SYMBOL and token.previous.text != "]")
            follows_value = token.previous.text == ")" and not ranges(self._model).parser.is_cast(
                enclosing(token.previous)
            )
            if token.text == "*" and is_unary and not follows_value:
                return True
            if token.text == "[" and token.previous.text != "]" and not self._is_address(token.previous):
                return True
        return False

    def _is_address(self, array: Token) -> bool:
        """Whether its subscripts only pick a place."""
        declarator = self._model.variables.declarator(array)
        kind, count, last = declarator and declared_type(declarator), 0, array
        while last.next.text == "[":
            last, count = closing(last.next), count + 1
        if not kind or (kind.indirections > 1 and "*" in (declarator.previous.text, declarator.previous.previous.text)):
            return False
        before = array.previous.previous if array.previous.text == "(" else array.previous
        is_taken = before.text == "&" and before.previous.text in ("(", "=", ">")
        return count < kind.indirections + is_taken

    def _is_plain_name(self, token: Token, use: Token) -> bool:
        if token.previous.text != "::" and self._meant_at(token.text, use):
            return False
        return token.text in _BUILT_IN or self._is_arithmetic(token.text, 0)

    def _is_arithmetic(self, name: str, depth: int) -> bool:
        """Whether it is a type, a constant, or a function or macro whose value follows from its arguments alone."""
        visible = self._model.visible
        if name in _ARITHMETIC or size_of(name) or name.startswith("__cvta_"):
            return True
        if depth > _DEEPEST or visible.is_common(name):
            return False
        if macros := visible.macros(name):
            return all(self._only_computes(each.body, set(each.parameters or ()), depth) for each in macros)
        if definitions := visible.definitions(name):
            return all(self._is_formula(self._model.of_file(path), function, depth) for path, function in definitions)
        return name in visible.compile_time_names or visible.names_type(name)

    def _is_formula(self, model: Model, function: Function, depth: int) -> bool:
        tokens = function.body.until(function.last)
        own = {each.text for each in tokens if model.variables.declarator(each)} | {"return", "if", "else"}
        is_initialiser = (
            each.text == "=" and model.variables.declarator(each.previous) is each.previous for each in tokens
        )
        kept = [each.text for each, is_left in zip(tokens, is_initialiser, strict=True) if not is_left]
        return function.owner is None and self._only_computes([each for each in kept if each not in "{};"], own, depth)

    def _only_computes(self, spelled: Sequence[str], own: set[str], depth: int) -> bool:
        may_load = "[" in spelled or any(
            (word == "*" and not (is_name(before) or before[-1:].isdigit() or before == ")"))
            or (before, word) == ("return", "*")
            for before, word in pairwise(["", *spelled])
        )
        names = (word for word in spelled if is_name(word) and word not in own)
        return (
            not may_load
            and _NO_ARITHMETIC.isdisjoint(spelled)
            and all(self._is_arithmetic(each, depth + 1) for each in names)
        )


def initialiser(declarator: Token) -> list[Token]:
    return tokens_until(declarator.next.next, frozenset(";,")) if declarator.next.text == "=" else []


def is_copyable(declarator: Token) -> bool:
    kind = declared_type(declarator)
    is_local = enclosing(declarator).text == "{" and declarator.previous.text not in ("&", "&&")
    return bool(kind and is_local and (kind.indirections or kind.name == "auto" or size_of(kind.name)))
