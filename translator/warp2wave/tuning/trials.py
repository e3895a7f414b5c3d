"""Running candidates through a project's cases: to drop those that change results, and on a GPU to rank the rest."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.workers import no_progress
from warp2wave.harness.plan import Plan
from warp2wave.harness.recording import Results
from warp2wave.harness.references import find_stored
from warp2wave.harness.runners import Runner
from warp2wave.harness.verdicts import Status, Verdict
from warp2wave.harness.verification import Verification
from warp2wave.pipeline.outputs import original_files
from warp2wave.tuning.choices import Bound, Choice, Shape
from warp2wave.tuning.kernels import Kernel
from warp2wave.tuning.search import Study
from warp2wave.tuning.tuner import Tuned
from warp2wave.workspace.writing import File, Update

_RUNS = 3  # on a GPU, of which the fastest counts
_CLEAR_GAIN = 0.98  # a candidate must beat the model's choice by more than noise

_Candidate = tuple[Bound | None, Shape | None]


@dataclass
class Trials:
    tuned: Tuned
    plan: Plan
    runner: Runner
    work: Path
    announce: Callable[[str], None]
    seconds: dict[str, float] = field(default_factory=dict)  # of the untuned and the tuned tree, on a GPU
    _untuned: dict[str, Results] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def run(self) -> list[Finding]:
        """Changes the studies' choices, and tells of each candidate that it drops."""
        first = self._verdicts({})
        if failed := next((each for each in first if each.results is None or each.status is Status.FAILED), None):
            raise UsageError(f"--measure needs cases that run untuned, and `{failed.name}` gives: {failed.outcome}")
        self._untuned = {each.name: each.results for each in first if each.results}
        studies = [each for each in self.tuned.search.studies if each.best or each.choice.shape]
        findings = [] if self._passes(studies) else list(self._drop_wrong(studies))
        if not self.runner.is_emulator:
            self._rank(studies)
        return findings

    def _drop_wrong(self, studies: list[Study]) -> Iterator[Finding]:
        kept: list[Study] = []
        for study in studies:
            if self._passes([*kept, study]):
                kept.append(study)
                continue
            study.undo()
            path = self.tuned.translation.project.tree.shown(study.kernel.definitions[0].path)
            message = f"tuning `{study.kernel.name}` changes the results of a case, so it is left as it is"
            help = f"look for a race in it; `{study.kernel.name} = {{ skip = true }}` under [tune] keeps it untuned"
            yield about_file(path, "rejected-tuning", message, help, Severity.WARNING)

    def _rank(self, studies: list[Study]) -> None:
        """One kernel at a time, with the others at their best so far."""
        self.seconds["untuned"], best = self._time([]), self._time(studies)
        for study in (each for each in studies if not each.pin.is_set):
            kept: _Candidate = study.best, study.choice.shape
            bounds = [each for each in study.tried if not (each and each.threads and study.kernel.doubts)]
            for candidate in [
                each for each in itertools.product(bounds, dict.fromkeys((kept[1], None))) if each != kept
            ]:
                study.best, study.choice = candidate[0], replace(study.choice, shape=candidate[1])
                if (seconds := self._time(studies)) < best * _CLEAR_GAIN:
                    kept, best = candidate, seconds
            study.best, study.choice = kept[0], replace(study.choice, shape=kept[1])
        self.seconds["tuned"] = best

    def _passes(self, studies: list[Study]) -> bool:
        return not studies or all(each.status is not Status.FAILED for each in self._verdicts(self._choices(studies)))

    def _time(self, studies: list[Study]) -> float:
        verdicts = self._verdicts(self._choices(studies), _RUNS)
        if any(each.status is Status.FAILED for each in verdicts):
            return float("inf")
        return sum(min(each.run_seconds for each in verdicts if each.name == case.name) for case in self.plan.cases)

    def _choices(self, studies: list[Study]) -> dict[Kernel, Choice]:
        return {each.kernel: each.choice.with_bound(self.tuned.search.target.arch, each.best) for each in studies}

    def _verdicts(self, choices: Mapping[Kernel, Choice], runs: int = 1) -> list[Verdict]:
        folder = self.work / f"trial-{next(self._numbers)}"
        outputs = original_files(self.tuned.translation)
        outputs |= {path: File(data) for path, data in self.tuned.search.files.of(choices).items()}
        (source := folder / "source").mkdir(parents=True)
        Update(source, outputs, None, force=True).apply()
        path = source / self.plan.path.name if self.plan.is_single_file else source
        plan = replace(self.plan, path=path, settings=replace(self.plan.settings, file=None))
        stored = find_stored(self.plan, None)
        verification = Verification(plan, plan.translate(no_progress), stored, self.runner, folder, self.announce)
        verification.fallbacks, verification.is_live_allowed = self._untuned, False
        return [verification.verify(case) for _ in range(runs) for case in plan.cases]
