"""Compiling one file of an extension, unless an earlier run has. Ninja runs `main` in front of the compiler."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from warp2wave.emulator.library import toolchain_identity
from warp2wave.emulator.store import Store
from warp2wave.emulator.tools import TARGET, Tools
from warp2wave.harness.pytorch.guest.library import tell

_OBJECT = "object.o"
_OWN_FILE = re.compile(rb'^# 1 "(.+)"(?: 1)?$', re.MULTILINE)  # as the preprocessor enters it
_FLAG_VARIABLES = ("HIPCC_COMPILE_FLAGS_APPEND", "HCC_AMDGPU_TARGET", "W2W_CXX")


def main(rocm: str, llvm: str, cache: str) -> None:
    words = [f"--offload-arch={TARGET}" if word == "--offload-arch=native" else word for word in sys.argv[1:]]
    # Some of ROCm's headers take the place of torch's own, so they must come before all the command's folders.
    first_flag = next(at for at, word in enumerate(words) if word.startswith("-"))
    words.insert(first_flag, f"-I{os.environ['CPATH'].split(os.pathsep)[0]}")
    source, _, output = words[words.index("-o") - 1 :][:3]
    store = Store(Path(cache, "extensions"))
    key = _key(words, output, toolchain_identity(Tools(Path(rocm), Path(llvm))))
    if key and (entry := store.find(key)):
        tell(reusing=source)
        shutil.copyfile(entry / _OBJECT, output)
        return
    tell(compiling=source)
    hashed = _files_read(output)
    if subprocess.run(words).returncode:
        sys.exit(1)

    def keep(folder: Path) -> None:
        shutil.copyfile(output, folder / _OBJECT)

    # A host file that g++ fails on goes to hipcc, which may read headers that the key knows nothing of.
    if key and _files_read(output) <= hashed:
        store.add(key, keep)


def _files_read(output: str) -> set[bytes]:
    """As the compiler last told ninja."""
    with suppress(OSError):
        return set(Path(f"{output}.d").read_bytes().partition(b":")[2].split())
    return set()


def _key(words: list[str], output: str, toolchain: str) -> str | None:
    """Of the preprocessed text, so that no header can change unseen. That run also tells ninja which were read."""
    at = words.index("-o")
    flags = words[:at] + words[at + 2 :]
    text = subprocess.run([*flags, "-E", "-fno-working-directory", "-MQ", output, "-w"], capture_output=True)
    if text.returncode:
        return None
    compiler = subprocess.run([words[0], "--version"], capture_output=True).stdout
    lasting = [word for word in flags if word != f"{output}.d"]
    context = [toolchain, compiler, lasting, *map(os.environ.get, _FLAG_VARIABLES)]
    digest = hashlib.sha256(ascii(context).encode() + text.stdout)
    # In full too, for the `#if` arms that only hipcc takes, and the columns in the line tables.
    for name in dict.fromkeys(_OWN_FILE.findall(text.stdout)):
        with suppress(OSError):
            digest.update(Path(os.fsdecode(name)).read_bytes())
    return digest.hexdigest()[:32]
