"""Running the programs that were fetched."""

import subprocess
from pathlib import Path

from warp2wave.core.errors import UsageError


def run(program: Path, *arguments: str | Path) -> str:
    """Its standard output. It must succeed."""
    try:
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except PermissionError as error:
        raise UsageError(f"cannot run {program}: if its disk is mounted noexec, choose another with --dir") from error
    if done.returncode:
        raise UsageError(f"{program} failed: {done.stderr.strip()[:2000] or f'exit status {done.returncode}'}")
    return done.stdout
