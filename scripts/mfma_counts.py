"""Counts the instructions that matrix products issue on the emulator, with MFMA and without. They are not times."""

import os
import subprocess
import tempfile
from pathlib import Path

from warp2wave.harness.emulation import emulator_session
from warp2wave.pipeline.delivery import deliver
from warp2wave.pipeline.outputs import mirrored_files
from warp2wave.pipeline.translation import translate
from warp2wave.toolchain.finding import require_toolchain
from warp2wave.workspace.settings import Settings
from warp2wave.workspace.tree import find_files

SOURCE = Path(__file__).resolve().parent / "speed/products.cu"


def count_instructions(folder: Path) -> dict[str, tuple[int, int]]:
    """For each kernel, with MFMA and without."""
    toolchain = require_toolchain()
    translation = translate(find_files([SOURCE], SOURCE.parent, Settings()), True)
    deliver(translation, mirrored_files(translation), SOURCE, folder, force=True, check=False)
    counts, sums = [], set()
    for flags in ([], ["-DW2W_NO_MFMA"]):
        subprocess.run([toolchain.hipcc, "--offload-arch=gfx942", "-w", *flags, SOURCE.name], cwd=folder, check=True)
        with emulator_session(toolchain, counts_instructions=True) as session:
            sums |= set(subprocess.check_output([folder / "a.out"], env=session.environment(os.environ)).split())
            counts.append({each.name.partition("(")[0]: each.issued.total() for each in session.statistics()})
    if len(sums) != 1:
        raise SystemExit(f"the products differ: {sums}")
    return {name.removeprefix("void "): (fast, counts[1][name]) for name, fast in counts[0].items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (fast, slow) in count_instructions(Path(scratch)).items():
            print(f"{name:<26}{fast:>9,} with MFMA{slow:>10,} without{fast / slow:>7.2f}")
