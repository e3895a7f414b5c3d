"""Verifying a PyTorch extension: pip builds it, and pytest runs its tests, in an environment of their own."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.core.findings import Finding, Severity
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.own_build import contents
from warp2wave.harness.own_tests import Outcome, Suite
from warp2wave.harness.own_verification import OwnVerification, lacks_of
from warp2wave.harness.processes import Finished, run_limited
from warp2wave.harness.pytorch.install import Torch
from warp2wave.harness.pytorch.projects import TorchProject
from warp2wave.harness.pytorch.suites import python_suites, scripts_in
from warp2wave.harness.runners import Run
from warp2wave.harness.verdicts import Stage, Status, Verdict
from warp2wave.workspace.cases import Case
from warp2wave.workspace.skipped_files import links_to_foreign_sources

# An editable install builds in place, where the tests import from, and never takes a ready-made wheel.
_INSTALL = "python -m pip install --verbose --no-index --no-deps --no-build-isolation --use-pep517"
_PROBE = (
    "import importlib.util, json, site, sys;"
    "print(json.dumps([site.getsitepackages() + [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE),"
    "[name for name in ('pip', 'pytest') if importlib.util.find_spec(name)]]))"
)
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '([\w.]+)'")
_NO_BUILD_MODULE = re.compile(r"(?:ModuleNotFoundError: No module named|BackendUnavailable: Cannot import) '([\w.]+)'")
_CHECK = re.compile(rb"assert|raise\b|exit\(|gradcheck|opcheck")
_LIMITS = 300, 1  # seconds and mebibytes


class ExtensionVerification(OwnVerification):
    tests_sought = "`pytest`"
    most_failures_shown = 20  # one mistake may fail thousands of parametrised tests

    @property
    def _project(self) -> TorchProject:
        assert self.plan.torch_project
        return self.plan.torch_project

    @property
    def _torch(self) -> Torch:
        assert self.plan.torch
        return self.plan.torch

    def _environment(self, port: PortFolder) -> dict[str, str]:
        """Its Python sees all the packages of the one that has torch, and installs nothing there."""
        if links := links_to_foreign_sources(self.subject.translation.project.tree):
            raise UsageError(
                f"{links[0]} leads out of the project, to sources that would be built untranslated, and beside which "
                "torch would write. Verify a folder that holds them, or put a copy in the link's place"
            )
        base, own = super()._environment(port), self.work / "python"
        _make_environment(self._torch, own)
        # Before the user's packages, which may hold an earlier build of this one.
        imported = [*(str(port.path / package) for package in self._project.packages), base.get("PYTHONPATH")]
        return base | {
            "PATH": os.pathsep.join((str(own / "bin"), base["PATH"])),
            "PYTHONPATH": os.pathsep.join(filter(None, imported)),
            "TORCH_EXTENSIONS_DIR": str(self.work / "torch-extensions"),
        }

    def _build_commands(self, case: Case) -> list[str]:
        packages = [
            word for package in self._project.packages for word in ("--editable", f"./{package}".removesuffix("/."))
        ]
        return [f"{_INSTALL} {shlex.join(packages)}"] if packages else []

    def _failed_build(self, port: PortFolder, done: Finished, start: Path | None = None) -> Stage:
        """Nothing is downloaded, so what the build itself imports must be installed."""
        if not (missing := _NO_BUILD_MODULE.search(done.output.decode(errors="replace"))):
            return super()._failed_build(port, done, start)
        reason = f"the build imports {missing[1].partition('.')[0]}, which is not installed"
        finding = self._finding("build-failure", reason, f"install that for {self._torch.python}")
        return Stage(Status.FAILED, reason, (finding,))

    def _suites(self, case: Case, port: PortFolder, environment: dict[str, str]) -> Iterator[Suite]:
        return python_suites(port.path, self._project.packages)

    def _late_errors(self, port: PortFolder, suite: Suite, run: Run) -> list[Finding]:
        return port.compile_errors(run.finished.output) if run.finished.status else []

    def _has_tested_a_kernel(self, suite: Suite, run: Run, tests: list[Outcome]) -> bool:
        is_passed = not suite.read_outcomes or any(test.has_launched and not test.is_skipped for test in tests)
        return bool(run.launches) and is_passed

    def _failure(self, case: Case, port: PortFolder, suite: Suite, run: Run, tests: list[Outcome]) -> Stage | None:
        """Also where no test of a kernel came to an end."""
        packages = [match and match[1] for match in (_NO_MODULE.match(test.output) for test in tests if test.failure)]
        if packages and all(packages) and not run.faults:
            names = ", ".join(dict.fromkeys(filter(None, packages)))
            return self._not_run(case, f"the tests import {names}", f"install that for {self._torch.python}")
        failure = super()._failure(case, port, suite, run, tests)
        if failure or not tests or self._has_tested_a_kernel(suite, run, tests):
            return failure
        if lacks := lacks_of(tests):
            return self._not_run(case, f"`{suite.name}` needs {lacks} to test a kernel")
        if run.launches:
            return self._not_run(case, "no test that passed launched a kernel", "run the tests that were skipped")
        return None

    def _passed(
        self, case: Case, port: PortFolder, suite: Suite, run: Run, tests: list[Outcome], verdict: Verdict
    ) -> Stage:
        has_reference = self.stored.reference(case).results.stdout is not None or case.pass_pattern or case.fail_pattern
        scripts = scripts_in(port.path, self._project.packages)
        if not tests and not has_reference and not any(_CHECK.search(contents(path)) for path in scripts):
            reason = f"`{suite.name}` asserts nothing"
            help = "let it fail on a wrong result, or give --expect its output"
            return Stage(Status.SKIPPED, reason, (self._finding("not-verified", reason, help, Severity.WARNING),))
        return super()._passed(case, port, suite, run, tests, verdict)

    @property
    def _built_with(self) -> str:
        return f"{self._project.script} and torch {self._torch.version}"

    @property
    def _place(self) -> str:
        return self.subject.translation.project.tree.shown(self._project.script.as_posix())


def _make_environment(torch: Torch, folder: Path) -> None:
    def run(*arguments: str) -> bytes:
        done = run_limited([torch.python, *arguments], folder.parent, os.environ, *_LIMITS)
        if done.status:
            raise UsageError(f"{torch.python} {done.ending}, making an environment for the tests: {done.last_words}")
        return done.stdout

    site_folders, installed = json.loads(run("-c", _PROBE))
    if "pytest" not in installed:
        raise UsageError(f"the extension's tests need pytest: install it for {torch.python}")
    run("-m", "venv", *["--without-pip"] * ("pip" in installed), str(folder))
    lines = "".join(f"import site; site.addsitedir({each!a})\n" for each in site_folders)
    (next(folder.glob("lib/*/site-packages")) / "warp2wave.pth").write_text(lines)
