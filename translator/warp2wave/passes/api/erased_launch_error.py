"""Another runtime call stands between a kernel launch and the check of its error.

Before HIP 7, `hipGetLastError` gives the result of the latest call, so a call that succeeds erases a failed launch.
CUDA keeps the error until it is read. Check directly after the launch, which is right on every version.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, note
from warp2wave.engine.unit import Unit

TRIGGERS = ("cudaGetLastError", "cudaPeekAtLastError")


def check(unit: Unit) -> Iterator[Problem]:
    calls = [use.token for use in unit.uses() if use.row.kind == "functions" and use.row.name.startswith("cuda")]
    for launch in unit.file.launches:
        start = launch.closer[-1].end
        function = unit.file.function_at(start)
        later = [call for call in calls if function and start < call.start < function.last.start][:2]
        if len(later) == 2 and later[0].text not in TRIGGERS and later[1].text in TRIGGERS:
            message = f"before HIP 7, a successful `{later[0].text}` erases the launch's error, so this check misses it"
            yield note(later[1], message, "also check directly after the launch")
            return
