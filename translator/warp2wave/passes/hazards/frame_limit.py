"""A thread's local arrays are larger than its stack can be.

NVIDIA grants a thread 512 KiB. On an MI300X it has just under 128 KiB, and hipcc refuses a kernel that needs more.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, error
from warp2wave.core.targets import gpu_targets
from warp2wave.engine.unit import Unit
from warp2wave.meaning.frames import frames_in
from warp2wave.syntax.brackets import closing, enclosing

TRIGGERS = ("[",)


def check(unit: Unit) -> Iterator[Problem]:
    limit = gpu_targets()[unit.tables.arch]["stack"]
    for function in filter(unit.is_device_function, unit.file.blocks.functions):
        live: list[tuple[int, int]] = []  # the end of each array's scope, and the bytes up to it
        for array in frames_in(unit).large(function):
            while live and live[-1][0] < array.name.start:
                live.pop()
            size = array.size + (live[-1][1] if live else 0)
            if size > limit:
                message = f"with `{array.name.text}`, a thread's arrays take {size:,} bytes"
                message += f", and its stack on {unit.tables.arch} holds {limit:,}"
                yield error(array.name, message, "give each thread a part of a buffer in global memory")
                break
            live.append((closing(enclosing(array.name)).start, size))
