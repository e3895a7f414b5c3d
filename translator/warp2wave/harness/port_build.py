"""Building a port: one file with hipcc, or a project with its own command."""

import os
import re

from warp2wave.builds.toolkit import DRIVER, TOOLKIT, toolkit_files
from warp2wave.harness.build_environment import LINE_TABLES, build_environment
from warp2wave.harness.compiling import compile_flags, run_hipcc
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.plan import PROGRAM, Subject
from warp2wave.harness.processes import Finished, Watch, run_limited
from warp2wave.pipeline.outputs import support_outputs
from warp2wave.toolchain.finding import Toolchain
from warp2wave.workspace.cases import Case
from warp2wave.workspace.writing import Update

# With its folder, which may hold a quoted or substituted part, and without a `NAME=` or an operator in front.
_NVCC = re.compile(
    r"""(?<![^\s;&|(="'])(?:(?:"[^"\s]*"|\$\([^()]*\)|[^\s;&|()="'])*/)?nvcc(?![^\s;&|)"'])""",
)


def build_command(case: Case) -> str | None:
    """`nvcc` loses its folder, so that PATH leads it to the port's driver."""
    return case.hip_build or (case.build and _NVCC.sub("nvcc", case.build))


def build_port(subject: Subject, port: PortFolder, toolchain: Toolchain, case: Case, watch: Watch | None) -> Finished:
    limits = case.build_time_limit, case.output_limit
    if subject.main:
        output = subject.folder_in(port.path) / PROGRAM
        words = [
            *compile_flags(port, toolchain, subject.main),
            LINE_TABLES,
            "-x",
            "hip",
            str(port.path / subject.main),
        ]
        words += ["-o", str(output), "-Wl,--as-needed", *subject.libraries("hip")]
        return run_hipcc(port, toolchain, words, limits, watch)
    words = with_one_output(build_command(case) or ":")
    return run_limited(words, port.path, install_driver(port, toolchain), *limits, watch)


def with_one_output(command: str) -> list[str]:
    """An error then follows the line that tells in which folder it arose."""
    return ["sh", "-c", f"exec 2>&1; {command}"]


def install_driver(port: PortFolder, toolchain: Toolchain) -> dict[str, str]:
    """Returns the environment in which `nvcc` is the port's driver."""
    project = port.translation.project
    driver = toolkit_files([DRIVER], project)
    Update(port.path, support_outputs(driver), None, force=True).apply()
    environment = build_environment(toolchain, project.tree.settings.arch)
    return environment | {"PATH": os.pathsep.join((str(port.path / TOOLKIT / "bin"), environment["PATH"]))}
