"""`warp2wave emulate`."""

import json
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import click

from warp2wave.cli.common import sanitize_option
from warp2wave.cli.files import check_report
from warp2wave.core.errors import UsageError
from warp2wave.emulator.hazards import Hazard
from warp2wave.emulator.session import Session
from warp2wave.emulator.statistics import as_json
from warp2wave.harness.cuda_lines import original_line
from warp2wave.harness.device_messages import fault_place, hazard_lines
from warp2wave.harness.emulation import emulator_session
from warp2wave.harness.foreground import run_in_foreground
from warp2wave.harness.pytorch.guests import NO_TORCH, TorchGuests
from warp2wave.report.printable import printable
from warp2wave.toolchain.finding import require_toolchain
from warp2wave.workspace.atomic import write_file


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option(
    "--stats",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write each kernel's counts, resources and costliest lines here, as JSON.",
)
@sanitize_option
@click.option(
    "--torch", "has_torch", is_flag=True, help="Give the command's PyTorch the emulated GPU as its `cuda` device."
)
def emulate(command: tuple[str, ...], stats: Path | None, sanitize: bool, has_torch: bool) -> None:
    """Run COMMAND, with every HIP program in it on an emulated MI300X.

    The programs must be built for gfx942. No GPU is needed. The exit status is the command's, and is not 0 after
    a device fault, or after --sanitize has found something.
    """
    if stats:
        check_report(stats, b'\n  "kernels": [')
    toolchain = require_toolchain()
    with emulator_session(toolchain, sanitizes=sanitize, profiles=stats is not None) as session:
        if has_torch:
            status = _run_with_torch(command, TorchGuests(session, toolchain))
        else:
            status = run_in_foreground(command, session.environment(os.environ))
        has_faults = _explain(session, has_failed=status != 0)
        has_hazards = _tell(session.hazards())
        if stats:
            counts = as_json(session.statistics(), cache(original_line))
            write_file(stats.resolve(), json.dumps(counts, indent=2).encode() + b"\n")
    sys.exit(status or int(has_faults or has_hazards))


def _run_with_torch(command: tuple[str, ...], guests: TorchGuests) -> int:
    def show_news() -> None:
        _say(f"warp2wave: {line}" for line in guests.news())

    status = run_in_foreground(command, guests.environment(os.environ), show_news)
    if guests.refusal:
        raise UsageError(guests.refusal)
    if not guests.has_given_device:
        _say([f"warp2wave: warning: {NO_TORCH}"])
    return status


def _explain(session: Session, has_failed: bool) -> bool:
    """Adds what the library could not say as it stopped: its source line. True after a fault."""
    faults = session.faults()
    _say(f"warp2wave: {place}" for place in dict.fromkeys(map(fault_place, faults)) if place)
    if faults and not has_failed:
        _say([f"warp2wave: the command succeeded, but: {faults[0].message}"])
    return bool(faults)


def _tell(hazards: list[Hazard]) -> bool:
    """True if any is certain."""
    _say(hazard_lines(hazards))
    if any(hazard.lacks_lines for hazard in hazards):
        _say(["warp2wave: build with -gline-tables-only to see the lines"])
    return any(hazard.is_certain for hazard in hazards)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line), err=True)
