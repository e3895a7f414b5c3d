"""Choosing where a port runs, and running it there."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.targets import gpu_targets
from warp2wave.emulator.faults import Fault
from warp2wave.emulator.hazards import Hazard
from warp2wave.emulator.host_libraries import unloadable
from warp2wave.emulator.session import EmulatedProgram
from warp2wave.emulator.statistics import KernelStatistics
from warp2wave.harness.build_environment import build_environment
from warp2wave.harness.emulation import emulator_session
from warp2wave.harness.gpus import amd_gpus
from warp2wave.harness.processes import Finished, Watch, run_limited, shell_words
from warp2wave.harness.pytorch.guests import TorchGuests
from warp2wave.toolchain.finding import Toolchain
from warp2wave.workspace.cases import Case

EMULATED_ARCH = "gfx942"
_REFUSAL = re.compile(r"^warp2wave: (?!error: )(.+)", re.MULTILINE)
_ASSERTION = re.compile(r"^(?P<path>.+?):(?P<line>\d+): .*: Device-side (?P<text>assertion .* failed)", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    finished: Finished
    faults: Sequence[Fault] = ()
    missing_libraries: Sequence[str] = ()
    launches: int | None = None  # None where they were not counted
    programs: Sequence[EmulatedProgram] = ()  # those that launched any, on the emulator
    latest_kernel: str | None = None
    hazards: Sequence[Hazard] = ()
    kernels: Sequence[KernelStatistics] | None = None  # if the runner profiles

    @property
    def refusal(self) -> str | None:
        """The first call that the emulator refused, which a program that reads no errors would not notice."""
        match = _REFUSAL.search(self.finished.stderr.decode(errors="replace"))
        return match and match[1]

    @property
    def assertion(self) -> re.Match[str] | None:
        return _ASSERTION.search(self.finished.stderr.decode(errors="replace"))


@dataclass(frozen=True)
class Runner:
    toolchain: Toolchain
    arch: str
    is_emulator: bool
    launcher: Sequence[str]
    sanitizes: bool = False
    profiles: bool = False  # whether the emulator counts what each line costs
    has_torch: bool = False  # whether torch gets the emulated GPU
    announce: Callable[[str], None] = print  # what torch builds

    def __str__(self) -> str:
        return f"an emulated {self.arch}" if self.is_emulator else f"a {self.arch} GPU"

    @property
    def can_run(self) -> bool:
        return not self.is_emulator or self.arch == EMULATED_ARCH

    def run(self, case: Case, folder: Path, watch: Watch | None = None) -> Run:
        assert case.run
        words = [*self.launcher, *shell_words(case.run, folder)]
        environment = build_environment(self.toolchain, self.arch)  # as `make test` builds too
        return self.execute(words, folder, environment, (case.time_limit, case.output_limit), watch)

    def execute(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        limits: tuple[float, float],
        watch: Watch | None,
    ) -> Run:
        """With no launcher. The limits are in seconds and mebibytes."""
        if not self.is_emulator or not self.can_run:
            search_path = ":".join(filter(None, (environment.get("LD_LIBRARY_PATH"), f"{self.toolchain.root}/lib")))
            return Run(run_limited(words, folder, {**environment, "LD_LIBRARY_PATH": search_path}, *limits, watch))
        with emulator_session(
            self.toolchain, counts_instructions=True, sanitizes=self.sanitizes, profiles=self.profiles
        ) as session:
            guests = TorchGuests(session, self.toolchain) if self.has_torch else None

            def look(line: str) -> None:
                for news in guests.news(folder) if guests else ():
                    self.announce(news)
                if watch:
                    kernel = session.latest_kernel()
                    watch(f"kernel {_without_parameters(kernel)}  {line}" if kernel else line)

            done = run_limited(words, folder, (guests or session).environment(environment), *limits, look)
            if guests and guests.refusal:
                raise UsageError(guests.refusal)
            kernels = session.statistics()
            return Run(
                done,
                session.faults(),
                unloadable(done.stderr),
                sum(kernel.launches for kernel in kernels),
                session.programs(),
                session.latest_kernel(),
                [hazard for hazard in session.hazards() if hazard.is_certain],
                kernels if self.profiles else None,
            )


def _without_parameters(kernel: str) -> str:
    return kernel.replace("(anonymous namespace)::", "").partition("(")[0].removeprefix("void ")


def choose_runner(toolchain: Toolchain, choice: str, arch: str, is_fixed: bool, launcher: Sequence[str]) -> Runner:
    """Unless `arch` is fixed, any supported GPU will do, since the translation is the same for all."""
    present = [] if choice == "emulator" else amd_gpus()
    usable = [each for each in present if each == arch] or [e for e in present if e in gpu_targets() and not is_fixed]
    if usable:
        return Runner(toolchain, usable[0], False, launcher)
    if choice == "gpu" and not launcher:
        found = f"only {', '.join(present)}" if present else "none"
        raise UsageError(f"--runner gpu needs an AMD GPU for {arch}, and this machine has {found}; see --launcher")
    return Runner(toolchain, arch, choice != "gpu", launcher)
