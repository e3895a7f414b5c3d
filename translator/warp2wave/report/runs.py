"""The steps of `translate` that the command and the Python API share."""

import os
from pathlib import Path

from warp2wave.core.findings import Finding
from warp2wave.core.workers import Progress, no_progress
from warp2wave.pipeline.delivery import Delivery, check_destination, deliver
from warp2wave.pipeline.outputs import changed_files, mirrored_files
from warp2wave.pipeline.translation import Translation, translate
from warp2wave.report.summary import Report
from warp2wave.tuning.choices import STORE
from warp2wave.workspace.settings import load_settings
from warp2wave.workspace.tree import find_files, folder_of, locate
from warp2wave.workspace.writing import Output


def chosen_input(path: Path, output: Path | None) -> tuple[Path, Path]:
    """The path to work on, as it is shown and in full."""
    if output is None and path.is_symlink() and path.is_file():  # it is the file behind a link that changes
        path = path.resolve()
    located = locate(path)
    if output:
        check_destination(output, located)
    return path, located


def translated(
    path: Path,
    located: Path,
    output: Path | None,
    arch: str | None,
    cuda_arch: str | None,
    portable: bool,
    ignore_rocm_arms: bool,
    progress: Progress = no_progress,
) -> Translation:
    settings = load_settings(folder_of(located)).overridden(arch, cuda_arch, portable, ignore_rocm_arms)
    tree = find_files([path], folder_of(located), settings, skip=Path(os.path.realpath(output)) if output else None)
    return translate(tree, output is not None, progress)


def write_port(
    report: Report, translation: Translation, located: Path, output: Path | None, force: bool, check: bool
) -> Delivery:
    outputs, dropped = _outputs(translation, output)
    delivery = deliver(translation, outputs, located, output, force, check)
    report.add(translation, *translation.judged([*delivery.findings, *dropped]))
    report.outcome = delivery.outcome(output)
    return delivery


def _outputs(translation: Translation, output: Path | None) -> tuple[dict[str, Output], list[Finding]]:
    """An output folder that has been tuned stays so."""
    if output is None:
        return changed_files(translation), []
    outputs = mirrored_files(translation)
    if STORE in outputs or not os.path.isfile(output / STORE):  # noqa: PTH113  Path raises on a loop of links
        return outputs, []
    from warp2wave.tuning.survival import retuned

    return retuned(translation, outputs, output)
