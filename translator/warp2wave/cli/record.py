"""`warp2wave record`."""

import sys
from contextlib import suppress
from pathlib import Path

import click

from warp2wave.cli.common import progress_bar
from warp2wave.cli.files import check_writable
from warp2wave.cli.running import announce, running_options, unwind_on_termination
from warp2wave.core.errors import UsageError
from warp2wave.core.phrases import counted
from warp2wave.harness.original import Original, OriginalFailedError, require_nvidia
from warp2wave.harness.plan import make_plan
from warp2wave.harness.recording import Recording, read_recording, write_recording
from warp2wave.harness.scratch_copies import work_folder
from warp2wave.report.printable import printable
from warp2wave.workspace.git import can_restore


@click.command()
@running_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Where to write.")
@click.option("--force", is_flag=True, help="Overwrite the file even if it could not be restored.")
def record(
    path: Path,
    arguments: tuple[str, ...],
    names: tuple[str, ...],
    launcher: list[str],
    time_limit: float | None,
    work_dir: Path | None,
    cuda_arch: str | None,
    output: Path | None,
    force: bool,
) -> None:
    """Record what the CUDA original gives on an NVIDIA GPU, for `verify` to compare with.

    PATH is one source file, or a project whose settings list its cases. This builds and runs the project's code.
    """
    plan = make_plan(path, arguments, names, None, cuda_arch).overridden({"time-limit": time_limit})
    output = output or plan.recording_path
    check_writable(output)
    earlier = _replaceable(output, force)
    nvidia = require_nvidia(plan.settings.cuda_arch, launcher)
    unwind_on_termination()
    cases = {}
    with work_folder(work_dir) as work:
        with progress_bar() as progress:
            original = Original(plan.translate(progress), nvidia, work, announce)
        for case in plan.cases:
            try:
                cases[case.name] = original.record(case)
            except OriginalFailedError as error:
                click.echo(printable(f"{path if plan.is_single_file else case.name}: {error}"))
    if cases:
        # Cases that were not chosen, or that failed, keep what they had.
        kept = earlier.cases if earlier and earlier.cuda_arch == plan.settings.cuda_arch else {}
        write_recording(output, Recording(plan.settings.cuda_arch, kept | cases))
        where = f"on the {nvidia.gpu.name}, for sm_{plan.settings.cuda_arch}"
        click.echo(printable(f"Recorded {counted(len(cases), 'case')} {where}, in {output}."))
    sys.exit(int(len(cases) < len(plan.cases)))


def _replaceable(output: Path, force: bool) -> Recording | None:
    """The recording that is there now, if any. Raises if replacing the file would lose a person's work."""
    if not output.exists():
        return None
    earlier = None
    with suppress(UsageError):
        earlier = read_recording(output)
    if not (force or (earlier and earlier.is_as_written) or can_restore(output.absolute())):
        raise UsageError(f"{output} holds work that neither warp2wave nor git could bring back; pass --force")
    return earlier
