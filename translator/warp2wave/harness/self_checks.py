"""What a program that checks itself says of its run."""

from warp2wave.harness.compare_text import kept_lines
from warp2wave.harness.differences import Comparison, wholly_different
from warp2wave.harness.recording import Results
from warp2wave.workspace.cases import Case

_SUBJECT = "its own check"
_LONGEST_QUOTE = 200


def own_check(case: Case, results: Results) -> Comparison | None:
    """`ignore` has no say here: a verdict often shares its line with a timing."""
    outputs = {
        place: "\n".join(line for _, line in kept_lines(data, ()))
        for place, data in (("standard output", results.stdout or b""), ("standard error", results.stderr))
    }
    for place, printed in outputs.items():
        if case.fail_pattern and (match := case.fail_pattern.search(printed)):
            line = printed[printed.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            return wholly_different(_SUBJECT, place, f"no `{case.fail_pattern.pattern}`", f"`{line[:_LONGEST_QUOTE]}`")
    if not case.pass_pattern:
        return None
    if any(map(case.pass_pattern.search, outputs.values())):
        return Comparison(_SUBJECT, 1)
    place = next((place for place, printed in outputs.items() if printed), "standard output")
    last = outputs[place].rpartition("\n")[2][:_LONGEST_QUOTE]
    return wholly_different(_SUBJECT, place, f"`{case.pass_pattern.pattern}`", f"`{last}` as its last line")
