"""Building a port: one file with hipcc, or a project with its own command."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from warp2wave.builds.toolkit import DRIVER, TOOLKIT, toolkit_files
from warp2wave.harness.compiling import compile_flags, run_hipcc
from warp2wave.harness.diagnostics import PortFolder
from warp2wave.harness.plan import PROGRAM, Subject
from warp2wave.harness.processes import Finished, Watch, run_limited
from warp2wave.pipeline.outputs import support_outputs
from warp2wave.toolchain.finding import Toolchain
from warp2wave.workspace.cases import Case
from warp2wave.workspace.writing import Update

# They let a fault name its line, and change no instruction.
_LINE_TABLES = "-gline-tables-only"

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
            _LINE_TABLES,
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


def build_environment(toolchain: Toolchain, arch: str, base: Mapping[str, str] = os.environ) -> dict[str, str]:
    """With no GPU to ask, each of ROCm's tools learns the target from a variable of its own."""
    appended = f"{base.get('HIPCC_COMPILE_FLAGS_APPEND', '').removesuffix(_LINE_TABLES).strip()} {_LINE_TABLES}".strip()
    return {
        "ROCM_PATH": str(toolchain.root),
        **base,
        "PATH": os.pathsep.join((base.get("PATH", os.defpath), str(Path(toolchain.hipcc).parent))),
        "W2W_VENDOR": "amd",
        "HIPCC_COMPILE_FLAGS_APPEND": appended,
        **dict.fromkeys(("HCC_AMDGPU_TARGET", "HIP_ARCH", "PYTORCH_ROCM_ARCH"), arch),
    }
