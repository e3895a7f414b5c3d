"""The emulator, set up from a toolchain and the user's cache."""

import sys
from contextlib import AbstractContextManager

from warp2wave.emulator.session import Session, open_session
from warp2wave.emulator.tools import Tools
from warp2wave.toolchain.finding import Toolchain
from warp2wave.workspace.cache import cache_folder


def emulator_tools(toolchain: Toolchain) -> Tools:
    return Tools(toolchain.root, toolchain.llvm_folder())


def emulator_session(
    toolchain: Toolchain, counts_instructions: bool = False, sanitizes: bool = False, profiles: bool = False
) -> AbstractContextManager[Session]:
    def announce(is_kept: bool) -> None:
        if is_kept:
            print("warp2wave: building the emulator, once for this toolchain", file=sys.stderr)
            return
        print(
            f"warp2wave: building the emulator for this run alone, as {cache_folder() / 'emulator'} cannot be written. "
            "To keep it, set XDG_CACHE_HOME to a folder that can.",
            file=sys.stderr,
        )

    return open_session(emulator_tools(toolchain), cache_folder(), counts_instructions, announce, sanitizes, profiles)
