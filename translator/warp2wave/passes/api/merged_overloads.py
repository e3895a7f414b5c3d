"""A function is overloaded on `cudaError_t` and `CUresult`, which are one type in HIP.

The two would be a redefinition. The overload for `cudaError_t` is marked `W2W_PREFERRED`, and takes the calls of
both. That mark needs hipcc or clang, so a `static` or `inline` overload for `CUresult` becomes a template instead.
"""

from collections.abc import Iterator

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change, Problem, warning
from warp2wave.engine.unit import Unit
from warp2wave.passes.preferred import mark_preferred
from warp2wave.syntax.brackets import enclosing, statement_start
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

TRIGGERS = ("cudaError_t", "cudaError")


def check(unit: Unit) -> Iterator[Change | Problem]:
    functions = _functions_taking(unit.file, *TRIGGERS)
    if not functions:
        return
    files = map(unit.project.read, unit.index.naming(unit.index.compiled_with(unit.path), "CUresult"))
    found = {
        (twin.text, _can_be_template(file, twin)) for file in files for twin in _functions_taking(file, "CUresult")
    }
    own = {each.text: each for each in _functions_taking(unit.file, "CUresult")}
    for function in functions:
        if function.text in dict(found) and unit.is_translated(function):
            if function.text in own and (function.text, False) not in found and not unit.is_portable:
                # Of two that match equally well, a call takes the one that is no template.
                twin = own[function.text]
                yield Change(twin, [insert(statement_start(twin).start, "template <int = 0> ")])
            else:
                yield from mark_preferred(function)
            message = f"`CUresult` and `cudaError_t` are one type in HIP, so this `{function.text}` takes both"
            yield warning(function, message, "check that it suits driver calls too, or give the other a new name")


def _can_be_template(file: LexedFile, name: Token) -> bool:
    function = file.function_at(name.start)
    words = {each.text for each in function.specifiers} if function else set()
    return bool(words & {"static", "inline"}) and not words & {"template", "extern", "virtual"}


def _functions_taking(file: LexedFile, *types: str) -> list[Token]:
    """The names of functions that are declared with a parameter of one of the types."""
    functions = {}
    for token in file.occurrences(types):
        inside = file.function_at(token.start)
        is_in_heading = token.run is file.code and not (inside and token.start > inside.body.start)
        if not is_in_heading or token.previous.text not in ("(", ",", "const"):
            continue
        bracket = enclosing(token)
        if bracket.text == "(" and bracket.previous.is_name:
            functions[bracket.start] = bracket.previous
    return list(functions.values())
