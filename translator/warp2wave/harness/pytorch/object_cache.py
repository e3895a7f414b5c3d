"""Compiling one file of an extension, unless an earlier run has. Ninja runs `main` in front of the compiler's command."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from warp2wave.emulator.library import toolchain_identity
from warp2wave.emulator.store import Store
from warp2wave.emulator.tools import TARGET, Tools
from warp2wave.harness.pytorch.guest.library import tell

_OBJECT = "object.o"
_FLAG_VARIABLES = ("HIPCC_COMPILE_FLAGS_APPEND", "HCC_AMDGPU_TARGET")


def main(rocm: str, llvm: str, cache: str) -> None:
    words = [f"--offload-arch={TARGET}" if word == "--offload-arch=native" else word for word in sys.argv[1:]]
    source, output = (words[words.index(flag) + 1] for flag in ("-c", "-o"))
    store = Store(Path(cache, "extensions"))
    key = _key(words, output, toolchain_identity(Tools(Path(rocm), Path(llvm))))
    if key and (entry := store.find(key)):
        tell(reusing=source)
        shutil.copyfile(entry / _OBJECT, output)
        return
    tell(compiling=source)
    status = subprocess.run(words).returncode
    if key and not status:
        store.add(key, lambda folder: shutil.copyfile(output, folder / _OBJECT) and None)
    sys.exit(status and 1)


def _key(words: list[str], output: str, toolchain: str) -> str | None:
    """Of the preprocessed text, so no header can change unseen. That run also tells ninja which were read."""
    at = words.index("-o")
    flags = words[:at] + words[at + 2 :]
    done = subprocess.run([*flags, "-E", "-fno-working-directory", "-MQ", output, "-w"], capture_output=True)
    if done.returncode or not (compiler := shutil.which(words[0])):
        return None
    lasting = [word for word in flags if word != f"{output}.d"]
    context = [
        toolchain,
        os.path.realpath(compiler),
        Path(compiler).stat().st_mtime_ns,
        lasting,
        *map(os.environ.get, _FLAG_VARIABLES),
    ]
    return hashlib.sha256(ascii(context).encode() + done.stdout).hexdigest()[:32]
