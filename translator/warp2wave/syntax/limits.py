"""The most that one source may hold. Each is far above what real code brings."""

from warp2wave.core.source import LimitError
from warp2wave.syntax.brackets import depths
from warp2wave.syntax.tokens import Run

DEEPEST_BRACKETS = 1000  # clang's own limit is 256
DEEPEST_CONDITIONS = 100
_CONDITIONS = {"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}


def check_conditions(code: Run) -> None:
    if max(depths((keyword for _, keyword in code.forks), _CONDITIONS), default=0) > DEEPEST_CONDITIONS:
        raise LimitError(f"its #if lines nest more than {DEEPEST_CONDITIONS} deep")


def check_brackets(code: Run, directives: list[Run]) -> None:
    # Arms that each open the same block leave brackets over.
    most = DEEPEST_BRACKETS + len(directives)
    if any(len(run) > most and max(depths(run.texts)) > most for run in (code, *directives)):
        raise LimitError(f"its brackets nest more than {DEEPEST_BRACKETS:,} deep")
