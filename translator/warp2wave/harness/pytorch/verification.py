"""Verifying a PyTorch extension: pip builds it, and pytest runs its tests, in an environment of their own."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.own_tests import Suite
from warp2wave.harness.own_verification import OwnVerification
from warp2wave.harness.processes import run_limited
from warp2wave.harness.pytorch.install import Torch
from warp2wave.harness.pytorch.projects import TorchProject
from warp2wave.harness.pytorch.suites import python_suites
from warp2wave.workspace.cases import Case

# An editable install builds in place, where the tests import from, and never takes a ready-made wheel.
_INSTALL = "python -m pip install --verbose --no-index --no-deps --no-build-isolation --use-pep517"
_PROBE = (
    "import importlib.util, json, site, sys;"
    "print(json.dumps([site.getsitepackages() + [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE),"
    "[name for name in ('pip', 'pytest') if importlib.util.find_spec(name)]]))"
)
_LIMITS = 300, 1  # seconds and mebibytes


class ExtensionVerification(OwnVerification):
    tests_sought = "`pytest`"

    @property
    def _project(self) -> TorchProject:
        assert self.plan.torch_project
        return self.plan.torch_project

    def _environment(self, port: PortFolder) -> dict[str, str]:
        """Its Python sees all the packages of the one that has torch, and installs nothing there."""
        assert self.plan.torch
        base, own = super()._environment(port), self.work / "python"
        _make_environment(self.plan.torch, own)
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

    def _suites(self, case: Case, port: PortFolder, environment: dict[str, str]) -> Iterator[Suite]:
        return python_suites(port.path)

    @property
    def _built_with(self) -> str:
        assert self.plan.torch
        return f"{self._project.script} and torch {self.plan.torch.version}"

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
