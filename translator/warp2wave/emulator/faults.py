"""What stopped a program under the emulator, and where in its source."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warp2wave.core.errors import UsageError
from warp2wave.emulator.tools import Tools


@dataclass(frozen=True)
class SourcePlace:
    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Fault:
    kind: str  # memory, launch, deadlock or trap; or, where the program is not to blame, unsupported or emulator
    message: str
    kernel: str  # empty for a fault of the host's
    places: tuple[
        SourcePlace, ...
    ]  # the line, then those of the calls that were inlined; empty without debug information

    @property
    def is_the_programs(self) -> bool:
        return self.kind not in ("unsupported", "emulator")


def read_fault(record: dict[str, Any], tools: Tools) -> Fault:
    places = _places(record["code_object"], record["pc"], tools) if record["code_object"] else ()
    return Fault(record["kind"], record["message"], record["kernel"], places)


def _places(code_object: str, pc: int, tools: Tools) -> tuple[SourcePlace, ...]:
    try:
        printed = tools.run(
            "llvm-symbolizer", "--no-debuginfod", "--output-style=JSON", f"--obj={code_object}", hex(pc)
        )
    except UsageError:
        return ()  # the fault is still worth reporting
    frames = json.loads(printed.decode(errors="replace"))[0].get("Symbol", ())
    places = [SourcePlace(frame["FileName"], frame["Line"]) for frame in frames if frame["Line"]]
    own = [place for place in places if not _is_toolchains(Path(place.path), tools)]
    return tuple(own or places)


def _is_toolchains(path: Path, tools: Tools) -> bool:
    folders = (tools.rocm / "include", tools.llvm.resolve().parent / "lib", Path("/usr/include"))
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)
