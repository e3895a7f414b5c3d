"""Lists the instructions that the emulator lacks, among all the kernels of the HIP programs under a folder."""

import argparse
import ctypes
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from warp2wave.emulator.library import find_library
from warp2wave.emulator.unpacking import unpack
from warp2wave.harness.emulation import emulator_tools
from warp2wave.toolchain.finding import require_toolchain
from warp2wave.workspace.cache import cache_folder

_BUNDLE_ALIGNMENT = 4096
_BUNDLE_MAGIC = (b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB")
_MNEMONIC = re.compile(rb"^\t(\S+?)(?:_e32|_e64|_sdwa|_dpp)?\s", re.MULTILINE)
_Report = ctypes.CFUNCTYPE(None, ctypes.c_char_p)


def images(path: Path) -> Iterator[bytes]:
    """The bundles in an executable, a library or an object file."""
    with path.open("rb") as stream:
        try:
            section = ELFFile(stream).get_section_by_name(".hip_fatbin")
        except ELFError:
            return
        data = section.data() if section else b""
    starts = [at for at in range(0, len(data), _BUNDLE_ALIGNMENT) if data.startswith(_BUNDLE_MAGIC, at)]
    yield from (data[start:end] for start, end in zip(starts, [*starts[1:], len(data)], strict=False))


def examine(path: Path) -> tuple[set[str], set[str]]:
    """The mnemonics in a file, and those of its instructions that do not decode."""
    tools = emulator_tools(require_toolchain())
    library = ctypes.CDLL(str(find_library(tools, cache_folder() / "emulator")))
    used, unknown = set[str](), set[str]()
    for image in images(path):
        with tempfile.TemporaryDirectory() as cache:
            listing = (unpack(image, tools, Path(cache)) / "listing.txt").read_bytes()
        used |= {name.decode() for name in set(_MNEMONIC.findall(listing))}
        library.w2w_unknown_instructions(listing, _Report(lambda text: unknown.add(text.split()[0].decode())))
    return used, unknown


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="pattern", help="a glob for the files' names")
    options = parser.parse_args()
    files = sorted({path for pattern in options.patterns for path in options.folder.rglob(pattern) if path.is_file()})
    with ProcessPoolExecutor() as pool:
        results = {path: result for path, result in zip(files, pool.map(examine, files), strict=True) if result[0]}
    holders = defaultdict(list)
    for path, (_, unknown) in results.items():
        for mnemonic in unknown:
            holders[mnemonic].append(path.relative_to(options.folder))
    for mnemonic, paths in sorted(holders.items()):
        print(f"{mnemonic}: in {len(paths)}, such as {paths[0]}")
    used = set[str]().union(*(used for used, _ in results.values()))
    print(f"{len(results)} files use {len(used)} opcodes; the emulator lacks {len(holders)}")
    return int(bool(holders))


if __name__ == "__main__":
    sys.exit(main())
