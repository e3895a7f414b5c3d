"""A name of the CUDA toolkit becomes its HIP counterpart.

Where the meaning is equal, the name is HIP's own: `cudaMalloc` becomes `hipMalloc`. Where the parameters or the
meaning differ, it is a wrapper with CUDA's, such as `w2wGetDeviceProperties`. A note or warning says where results
can still differ. Comments, strings and the project's own names are left alone.

`warp2wave explain NAME` shows a name's row, and `[names]` in the settings adds or overrides one.
"""

from collections.abc import Iterator

from warp2wave.core.findings import Severity
from warp2wave.core.outcomes import Change, Problem
from warp2wave.core.targets import naming_target
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Use
from warp2wave.passes.inclusion import missing_include
from warp2wave.syntax.brackets import call_arguments
from warp2wave.syntax.expressions import words


def check(unit: Unit) -> Iterator[Change | Problem]:
    remarked = set()
    for use in unit.uses(__name__):
        row = use.row
        if row.hip is None:
            continue
        name, include = _spelling(unit, use, row.hip)
        yield unit.translate(use, name, include if unit.is_portable else missing_include(unit, use.token, include))
        if (row.warning or row.note) and (row.warning or row.name not in remarked):
            remarked.add(row.name)
            severity = Severity.WARNING if row.warning else Severity.NOTE
            message = f"`{row.name}` becomes `{name}`: {naming_target(row.warning or str(row.note), unit.tables.arch)}"
            yield Problem(severity, use.token, message, row.help or "compare the results with the original's")


def _spelling(unit: Unit, use: Use, general: str) -> tuple[str, str | None]:
    row = use.row
    if row.hardware_width and not unit.has_logical_warps:
        return row.hardware_width, row.include
    is_also_the_projects = row.name in unit.index.declarations or row.name in unit.index.macros
    # One macro maps every call in a portable tree, so it takes the wrapper that has all forms.
    if (
        row.by_arity
        and not unit.is_portable
        and not is_also_the_projects
        and (plain := row.by_arity.get(str(_arity(unit, use))))
    ):
        return plain, None
    return general, row.include


def _arity(unit: Unit, use: Use) -> int | None:
    """None where a template's or a macro's commas could mislead the count."""
    arguments = call_arguments(use.token)
    if arguments is None:
        return None
    tokens = [token for argument in arguments for token in argument]
    is_unsure = {"<", "...", "__VA_ARGS__"}.intersection(words(tokens)) or unit.may_hide_comma(tokens)
    return None if is_unsure else len(arguments)
