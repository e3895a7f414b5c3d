"""What is worth telling about a library of headers. Its user does not edit it, and calls only a small part."""

from warp2wave.core.findings import Severity
from warp2wave.core.outcomes import Problem
from warp2wave.engine.unit import Unit

# These are about a launch that the project makes.
_OF_LAUNCHES = frozenset({"large-shared-memory", "shared-memory-limit", "interleaved-warps"})


def is_worth_telling(unit: Unit, rule: str, problem: Problem) -> bool:
    if problem.is_unused or unit.is_left_out_of_library(problem.at):
        return False
    return problem.severity is Severity.ERROR or rule in _OF_LAUNCHES
