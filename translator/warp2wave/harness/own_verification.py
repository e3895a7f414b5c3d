"""Verifying a project that lists no cases: by its own build, and its own tests."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from warp2wave.core.findings import Finding, Severity
from warp2wave.core.phrases import counted, some_of
from warp2wave.core.workers import core_count
from warp2wave.emulator.host_libraries import unloadable
from warp2wave.harness.build_errors import failed_recipe, last_words
from warp2wave.harness.diagnostics import Place, PortFolder
from warp2wave.harness.differences import Comparison
from warp2wave.harness.launch_counter import LaunchCounter
from warp2wave.harness.own_build import find_builds
from warp2wave.harness.own_tests import Finder, Outcome, Suite, latest_test
from warp2wave.harness.port_build import build_command, install_driver, with_one_output
from warp2wave.harness.runners import Run
from warp2wave.harness.scratch_copies import clear_outputs, collect_results, copy_tree, gpu_programs, has_built_gpu_code
from warp2wave.harness.verdicts import Stage, Status, Verdict
from warp2wave.harness.verification import DEBUGGING_HELP, Verification
from warp2wave.workspace.cases import MEBIBYTE, Case
from warp2wave.workspace.settings import SETTINGS_FILE

_MOST_NAMES = 5
_CASES_HELP = f"under [verify] in {SETTINGS_FILE}, give `build`, and a `run` that uses the GPU"
_TIMEOUT_HELP = "the emulator is far slower than a GPU: raise the test's TIMEOUT, or give it less work"
# A target whose recipe failed must not be up to date at the second try.
_MAKE_FLAGS = "--eval=.DELETE_ON_ERROR:"


@dataclass
class OwnVerification(Verification):
    _built: tuple[PortFolder, dict[str, str], Stage] | None = None

    tests_sought = "`ctest`, `make test` or `make check`"
    most_failures_shown: ClassVar[int | None] = None

    def verify(self, case: Case) -> Verdict:
        start, verdict = time.monotonic(), Verdict(case.name, {"translate": self._translated})
        if not self._built:
            port = PortFolder(self.subject.translation, self.work / "hip-1")
            copy_tree(self.subject, port.path, case, is_port=True)
            environment = self._environment(port)
            self._built = port, environment, self._build_all(case, port, environment)
        port, environment, verdict.stages["build"] = self._built
        if verdict.stages["build"].status is Status.PASSED:
            self._test(case, port, environment, verdict)
        verdict.seconds = time.monotonic() - start
        return verdict

    def _environment(self, port: PortFolder) -> dict[str, str]:
        return install_driver(port, self.runner.toolchain)

    def _build_commands(self, case: Case) -> list[str]:
        """Each is tried if the one before fails."""
        return self.plan.own_build.commands(core_count()) if self.plan.own_build else [build_command(case) or ":"]

    def _suites(self, case: Case, port: PortFolder, environment: dict[str, str]) -> Iterator[Suite]:
        return Finder(port.path, environment, int(case.output_limit * MEBIBYTE)).suites(self._make_folder(port))

    @property
    def _built_with(self) -> str:
        return str(self.plan.own_build or "")

    def _build_all(self, case: Case, port: PortFolder, environment: dict[str, str]) -> Stage:
        """On the emulator too, since a build may run what it has made."""
        build, deadline = self.plan.own_build, time.monotonic() + case.build_time_limit
        start = port.path / build.file.parent if build else port.path
        if self._built_with:
            self.announce(f"Using {self._built_with}")
        if not (commands := self._build_commands(case)):
            return Stage(Status.PASSED, f"left to the tests, with {self._built_with}")
        if build:
            environment = environment | {"MAKEFLAGS": _MAKE_FLAGS}
        seconds = case.build_time_limit
        for command in commands:
            self.announce(f"Building the port: {command}")
            limits = seconds, case.output_limit
            run = self._builder.execute(with_one_output(command), port.path, environment, limits, self.watch)
            seconds = round(deadline - time.monotonic())
            if not run.finished.status or run.finished.excess or run.programs or run.faults or seconds <= 0:
                break
        done = run.finished
        stopped = self._stopped(case, port, _hearing(run, done.output))
        if stopped and (done.status or stopped.status is Status.FAILED):
            return replace(stopped, outcome=f"the build runs a program, which stopped: {stopped.detail}")
        if done.status or done.excess:
            return self._failed_build(port, done, start)
        if errors := port.compile_errors(done.output, start):
            return Stage(Status.FAILED, "the build passed over a compiler's error", tuple(errors))
        return Stage(Status.PASSED, f"for {self.runner.arch}" + f", with {self._built_with}" * bool(self._built_with))

    @property
    def _other_build_help(self) -> str:
        guessed = self.plan.own_build.definitions[1:] if self.plan.own_build and self.plan.own_build.is_cmake else []
        options = f"other options than {' '.join(guessed)}" if guessed else "the options that the project needs"
        return f"under [verify], `build` can give {options}" if self.plan.own_build else super()._other_build_help

    def _test(self, case: Case, port: PortFolder, environment: dict[str, str], verdict: Verdict) -> None:
        """A suite that launches nothing may be a linter's, or may only build, so the next is tried."""
        if not self.runner.can_run:
            verdict.stages["run"] = self._not_run(case, f"needs a {self.runner.arch} GPU")
            return
        idle = []
        for suite in self._suites(case, port, environment):
            run = self._observed(verdict, port, partial(self._run_suite, case, port, suite, environment))
            outcomes = suite.read_outcomes() if suite.read_outcomes and not run.finished.excess else []
            if errors := self._late_errors(port, suite, run):
                verdict.stages["build"] = Stage(Status.FAILED, f"`{suite.name}` builds more, and fails", tuple(errors))
                return
            if failure := self._failure(case, port, suite, run, outcomes):
                verdict.stages["run"] = failure
                return
            if self._has_tested_a_kernel(suite, run, outcomes):
                verdict.stages["run"] = Stage(Status.PASSED, f"`{suite.name}` {self._ran(run)}{self._races}")
                verdict.stages["compare"] = self._passed(case, port, suite, run, outcomes, verdict)
                return
            idle += [suite.name] * bool(outcomes or not suite.read_outcomes)
        verdict.stages["run"] = self._untested(case, port, idle)

    def _late_errors(self, port: PortFolder, suite: Suite, run: Run) -> list[Finding]:
        """One of ctest's tests may be meant to print a compiler's errors."""
        return [] if suite.read_outcomes else port.compile_errors(run.finished.output, suite.folder)

    def _has_tested_a_kernel(self, suite: Suite, run: Run, tests: list[Outcome]) -> bool:
        return bool(run.launches) and not (tests and all(test.is_skipped for test in tests))

    def _make_folder(self, port: PortFolder) -> Path | None:
        """Where to look for a test target, also after a build that the settings give."""
        if build := self.plan.own_build:
            return None if build.is_cmake else port.path / build.file.parent
        builds = find_builds(self.plan.path)
        return port.path / builds[0].file.parent if len(builds) == 1 else port.path

    def _run_suite(self, case: Case, port: PortFolder, suite: Suite, environment: dict[str, str]) -> Run:
        self.announce(f"Running on {self.runner}: {suite.name}")
        clear_outputs(case, port.path)
        is_compared = self.stored.reference(case).results.stdout is not None
        shell = ["sh", "-c", suite.command] if is_compared else with_one_output(suite.command)
        words, limits = [*self.runner.launcher, *shell], (case.time_limit, case.output_limit)
        show = self.watch
        watch = (lambda line: show(suite.activity(line))) if show else None
        if self.runner.is_emulator:
            return self.runner.execute(words, port.path, environment, limits, watch)
        counter = LaunchCounter.built(self.runner.toolchain, self.work)
        run = self.runner.execute(words, port.path, counter.environment(environment), limits, watch)
        return replace(run, launches=counter.launches())

    def _failure(self, case: Case, port: PortFolder, suite: Suite, run: Run, tests: list[Outcome]) -> Stage | None:
        done, failed = run.finished, [test for test in tests if test.failure]
        stopped = self._stopped(case, port, _hearing(run, _printed(failed) if tests else done.output))
        if blamed := [test for test in failed if not _lacks_something(test, run)]:
            faults = stopped.findings if stopped and stopped.status is Status.FAILED else ()
            findings = (*faults, *(self._failed_test(port, test) for test in blamed[: self.most_failures_shown]))
            names = some_of([test.name for test in blamed], _MOST_NAMES)
            detail = f"{len(blamed):,} of {counted(len(tests), 'test')} failed: {names}"
            return Stage(Status.FAILED, f"`{suite.name}` {self._ran(run)}: {detail}", findings, detail)
        if stopped:
            return stopped
        if done.excess:
            running = latest_test(done.stdout)
            return self._failed_run(f"test `{running}`" if running else f"`{suite.name}`", run)
        if done.status != case.status:
            if suite.read_outcomes and not tests and (running := latest_test(done.stdout)):
                finding = self._finding("run-failure", f"test `{running}` {done.ending}", DEBUGGING_HELP)
                return Stage(Status.FAILED, f"`{suite.name}` {done.ending}", (finding,))
            place, target = failed_recipe(port, done.output, suite.folder)
            culprit = next((program.name for program in reversed(run.programs) if program.status != 0), target)
            detail = f"`{suite.name}` failed" + f" at {culprit}" * (culprit not in (None, suite.name.split()[-1]))
            finding = self._run_failure(port, place, f"{detail}: {last_words(done.output)}")
            return Stage(Status.FAILED, f"`{suite.name}` {done.ending}", (finding,), detail)
        return None

    def _failed_test(self, port: PortFolder, test: Outcome) -> Finding:
        printed, line = test.place
        path = port.source_of(printed)
        reason = f" ({test.failure})" * (test.failure != "Failed")
        message = f"test `{test.name}` failed{reason}: {last_words(_printed([test]))}"
        is_too_slow = test.failure == "Timeout" and self.runner.is_emulator
        help = _TIMEOUT_HELP + self._counting_help if is_too_slow else DEBUGGING_HELP
        return self._run_failure(port, (path, line) if path else None, message, help)

    def _run_failure(self, port: PortFolder, place: Place | None, message: str, help: str = DEBUGGING_HELP) -> Finding:
        words = "run-failure", port.shortened(message), help
        return port.finding(place, *words) if place else self._finding(*words)

    def _passed(
        self, case: Case, port: PortFolder, suite: Suite, run: Run, tests: list[Outcome], verdict: Verdict
    ) -> Stage:
        """ctest knows which tests are meant to fail. A recipe's `-` or `|| true` cannot be told from an oversight."""
        if not tests and (failed := next((program for program in run.programs if program.status != 0), None)):
            ending = "did not exit normally" if failed.status is None else f"ended with status {failed.status}"
            reason = f"{failed.name} {ending}, and `{suite.name}` passed over that"
            help = f"let the recipe fail with it; if it is meant to end so, list the cases in {SETTINGS_FILE}"
            return Stage(Status.SKIPPED, reason, (self._finding("not-verified", reason, help, Severity.WARNING),))
        results = collect_results(case, port.path, run.finished)
        results = replace(results, stdout=_printed(tests)) if tests else results
        skipped = sum(test.is_skipped for test in tests)
        summary = f"{len(tests) - skipped:,} of {counted(len(tests), 'test')} passed" if tests else "the tests passed"
        not_run = sum(bool(test.lacks) for test in tests)
        summary += f", {skipped - not_run:,} skipped" * bool(skipped - not_run)
        summary += f", {not_run:,} not run for lack of {lacks_of(tests)}" * bool(not_run)
        verdict.comparisons = [Comparison("its own tests", len(tests) - skipped or 1, summary=summary)]
        return self._compare(case, self.stored.reference(case), results, run.refusal, verdict)

    def _untested(self, case: Case, port: PortFolder, idle: list[str]) -> Stage:
        suites = " and ".join(f"`{name}`" for name in idle)
        reason = f"{suites} launched no kernel" if idle else "found no tests"
        detail = reason if idle else f"found no tests for {self.tests_sought}"
        outcome, help = f"built, but {reason}", f"add a test that uses the GPU; or, {_CASES_HELP}"
        if self._has_kernels and self._build_commands(case) and not has_built_gpu_code(port.path):
            outcome = f"built no GPU code, and {reason}"
            help = f"under [verify] in {SETTINGS_FILE}, set `build` to a command that turns the CUDA code on"
        elif programs := [str(path.relative_to(port.path)) for path in gpu_programs(port.path)]:
            help += f"; the build has made {some_of(programs, _MOST_NAMES)}"
        finding = self._finding("not-verified", f"the port is not verified: {outcome}", help, Severity.WARNING)
        return Stage(Status.SKIPPED, detail, (finding,), outcome)

    def _named(self, case: Case) -> str:
        return "the port"


def _hearing(run: Run, output: bytes) -> Run:
    """With `output` for its standard error, which ctest and the joining of streams have moved."""
    return replace(run, finished=replace(run.finished, stderr=output), missing_libraries=unloadable(output))


def _printed(tests: list[Outcome]) -> bytes:
    return "\n".join(test.output for test in tests).encode()


def lacks_of(tests: list[Outcome]) -> str:
    names = list(dict.fromkeys(test.lacks for test in tests if test.lacks))
    return some_of(names, _MOST_NAMES) if names else ""


def _lacks_something(test: Outcome, run: Run) -> bool:
    """Whether it failed only because it ran on the emulator."""
    gaps = (fault.message for fault in run.faults if not fault.is_the_programs)
    return bool(unloadable(_printed([test]))) or any(message in test.output for message in gaps)
