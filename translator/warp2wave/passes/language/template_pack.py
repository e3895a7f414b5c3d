"""A parameter such as `template <class...> class Map` is given a template that also has value parameters.

nvcc allows that if those have defaults, and clang does not. Where every use of the parameter gives as many
arguments, the pack becomes that many parameters, which such a template does match.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.brackets import after_template_arguments, angle_depths, closing, last_before, statement_start
from warp2wave.syntax.tokens import Token

TRIGGERS = ("...",)
_TYPE = ("class", "typename")


def check(unit: Unit) -> Iterator[Change]:
    for dots in unit.tokens("...") if unit.is_cuda else ():
        keyword, name = dots.previous, dots.next.next.next
        words = keyword.previous.previous.text, keyword.previous.text, dots.next.text
        if keyword.text not in _TYPE or words != ("template", "<", ">") or name.previous.text not in _TYPE:
            continue
        last = last_before(name, frozenset(";{"))
        last = closing(last.next) if last.next.text == "{" else last
        counts = {_argument_count(use) for use in unit.file.between(name.text, name.next, last)}
        if len(counts) == 1 and (count := counts.pop()) and _may_get_values(unit, name):
            yield Change(dots, [Edit(dots.start, dots.end, f", {keyword.text}" * (count - 1))])


def _argument_count(use: Token) -> int | None:
    if use.next.text != "<" or not (after := after_template_arguments(use)):
        return None
    tokens = use.until(after)
    outer = [token.text for token, depth in zip(tokens, angle_depths(tokens), strict=True) if depth == 1]
    return None if "..." in outer else outer.count(",") + 1


def _may_get_values(unit: Unit, parameter: Token) -> bool:
    """Whether the parameter's template is given a class template with a defaulted value parameter."""
    head = next(token for token in statement_start(parameter).through(parameter) if token.text == "template")
    owner = last_before(after_template_arguments(head), frozenset("(={:"))
    uses = (use for _, use in unit.uses_in_view(owner.text) if use.next.text == "<")
    given = {
        token.text for use in uses for token in use.until(after_template_arguments(use)) if token.next.text in ",>"
    }
    declarations = (
        use for name in given if not unit.visible.is_common(name) for use in unit.visible.outside_bodies(name)
    )
    return any(use.previous.text in ("struct", "class") and _has_value_default(use) for use in declarations)


def _has_value_default(name: Token) -> bool:
    first = statement_start(name)
    equals = (token for token in first.until(name) if token.text == "=")
    return name.previous.previous.text == ">" and any(each.previous.previous.text not in _TYPE for each in equals)
