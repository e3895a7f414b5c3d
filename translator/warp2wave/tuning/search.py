"""Compiling each kernel's candidate bounds, and keeping the best: fewest spills first, then most resident waves."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from warp2wave.core.findings import Finding
from warp2wave.syntax.brackets import call_arguments
from warp2wave.tuning.choices import Bound, Choice
from warp2wave.tuning.exemptions import arguments_of
from warp2wave.tuning.kernels import UNKNOWN_SIZE, Doubt, Kernel
from warp2wave.tuning.marks import PROBE
from warp2wave.tuning.measuring import Instances, Measurer, plain_name
from warp2wave.tuning.occupancy import MOST_THREADS, Limit, Resources, Target
from warp2wave.tuning.writing import TunedFiles
from warp2wave.workspace.pins import Pin

USUAL_BLOCK = 256  # assumed where no launch tells
_REACHABLE = 0.8  # the compiler seldom sheds more than a fifth of a kernel's registers without spilling


@dataclass(eq=False)
class Study:
    """One kernel, with what each bound made of it. None stands for the kernel as it is."""

    kernel: Kernel
    pin: Pin
    choice: Choice
    tried: dict[Bound | None, Instances] = field(default_factory=dict)
    best: Bound | None = None
    suggestion: Bound | None = None  # a better bound that cannot be shown to be safe

    @property
    def before(self) -> Instances:
        return self.tried[None]

    @property
    def after(self) -> Instances:
        return self.tried[self.best]

    @property
    def block_before(self) -> int:
        limit = min((each.most_threads for each in self.before.values()), default=MOST_THREADS)
        return self.kernel.largest_block or (USUAL_BLOCK if limit == MOST_THREADS else limit)

    def undo(self) -> None:
        """Leaves the kernel as it is on this target."""
        self.best, self.choice = None, replace(self.choice, shape=None)

    def block_of(self, instance: str) -> int | None:
        """Where a formula gives its size, the compiler has worked that out."""
        found = (each[instance] for bound, each in self.tried.items() if bound and bound.formula and instance in each)
        return next((each.most_threads for each in found if each.most_threads < MOST_THREADS), None)

    def waves(self, target: Target, used: Resources, threads: int | None = None) -> float:
        return target.occupancy(used, threads or self.block_before, self.kernel.dynamic_lds).waves_per_simd


@dataclass
class Search:
    studies: list[Study]
    target: Target
    measurer: Measurer
    files: TunedFiles
    units: set[str]  # those that compile as they are
    rejections: list[Finding] = field(default_factory=list)  # the compiler's, of candidates
    latest: dict[str, Instances] = field(default_factory=dict)  # of the last round, by translation unit

    def run(self) -> None:
        self._compile("Trying bounds", self._plain_bound)
        self._compile(
            "Trying more waves", lambda each: self._bound_with_exemptions(each) or self._bound_with_waves(each)
        )
        for study in self.studies:
            best = min(
                (each for each in study.tried if self.is_no_worse(study, each)), key=lambda b: self._cost(study, b)
            )
            if pinned := self._pinned(study):
                best = pinned if pinned in study.tried else None
            is_known = not study.kernel.doubts if best and best.formula else study.kernel.is_sized
            is_safe = not best or not best.threads or is_known or study.pin.threads
            study.best, study.suggestion = (best, None) if is_safe else (None, best)
        self._confirm()

    def is_no_worse(self, study: Study, bound: Bound | None) -> bool:
        return study.tried[bound].keys() == study.before.keys() and not any(self._worsened(study, bound))

    def _worsened(self, study: Study, bound: Bound | None) -> Iterator[str]:
        """The instances that spill more, or that lose waves and spill no less."""
        for name, new in study.tried[bound].items():
            old = study.before[name]
            loses_waves = self._waves(study, name, new) < self._waves(study, name, old)
            is_larger = new.spilled_bytes > old.spilled_bytes or new.scratch_bytes > old.scratch_bytes
            if is_larger or (loses_waves and new.spilled_bytes == old.spilled_bytes):
                yield name

    def choices(self, bound_of: Callable[[Study], Bound | None]) -> dict[Kernel, Choice]:
        return {each.kernel: each.choice.with_bound(self.target.arch, bound_of(each)) for each in self.studies}

    def explained(self, study: Study) -> Bound | None:
        """The best bound, with what it does to the instance that it changes most."""
        if study.best is None:
            return None
        name = max(study.before, key=lambda each: study.before[each].spilled_bytes - study.after[each].spilled_bytes)
        old, new = study.before[name], study.after[name]
        evidence = (
            f"registers {old.vgprs} to {new.vgprs}, spilled bytes {old.spilled_bytes} to {new.spilled_bytes}, "
            f"waves {self._waves(study, name, old):g} to {self._waves(study, name, new):g}"
        )
        return replace(study.best, evidence=f"pinned; {evidence}" if self._pinned(study) else evidence)

    def _waves(self, study: Study, instance: str, used: Resources) -> float:
        return study.waves(self.target, used, study.block_of(instance))

    def _cost(self, study: Study, bound: Bound | None) -> tuple[int, int, float]:
        """Ties go to the first that was tried, which changes least."""
        found = study.tried[bound].values()
        waves = sum(self._waves(study, *each) for each in study.tried[bound].items())
        return sum(each.spilled_bytes for each in found), sum(each.scratch_bytes for each in found), -waves

    def _pinned(self, study: Study) -> Bound | None:
        if not (study.pin.threads or study.pin.waves):
            return None
        return Bound(study.pin.threads or self._threads(study), study.pin.waves)

    def _threads(self, study: Study) -> int:
        shape = study.choice.shape
        return max(study.block_before, shape.block if shape else 0)

    def _plain_bound(self, study: Study) -> Bound | None:
        kernel, found = study.kernel, study.before.values()
        if pinned := self._pinned(study):
            return pinned
        if not any(each.spilled_bytes or self._is_register_bound(study, each) for each in found):
            return None
        if kernel.formula:
            least = max(
                kernel.least_bound, study.choice.shape.block if study.choice.shape else 0, self.target.wavefront
            )
            return Bound(least, formula=str(kernel.formula))
        has_waves = any(len(call_arguments(each) or ()) > 1 for each in kernel.own_bounds)
        is_tighter = all(self._threads(study) < each.most_threads for each in found)
        if kernel.own_bounds and (kernel.doubts or not is_tighter):
            return Bound() if has_waves else None
        return Bound(self._threads(study)) if is_tighter else None

    def _bound_with_exemptions(self, study: Study) -> Bound | None:
        """So that a few instances do not cost the others their formula."""
        bound = next((each for each in study.tried if each and each.formula), None)
        if not bound or study.tried[bound].keys() != study.before.keys():
            return None
        exempt = {arguments_of(study.kernel, name) for name in self._worsened(study, bound)}
        is_useful = exempt and all(exempt) and self._cost(study, bound) < self._cost(study, None)
        return replace(bound, exempt=tuple(sorted(exempt))) if is_useful else None

    def _bound_with_waves(self, study: Study) -> Bound | None:
        """Asks for the next step of occupancy, where the registers are just above it."""
        latest = list(study.tried.values())[-1].values()
        if study.kernel.doubts or study.kernel.formula or self._pinned(study):
            return None
        if not any(self._is_register_bound(study, each) for each in latest):
            return None
        waves = min(map(self.target.waves_by_registers, latest)) + 1
        size, most = self.target.waves_in(study.block_before), max(each.vgprs for each in latest)
        while self.target.simds * waves // size == self.target.simds * (waves - 1) // size:
            waves += 1  # until a whole block more fits
        is_near = waves <= self.target.waves and self.target.registers_for(waves) >= _REACHABLE * most
        is_allowed = all(self._threads(study) <= each.most_threads for each in study.before.values())
        return Bound(self._threads(study), waves) if is_near and is_allowed else None

    def _is_register_bound(self, study: Study, used: Resources) -> bool:
        return self.target.occupancy(used, study.block_before, study.kernel.dynamic_lds).limit is Limit.REGISTERS

    def _compile(self, stage: str, candidate: Callable[[Study], Bound | None]) -> None:
        """One build tries a candidate of each kernel."""
        editable = (each for each in self.studies if each.kernel.is_editable and not each.pin.skip)
        wanted = {each: bound for each in editable if (bound := candidate(each))}
        choices = {each: Choice({self.target.arch: bound}) for each, bound in wanted.items()}
        measured = self._measure(stage, choices, is_probing=True)
        for study in wanted.keys() & measured.keys():
            study.tried[wanted[study]] = measured[study]
            study.kernel.doubts += self._probed(study.kernel) if wanted[study].formula else ()

    def _probed(self, kernel: Kernel) -> Iterator[Doubt]:
        """The launches of unknown size that were not compiled, or that may have an instance which gets a bound."""
        project, probe = self.files.project, PROBE + self.files.names[kernel]
        for site in kernel.unsized:
            units = [unit for unit in project.index.roots(site.path) if not project.is_header(unit)]
            names = (name for unit in units for name in self.latest.get(unit, ()) if plain_name(name) == probe)
            values = (int(re.findall(r"<(-?\d+)", name)[0]) * kernel.lanes_per_thread for name in names)
            if not self.latest.keys() >= set(units) or any(0 < value < MOST_THREADS for value in values):
                yield Doubt(site.path, site.name, UNKNOWN_SIZE)

    def _confirm(self) -> None:
        """Kernels that call one function affect each other, so all that was chosen is compiled together."""
        while changed := [each for each in self.studies if each.best or each.choice.shape]:
            choices = {each: each.choice.with_bound(self.target.arch, each.best) for each in changed}
            measured = self._measure("Confirming", choices)
            spoilt = {unit for each in changed if each not in measured for unit in each.kernel.units}
            for study, found in measured.items():
                if study.best:
                    study.tried[study.best] = found
                if _spills(found) > _spills(study.after) or not (
                    self._pinned(study) or self.is_no_worse(study, study.best)
                ):
                    spoilt |= study.kernel.units
            if not (undone := [each for each in changed if each.kernel.units & spoilt]):
                return
            for study in undone:
                study.undo()

    def _measure(self, stage: str, choices: Mapping[Study, Choice], is_probing: bool = False) -> dict[Study, Instances]:
        """Every kernel of the translation units that the choices touch, where those still compile."""
        index = self.files.project.index
        launching = (unit for each in choices for site in each.kernel.launches for unit in index.roots(site.path))
        units = {*launching, *(unit for each in choices for unit in each.kernel.units)} & self.units
        files = self.files.of({each.kernel: choices[each] for each in choices}, is_probing)
        measured = self.latest = self.measurer.measure(units, files, stage)
        self.rejections += (finding for found in self.measurer.failures.values() for finding in found[:1])
        broken = {path for unit in self.measurer.failures for path in index.closure(unit)}
        return {
            each: instances_of(each.kernel, measured)
            for each in self.studies
            if each.kernel.units & self.units <= measured.keys()
            and broken.isdisjoint(s.path for s in each.kernel.launches)
        }


def instances_of(kernel: Kernel, measured: Mapping[str, Instances]) -> Instances:
    found = (measured[unit] for unit in sorted(kernel.units & measured.keys()))
    return {name: used for instances in found for name, used in instances.items() if plain_name(name) == kernel.name}


def _spills(instances: Instances) -> int:
    return sum(each.spilled_bytes for each in instances.values())
