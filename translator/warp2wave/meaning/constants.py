"""The values of constant expressions: macros are read from tokens, and other names are put to libclang."""

from collections.abc import Sequence

from warp2wave.meaning.clang.questions import ask_libclang
from warp2wave.meaning.clang.semantics import Meaning
from warp2wave.meaning.model import Model
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.declarations import BUILTIN_TYPES
from warp2wave.syntax.tokens import Token

_WELL_KNOWN = {"UINT_MAX": 2**32 - 1, "UINT32_MAX": 2**32 - 1} | dict.fromkeys(
    ("ULONG_MAX", "ULLONG_MAX", "UINT64_MAX"), 2**64 - 1
)
_INTEGER_TYPES = BUILTIN_TYPES | {"uint", "uint32_t", "int32_t", "uint64_t", "int64_t"}
_DEEPEST_MACRO = 16


class Constants:
    def __init__(self, model: Model) -> None:
        self._model = model

    def value(self, expression: Sequence[Token]) -> int | None:
        tokens = {token.text: token for token in expression}
        return evaluate(_without_casts([token.text for token in expression]), lambda name: self._named(tokens[name]))

    def _named(self, token: Token) -> int | MacroState:
        model = self._model
        value = self._macro(token.text, 0)
        if value is MacroState.UNKNOWN and token.text in self._constant_names():
            meaning = model.remember(__name__, self._ask).get(token.start)
            return MacroState.UNKNOWN if meaning is None or meaning.value is None else meaning.value
        return value

    def _macro(self, name: str, depth: int) -> int | MacroState:
        """Known only if every definition that can be in force agrees."""
        model = self._model
        if name == "warpSize" and model.has_logical_warps and name not in model.index.declarations:
            return 32
        if name not in model.index.macros or depth > _DEEPEST_MACRO:
            return _WELL_KNOWN.get(name, MacroState.UNKNOWN)
        visible = model.index.compiled_with(model.path)
        bodies = [each.item.body for each in model.index.macros[name] if each.path in visible and not each.is_dead]
        values = {evaluate(_without_casts(body), lambda inner: self._macro(inner, depth + 1)) for body in bodies}
        value = values.pop() if len(values) == 1 else None
        return MacroState.UNKNOWN if value is None else value

    def _constant_names(self) -> set[str]:
        model = self._model
        outlines = (model.index.outlines[path] for path in model.index.closure(model.path))
        return model.remember((__name__, "names"), lambda: {n for o in outlines for n in o.constants})

    def _ask(self) -> dict[int, Meaning]:
        model = self._model
        tokens = model.file.occurrences(self._constant_names())
        return ask_libclang(
            model.project, model.path, model.file, [t for t in tokens if model.file.function_at(t.start)]
        )


def _without_casts(words: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word == ")" and kept[-1:] == ["("]:
            kept.pop()
        elif word not in _INTEGER_TYPES:
            kept.append(word)
    return kept
