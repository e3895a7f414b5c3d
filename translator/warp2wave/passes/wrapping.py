"""Putting a helper around an operand that the GPU evaluates."""

from collections.abc import Sequence

from warp2wave.core.edits import Copy, wrap
from warp2wave.core.outcomes import Change
from warp2wave.core.tables import read_table
from warp2wave.engine.unit import Unit
from warp2wave.meaning.ranges import ranges
from warp2wave.support.headers import PRELUDE
from warp2wave.syntax.brackets import depths, enclosing, top_level
from warp2wave.syntax.expressions import words
from warp2wave.syntax.operands import LEVEL, Construct, Expression
from warp2wave.syntax.tokens import Token, is_name
from warp2wave.workspace.tree import HEADER_SUFFIXES, language_suffix

_NOT_EVALUATED = ("decltype", "sizeof", "static_assert", "alignas", "__launch_bounds__", "W2W_SATURATING_TO")
_DEEPEST, _LONGEST_STATEMENT = 20, 200


def wrapped(
    unit: Unit,
    operand: Expression,
    helper: str,
    header: str,
    target: str = "",
    copy: Copy | None = None,
    cast: str = "",
) -> Change:
    """`target` is the helper's template argument, and may repeat `copy`. The operand is first converted to `cast`."""
    if unit.is_portable or (unit.project.is_reached_from_c(unit.path) and not unit.in_device_code(operand.first)):
        opening = read_table("portable.toml")["wrappers"][helper] + (f"_TO({target})" if target else "")
    else:
        opening = helper + (f"<{target}>" if target else "")
    listed = ranges(unit).parser.listed(operand.mark) if operand.form is Construct.GROUP else None
    before, after = ("", "") if listed and len(listed) == 1 else "()"
    before, after = (f"({cast}{before}", f"{after})") if cast else (before, after)
    space = " " * (operand.first.previous.is_name and operand.first.previous.end == operand.first.start)
    has_prelude = unit.project.is_device_source(unit.path) and language_suffix(unit.path) not in HEADER_SUFFIXES
    edits = wrap(operand.first, operand.last, space + opening + before, after, copy)
    return Change(operand.first, edits, PRELUDE if has_prelude else header)


def is_wrapped(first: Token) -> bool:
    name = first.next.next if first.text == "w2w" else first
    return name.text.lower().removeprefix("w2w_").startswith(("clamped", "clamping", "rotating", "saturating")) and (
        first.text.lower().startswith("w2w")
    )


def is_evaluated_at_run_time(token: Token) -> bool:
    """nvcc rejects a constant expression that needs its arithmetic, so those need no helper."""
    opener = token
    for _ in range(_DEEPEST):
        opener = enclosing(opener)
        if opener.text != "(":
            break
        if opener.previous.text in _NOT_EVALUATED or opener.previous.text == "constexpr":
            return False
    first = token
    while first.previous.text not in ("", ";", "{", "}") and token.index - first.index < _LONGEST_STATEMENT:
        first = first.previous
    head = words(first.run[first.index : min(first.index + 3, token.index)])
    is_constant = "constexpr" in head and "if" not in head
    return not (is_constant or head[:1] in (["using"], ["typedef"], ["__shared__"]) or _is_label(first, token))


def _is_label(first: Token, token: Token) -> bool:
    return first.text == "case" and next((t for t in top_level(first) if t.text == ":"), first).index > token.index


def is_cut_by_macro(unit: Unit, operand: Expression, level: int) -> bool:
    """Whether a macro in it holds an operator below that level, so that the operand is less than it seems."""
    reader = ranges(unit)
    for token in top_level(operand.first):
        if token.index > operand.last.index:
            break
        given = reader.arguments_for(token) if token.is_name else None
        texts = [macro.body for macro in unit.visible.macros(token.text)] if given is None else []
        if any(_has_operator(each, level) for each in (*texts, *(words(tokens) for _, tokens in given or ()))):
            return True
    return False


def _has_operator(spelling: Sequence[str], level: int) -> bool:
    """A `<` may open a template's arguments, and is let pass."""
    return any(
        not depth and LEVEL.get(word, level) < level and word not in ("<", ">") and _ends_operand(before)
        for before, word, depth in zip(("", *spelling), spelling, depths(spelling), strict=False)
    )


def _ends_operand(word: str) -> bool:
    return is_name(word) or word in (")", "]") or word.lstrip(".")[:1].isdigit()


def is_one_statement(unit: Unit, tokens: Sequence[Token]) -> bool:
    """Whether braces around a statement and its `;` change nothing, once its macros are expanded."""
    spelled = [piece.text for piece in unit.expanded(tokens)]
    if any(map(unit.visible.macros, spelled)):
        return False
    outer = [word for word, depth in zip(spelled, depths(spelled), strict=True) if not depth]
    while outer[-1:] == [";"]:
        outer.pop()
    return ";" not in outer and ("{" not in spelled or spelled[0] == "do" or tokens[-1].text == "}")
