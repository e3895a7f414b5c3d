"""Which tokens of a file can lead to some words, through functions, macros, lambdas and functors."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import closing, last_before
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token


def ways_to(model: Model, words: frozenset[str]) -> "Ways":
    """Within a library of headers all would lead there, so only its near ways count."""
    return model.remember((Ways, words), lambda: Ways(model, words, is_near=model.is_of_library))


def near_ways_to(model: Model, words: frozenset[str]) -> "Ways":
    """Without those through a library of headers."""
    if model.near_reach is model.reach:
        return ways_to(model, words)
    return model.remember((near_ways_to, words), lambda: Ways(model, words, is_near=True))


class Ways:
    """It goes by names, so it lists too much."""

    def __init__(self, model: Model, words: frozenset[str], is_near: bool) -> None:
        self._model, self._words = model, words
        self._reach, self._ways_in = (model.near_reach, near_ways_to) if is_near else (model.reach, ways_to)
        self.names_in = cache(self._find_names_in)
        self._is_handed: dict[Function, bool] = {}

    @cached_property
    def names(self) -> frozenset[str]:
        marked = (token.text for word in self._words for token in self._model.file.marks.get(word, ()))
        return self._words.union(self._reach.leading_to(self._words).names, marked)

    def among(self, tokens: Sequence[Token]) -> list[Token]:
        """Those that lead there, of some tokens of one function or macro."""
        function = self._model.file.function_of(tokens[0]) if tokens else None
        names = self.names_in(function)
        return [t for t in tokens if t.text in names or (t.next.text == "(" and self._is_handed_in(t, function))]

    def _find_names_in(self, function: Function | None) -> frozenset[str]:
        """With its own lambdas and functors."""
        if function is None:
            return self.names
        names, classes = set[str](), self._reach.leading_to(self._words).classes
        for token in function.parameters.until(function.last):
            if token.text == "[" and token.previous.text == "=" and (body := lambda_body(token)):
                inside = body.run.texts[body.index : closing(body).index]
                if not (self.names.isdisjoint(inside) and names.isdisjoint(inside)):
                    names.add(token.previous.previous.text)
            elif token.text in classes and (name := last_before(token, frozenset(";,=({"))) is not token:
                names.update([name.text] * name.is_name)
        return self.names | names if names else self.names

    def _is_handed_in(self, name: Token, function: Function | None) -> bool:
        """Whether it is a parameter, of a function that a caller gives something which leads there."""
        declarator = self._model.variables.declarator(name) if function and name.is_name else None
        if not (function and declarator and function.parameters.start < declarator.start < function.body.start):
            return False
        if function not in self._is_handed:
            self._is_handed[function] = False  # while its callers are asked
            self._is_handed[function] = any(
                self._ways_in(user, self._words)._hands_over(_arguments(use))
                for user, use in self._model.uses_in_view(function.name.text)
                if (holder := user.file.function_of(use)) and holder.body.start < use.start
            )
        return self._is_handed[function]

    def _hands_over(self, arguments: Iterable[Token]) -> bool:
        for token in arguments:
            function = self._model.file.function_of(token)
            is_whole = token.previous.text in ("(", ",") and token.next.text in (",", ")")
            if token.text in self.names_in(function) or (is_whole and self._is_handed_in(token, function)):
                return True
        return False


def _arguments(callee: Token) -> list[Token]:
    """With those of a template and of a launch."""
    return callee.next.through(last_before(callee, frozenset(";")))
