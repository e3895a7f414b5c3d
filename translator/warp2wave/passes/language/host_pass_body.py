"""Device code uses a variable that is `__device__` or `__constant__` only under `__CUDA_ARCH__`.

In the host pass it is the host's variable. nvcc does not check a kernel's body there, and clang does. The body is put
under `#ifdef W2W_CUDA_ARCH`, so each side keeps its own copy.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit, insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.tree.project import Project, remembered
from warp2wave.support.headers import TARGET
from warp2wave.syntax.brackets import last_before, statement_start
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function
from warp2wave.syntax.tokens import Token, end_of_trivia

TRIGGERS_IN_VIEW = ("__CUDA_ARCH__", "W2W_CUDA_ARCH")
_QUALIFIERS = frozenset({"__device__", "__constant__"})


def check(unit: Unit) -> Iterator[Change]:
    names = set[str]().union(*(_split_variables(unit.project, path) for path in unit.visible.paths))
    uses = (
        use for use in unit.tokens(*names) if not unit.file.arm(use).only_in and use.previous.text not in (".", "->")
    )
    functions = {unit.file.function_of(use) for use in uses if unit.is_cuda and not unit.variables.declarator(use)}
    for function in filter(None, functions):
        if not unit.is_host_function(function):
            yield Change(function.name, _guard(unit, function), TARGET)


@remembered
def _split_variables(project: Project, path: str) -> set[str]:
    """Those that the host pass declares without a qualifier. A constant may be read from either side."""
    outline, macros = project.index.outlines[path], project.standing_for(_QUALIFIERS) - _QUALIFIERS
    split = {name for name in macros & outline.names if _is_split(project, path, name)}
    if not split and (_QUALIFIERS.isdisjoint(outline.names) or outline.tested.keys().isdisjoint(TRIGGERS_IN_VIEW)):
        return set()
    file, passes = project.read(path), dict[str, set[Pass | None]]()
    for mark in file.occurrences(_QUALIFIERS | macros & outline.names):
        name = last_before(mark, frozenset("=;[({"))
        is_variable = mark.run is file.code and name.next.text != "(" and not file.function_of(mark)
        if is_variable and {"const", "constexpr"}.isdisjoint(words(statement_start(mark).through(name))):
            passes.setdefault(name.text, set()).add(Pass.DEVICE if mark.text in split else file.arm(mark).only_in)
    return {name for name, marked_in in passes.items() if marked_in == {Pass.DEVICE}}


def _is_split(project: Project, path: str, macro: str) -> bool:
    marking = project.standing_for(_QUALIFIERS)
    live = (each for each in project.index.macros_seen_by(path, macro) if not each.is_dead)
    return {each.only_in for each in live if not marking.isdisjoint(each.item.body)} == {Pass.DEVICE}


def _guard(unit: Unit, function: Function) -> list[Edit]:
    ending = ["#endif"] if unit.is_kernel(function) else ["#else", "__builtin_unreachable();", "#endif"]
    return [
        _lines_after(unit, function.body, ["#ifdef W2W_CUDA_ARCH"]),
        _lines_after(unit, function.last.previous, ending),
    ]


def _lines_after(unit: Unit, token: Token, lines: list[str]) -> Edit:
    source = unit.source
    text = "".join(line + source.newline for line in lines)
    if source.line_start(token.next.start) <= token.end:
        return insert(token.end, source.newline + text)
    is_last = token.next.text == "}"  # a directive may stand between them
    return insert(
        source.line_start(token.next.start) if is_last else source.next_line(end_of_trivia(source, token.end)), text
    )
