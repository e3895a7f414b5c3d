"""Taking each case through its stages: translate, build, run and compare."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity, about_file
from warp2wave.core.phrases import counted
from warp2wave.harness.build_errors import build_errors
from warp2wave.harness.device_findings import device_findings
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.kernel_costs import kernel_costs
from warp2wave.harness.original import Announce, Original, OriginalFailedError, require_nvidia
from warp2wave.harness.plan import Plan, Subject
from warp2wave.harness.port_build import build_command, build_port, install_driver, with_one_output
from warp2wave.harness.processes import Finished, Watch
from warp2wave.harness.recording import Results
from warp2wave.harness.references import STDOUT, Reference, Stored, compare
from warp2wave.harness.runners import Run, Runner
from warp2wave.harness.scratch_copies import clear_outputs, collect_results, copy_tree
from warp2wave.harness.verdicts import Stage, Status, Verdict
from warp2wave.workspace.cases import Case

DEBUGGING_HELP = "--work-dir keeps the port, to debug it"
_SANITIZER_COST = 10  # times the run that it repeats, at most


@dataclass
class Verification:
    plan: Plan
    subject: Subject
    stored: Stored
    runner: Runner
    work: Path
    announce: Announce
    watch: Watch | None = None
    fallbacks: Mapping[str, Results] = field(default_factory=dict)  # by case, for those with no reference
    is_live_allowed: bool = True
    _builds: dict[str | None, tuple[PortFolder, Stage]] = field(default_factory=dict)  # by command

    def verify(self, case: Case) -> Verdict:
        start, verdict = time.monotonic(), Verdict(case.name)
        reference = self.stored.reference(case)
        verdict.stages["translate"] = self._translated
        port, verdict.stages["build"] = self._build(case)
        if verdict.stages["build"].status is Status.PASSED:
            run_start = time.monotonic()
            verdict.stages["run"], results, refusal = self._run(case, port, verdict)
            if verdict.stages["run"].status is Status.PASSED:
                verdict.results, verdict.run_seconds = results, time.monotonic() - run_start
                verdict.stages["compare"] = self._compare(case, reference, results, refusal, verdict)
        verdict.seconds = time.monotonic() - start
        return verdict

    def explained(self, case: Case) -> Verdict:
        """NVIDIA's timing may hide a race that shows here, so a failed run is repeated under the sanitizer."""
        verdict = self.verify(case)
        name, stage = list(verdict.stages.items())[-1]
        is_wrong = name != "build" and stage.status is Status.FAILED and verdict.unhindered_seconds
        if is_wrong and self.runner.is_emulator and not self.runner.sanitizes:
            self.announce("Looking for a race that would explain the failure")
            runner = replace(self.runner, sanitizes=True, profiles=False)
            limit = min(case.time_limit, _SANITIZER_COST * (1 + verdict.unhindered_seconds))
            again = replace(self, runner=runner, is_live_allowed=False).verify(replace(case, time_limit=limit))
            if hazards := [each for each in again.findings if each.rule == "sanitizer"]:
                verdict.stages[name] = replace(stage, findings=(*stage.findings, *hazards))
                ran, found = verdict.stages["run"], f"; a second run found {counted(len(hazards), 'hazard')}"
                verdict.stages["run"] = replace(ran, detail=ran.detail.removesuffix(self._races) + found)
        return verdict

    def _observed(self, verdict: Verdict, port: PortFolder, start: Callable[[], Run]) -> Run:
        began, run = time.monotonic(), start()
        verdict.kernels = kernel_costs(port, run)
        is_unhindered = run.launches and not (run.faults or run.finished.excess)
        verdict.unhindered_seconds = time.monotonic() - began if is_unhindered else 0
        return run

    @cached_property
    def _translated(self) -> Stage:
        """The later stages are tried even after an error, which may lie in code that a case does not build."""
        translation = self.subject.translation
        errors = tuple(each for each in translation.findings if each.severity is Severity.ERROR)
        if errors:
            return Stage(Status.FAILED, counted(len(errors), "error"), errors)
        return Stage(Status.PASSED, f"{counted(len(translation.results), 'file')}, for sm_{self._cuda_arch}")

    @property
    def _cuda_arch(self) -> int:
        return self.plan.settings.cuda_arch

    def _build(self, case: Case) -> tuple[PortFolder, Stage]:
        command = build_command(case)
        if command not in self._builds:
            port = PortFolder(self.subject.translation, self.work / f"hip-{len(self._builds) + 1}")
            copy_tree(self.subject, port.path, case, is_port=True)
            if has_build := command or self.subject.main:
                self.announce(f"Building the port: {command or 'hipcc'}")
            done = self._run_build(case, port)
            stage = Stage(Status.PASSED, f"for {self.runner.arch}" if has_build else "there is no build command")
            if done.status or done.excess:
                stage = self._failed_build(port, done)
            self._builds[command] = port, stage
        return self._builds[command]

    def _run_build(self, case: Case, port: PortFolder) -> Finished:
        """Torch builds for ROCm only where it finds the device."""
        if not (self.runner.has_torch and (command := build_command(case))):
            return build_port(self.subject, port, self.runner.toolchain, case, self.watch)
        environment, limits = install_driver(port, self.runner.toolchain), (case.build_time_limit, case.output_limit)
        return self._builder.execute(with_one_output(command), port.path, environment, limits, self.watch).finished

    def _failed_build(self, port: PortFolder, done: Finished, start: Path | None = None) -> Stage:
        help = "keep the port with --work-dir, and try the build there"
        help += "" if self.subject.main else f"; {self._other_build_help}"
        if done.excess:
            help = "raise `build-time-limit` or `output-limit` under [verify]"
        errors = build_errors(port, done, start, self._place, help)
        return Stage(Status.FAILED, f"the build {done.ending}", tuple(errors))

    @property
    def _other_build_help(self) -> str:
        return "under [verify], `hip-build` gives the port a command of its own"

    def _run(self, case: Case, port: PortFolder, verdict: Verdict) -> tuple[Stage, Results, str | None]:
        if not self.runner.can_run:
            return self._not_run(case, f"needs a {self.runner.arch} GPU"), Results(), None
        folder = self.subject.folder_in(port.path)
        self.announce(f"Running on {self.runner}: {case.run}")
        clear_outputs(case, folder)
        run = self._observed(verdict, port, lambda: self.runner.run(case, folder, self.watch))
        return self._judge(case, port, run), collect_results(case, folder, run.finished), run.refusal

    def _stopped(self, case: Case, port: PortFolder, run: Run) -> Stage | None:
        """By a fault, a hazard, or by what this machine lacks, whatever the exit status."""
        if findings := tuple(device_findings(port, run, self._finding)):
            if not run.hazards:
                return Stage(Status.FAILED, f"a fault on {self.runner}", findings)
            found = f"the sanitizer found {counted(len(run.hazards), 'hazard')}"
            return Stage(Status.FAILED, f"{found} on {self.runner}", findings, found)
        if run.missing_libraries:
            return self._not_run(case, f"needs {', '.join(run.missing_libraries)}")
        return self._not_run(case, run.faults[0].message) if run.faults else None

    def _ran(self, run: Run) -> str:
        launches = "" if run.launches is None else f", {run.launches:,} {'launch' if run.launches == 1 else 'launches'}"
        return f"on {self.runner}{launches}"

    @property
    def _races(self) -> str:
        return "; the sanitizer found nothing" if self.runner.sanitizes else "; races were not checked"

    def _failed_run(self, name: str, run: Run) -> Stage:
        done = run.finished
        kernel = f", last in kernel {run.latest_kernel}" if done.excess and run.latest_kernel else ""
        message = f"{name} {done.ending}{kernel}: {done.last_words or 'it printed nothing'}"
        help = "give it less work, or raise the limit" if done.excess else DEBUGGING_HELP
        help += self._counting_help * done.excess.startswith("time")
        return Stage(Status.FAILED, f"it {done.ending}", (self._finding("run-failure", message, help),))

    def _judge(self, case: Case, port: PortFolder, run: Run) -> Stage:
        if stopped := self._stopped(case, port, run):
            return stopped
        if run.finished.excess or run.finished.status != case.status:
            return self._failed_run(self._named(case), run)
        findings: tuple[Finding, ...] = ()
        if run.launches == 0 and self._has_kernels:
            # A project's build may have made a program for the CPU. One file is known to be built with its kernels.
            if not self.subject.main:
                return self._not_run(case, "it launched no kernel", "make the case build and run the GPU code")
            help = "give it arguments or `defines` with which it does"
            findings = (self._finding("weak-verification", "the port launched no kernel", help, Severity.WARNING),)
        return Stage(Status.PASSED, self._ran(run) + self._races, findings)

    @property
    def _builder(self) -> Runner:
        """What a build runs is no part of the case, so it is not counted."""
        return replace(self.runner, profiles=False)

    @property
    def _counting_help(self) -> str:
        return "; --no-counts makes the kernels faster" * (self.runner.profiles and self.runner.is_emulator)

    @property
    def _has_kernels(self) -> bool:
        outlines = self.subject.translation.project.index.outlines
        return any(
            "__global__" in outlines[path].names for path in self.subject.translation.reached if path in outlines
        )

    def _not_run(self, case: Case, reason: str, help: str = "verify it on an AMD GPU") -> Stage:
        message = f"{self._named(case)} was compiled, not run: {reason}"
        finding = self._finding("not-verified", message, help, Severity.WARNING)
        return Stage(Status.SKIPPED, reason, (finding,))

    def _compare(
        self, case: Case, reference: Reference, results: Results, refusal: str | None, verdict: Verdict
    ) -> Stage:
        reason = ""
        if reference.lacking(case) and case.name in self.fallbacks:
            reference = Reference(self.fallbacks[case.name], ("an earlier run",))
        if reference.lacking(case) and self.is_live_allowed:
            try:
                reference = reference.completed(case, self._original.record(case), "a live run")
            except (UsageError, OriginalFailedError) as error:
                reason = f"no reference for {', '.join(reference.lacking(case))}"
                cause = error if isinstance(error, OriginalFailedError) else self.stored.why_unrecorded(case)
                reason += f", as {cause}" if cause else ""
        verdict.comparisons += list(compare(case, reference.results, results))
        findings = []
        if reference.sources not in (None, self.subject.digest()):
            message = f"the sources have changed since {self.stored.path} was recorded"
            findings.append(self._finding("stale-recording", message, "record again", Severity.WARNING))
        against = f", against {' and '.join(reference.origins)}" if reference.origins else ""
        if wrong := [each for each in verdict.comparisons if each.first]:
            help = "look at the warnings first; leave out timings with `ignore`, and allow rounding with `rtol`"
            help = f"a call failed on the way: {refusal}" if refusal else help
            findings += (self._finding("result-mismatch", f"{self._named(case)}: {each}", help) for each in wrong)
            return Stage(Status.FAILED, ", ".join(each.subject for each in wrong) + against, tuple(findings))
        help = "run `warp2wave record` on an NVIDIA GPU, give --expect a file, or set `pass-pattern`"
        for subject in (each.subject for each in verdict.comparisons if each.is_below_atol):
            doubt, cure = f"every fraction in {subject} is below `atol`, so zeros would match too", "lower `atol`"
            if subject == STDOUT:  # where a lone small number is most often an error that the program measured
                findings.append(
                    self._finding("weak-verification", doubt, f"if they are results, {cure}", Severity.WARNING)
                )
            elif not reason:
                reason, help = doubt, cure
        for each in verdict.comparisons:
            if each.first_tiny and not each.is_below_atol:
                cure = "if they are results and not rounding errors, lower `atol`"
                findings.append(self._finding("weak-verification", each.doubt, cure, Severity.WARNING))
        if reason or not any(each.values for each in verdict.comparisons):
            reason = reason or "there is no output to compare"
            message = f"{self._named(case)} ran, but was not compared: {reason}"
            findings.append(self._finding("not-verified", message, help, Severity.WARNING))
            return Stage(Status.SKIPPED, reason, tuple(findings))
        return Stage(Status.PASSED, "; ".join(map(str, verdict.comparisons)) + against, tuple(findings))

    @cached_property
    def _original(self) -> Original:
        return Original(self.subject, require_nvidia(self._cuda_arch), self.work, self.announce)

    def _named(self, case: Case) -> str:
        return "the port" if self.subject.main else f"case `{case.name}`"

    @property
    def _place(self) -> str:
        """The one file, or else the file that says how to build and run."""
        tree, build = self.subject.translation.project.tree, self.plan.own_build
        file = tree.root / build.file if build else self.plan.settings.file or tree.root
        return tree.shown(self.subject.main or os.path.relpath(file, tree.root))

    def _finding(self, rule: str, message: str, help: str, severity: Severity = Severity.ERROR) -> Finding:
        return about_file(self._place, rule, message, help, severity)
