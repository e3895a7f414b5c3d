"""Running programs on the emulator: their environment, and what they report back through a shared folder."""

import json
import os
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warp2wave.emulator.faults import Fault, read_fault
from warp2wave.emulator.hazards import Hazard, read_hazards
from warp2wave.emulator.library import find_library
from warp2wave.emulator.statistics import KernelStatistics, add_profiles, total_by_kernel
from warp2wave.emulator.tools import Tools

_LONGEST_RECORD = 1 << 16
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "TMPDIR")


@dataclass(frozen=True)
class EmulatedProgram:
    """A process that launched a kernel."""

    name: str
    status: int | None  # None if it never called `exit`, as when a signal ends it


class Session:
    """Serves any number of processes, such as those of a test suite."""

    def __init__(self, folder: Path, tools: Tools, library: Path, cache: Path) -> None:
        self.folder, self._tools, self._library, self._cache = folder, tools, library, cache

    def add_script(self, name: str, module: str) -> None:
        """One that the programs can run, which calls the module's `main`."""
        (self.folder / name).write_bytes(os.fsencode(_script(module, self._tools, self._cache)))

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        """`base`, changed so that HIP programs load the emulator, even those with a run path to ROCm's library."""

        def joined(*parts: object) -> str:
            return ":".join(str(part) for part in parts if part)

        search_path = joined(self._library.parent, base.get("LD_LIBRARY_PATH"), self._tools.rocm / "lib")
        return {
            **base,
            "LD_LIBRARY_PATH": search_path,
            "LD_PRELOAD": joined(base.get("LD_PRELOAD"), self._library),
            "W2W_EMULATOR_SESSION": str(self.folder),
        }

    def faults(self) -> list[Fault]:
        return [read_fault(record, self._tools) for record in self._records("faults")]

    def hazards(self) -> list[Hazard]:
        """None unless the session sanitizes."""
        is_sanitized = (self.folder / "hazards").exists()
        return read_hazards(list(self._records("hazards")), self._tools) if is_sanitized else []

    def statistics(self) -> list[KernelStatistics]:
        kernels = total_by_kernel(self._records("launches"))
        if (self.folder / "profiles").exists():
            add_profiles(kernels, self.folder, list(self._records("profiles")), self._tools)
        return kernels

    def programs(self) -> list[EmulatedProgram]:
        last_records = {(record["pid"], record["name"]): record for record in self._records("programs")}
        return [EmulatedProgram(record["name"], record["status"]) for record in last_records.values()]

    def latest_kernel(self) -> str | None:
        """The one that started last. This may be asked often, while programs run."""
        with (self.folder / "starts").open("rb") as stream:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _LONGEST_RECORD))
            last = stream.read().rpartition(b"\n")[0].rpartition(b"\n")[2]
        return json.loads(last.decode(errors="replace"))["name"] if last.startswith(b'{"name"') else None

    def _records(self, name: str) -> Iterator[dict[str, Any]]:
        with (self.folder / name).open(encoding="utf-8", errors="surrogateescape") as lines:
            yield from (json.loads(line) for line in lines if line.endswith("\n"))


@contextmanager
def open_session(
    tools: Tools,
    cache: Path,
    counts_instructions: bool = False,
    before_build: Callable[[bool], None] = lambda _: None,
    sanitizes: bool = False,
    profiles: bool = False,
) -> Iterator[Session]:
    """`before_build` is called if the library must first be built, which takes a while, and told if it will be kept.

    `profiles` adds memory traffic, resources and lines to the counts, and slows the run.
    """
    with tempfile.TemporaryDirectory(prefix="warp2wave-emulator-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).absolute()
        lasting = _usable(cache.absolute() / "emulator")
        cache = lasting or _usable(folder / "cache") or folder
        library = find_library(tools, cache, lambda: before_build(lasting is not None))
        if set(str(library)) & set(" :;"):  # at which the loader would split the path
            (folder / "library").symlink_to(library.parent)
            library = folder / "library" / library.name
        counted = ["launches", "starts", "programs"] * (counts_instructions or profiles)
        for name in ("faults", *counted, *["hazards"] * sanitizes, *["profiles"] * profiles):
            (folder / name).touch()
        session = Session(folder, tools, library, cache)
        for name, module in (("unpack", "unpacking"), ("load", "loading"), ("serve", "jobs.serving")):
            session.add_script(name, f"{__package__}.{module}")
        yield session


def _usable(cache: Path) -> Path | None:
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    return cache if os.access(cache, os.W_OK) else None


def _script(module: str, tools: Tools, cache: Path) -> str:
    """The emulator starts it with no environment, as the program may have changed its own. It then gets ours."""
    arguments = ", ".join(ascii(str(path)) for path in (tools.rocm, tools.llvm, cache))
    paths = [str(Path(entry).absolute()) for entry in (str(Path(__file__).parents[2]), *sys.path)]
    code = f"import sys; sys.path[:] = {paths!a}; from {module} import main; main({arguments})"
    kept = (f"export {name}={shlex.quote(os.environ[name])}" for name in _KEPT_VARIABLES if name in os.environ)
    command = shlex.join([sys.executable, "-I", "-S", "-c", code])
    return f'[ "$W2W_EMULATOR_SESSION" ] || {{ {"; ".join([*kept, ":"])}; }}\nexec {command} "$@"\n'
