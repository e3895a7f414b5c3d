"""Debian's LLVM and hipcc, made to run on any machine and to behave as ROCm's do."""

import os
import shlex
import shutil
from pathlib import Path

from warp2wave.toolchain.running import run

MULTIARCH = "lib/x86_64-linux-gnu"
LLVM = "lib/llvm"
_RUNTIME = "libexec/runtime"
_LOADER = "ld-linux-x86-64.so.2"
_DEFAULT_TARGET = "gfx942"

# What AMD builds into its clang. The last line keeps an older HIP or NVIDIA's Thrust in /usr/include from winning.
_CLANG_DEFAULTS = """\
--rocm-path="{root}"
-fuse-ld=lld
--rtlib=compiler-rt
-unwindlib=libgcc
-frtlib-add-rpath
-cxx-isystem "{root}/include"
"""


def place_compiler(unpacked: Path, root: Path) -> None:
    """Moves LLVM into `root`, where ROCm's own files are already."""
    llvm, runtime = root / LLVM, root / _RUNTIME
    runtime.mkdir(parents=True)
    for link in [path for path in (unpacked / MULTIARCH).glob("*.so*") if path.is_symlink() and path.exists()]:
        (runtime / link.name).symlink_to(link.resolve().name)
    for library in {path.resolve() for path in (unpacked / MULTIARCH).glob("*.so*") if path.exists()}:
        library.replace(runtime / library.name)
    next(unpacked.glob("lib/llvm-*/bin")).parent.rename(llvm)
    (root / "llvm").symlink_to(LLVM)
    shutil.copytree(unpacked / "share/doc", root / "share/doc", symlinks=True, dirs_exist_ok=True)  # the licences
    for name in ("hipcc", "hipconfig"):
        (root / "bin" / name).rename(root / "libexec" / name)
    _bind_to_runtime([*(llvm / "bin").iterdir(), *(root / "libexec").iterdir()], runtime, unpacked / "bin/patchelf")
    quoted_root = str(root).replace("\\", "\\\\").replace('"', '\\"')
    for driver in ("clang", "clang++"):
        (llvm / "bin" / f"{driver}.cfg").write_bytes(os.fsencode(_CLANG_DEFAULTS.format(root=quoted_root)))
    _write_launchers(root)


def place_openmp(unpacked: Path, root: Path) -> None:
    folder = root / LLVM / "lib"
    for library in unpacked.rglob("libomp.so.5"):
        (folder / library.name).unlink(missing_ok=True)
        shutil.copyfile(library, folder / library.name)
    # -frtlib-add-rpath gives programs a run path to this folder, if it exists.
    (folder / "x86_64-pc-linux-gnu").mkdir(exist_ok=True)
    (folder / "x86_64-pc-linux-gnu/libomp.so.5").symlink_to("../libomp.so.5")


def use_gcc(installation: Path, root: Path) -> None:
    for settings in (root / LLVM / "bin").glob("clang*.cfg"):
        settings.write_bytes(settings.read_bytes() + os.fsencode(f'--gcc-install-dir="{installation}"\n'))


def _bind_to_runtime(files: list[Path], runtime: Path, patchelf: Path) -> None:
    """The programs need a newer libc than most machines have, so they get the loader and libraries they were built for.

    An RPATH, unlike a RUNPATH, wins over LD_LIBRARY_PATH, and serves the libraries' own needs if they have neither.
    """

    def patch(*arguments: str | Path) -> str:
        return run(runtime / _LOADER, "--library-path", runtime, patchelf, *arguments)

    for program in filter(_is_elf, files):
        search_path = f"$ORIGIN/{os.path.relpath(runtime, program.parent)}"
        patch("--set-interpreter", runtime / _LOADER, "--force-rpath", "--set-rpath", search_path, program)
    for library in filter(_is_elf, runtime.iterdir()):
        if patch("--print-rpath", library).strip():
            patch("--remove-rpath", library)


def _is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def _write_launchers(root: Path) -> None:
    places = {"ROCM_PATH": root, "HIP_PATH": root, "HIP_CLANG_PATH": root / "llvm/bin", "HIP_LIB_PATH": root / "lib"}
    for_hipconfig = {name: str(path) for name, path in places.items()}
    # hipcc pastes these two into a shell command as they are.
    for_hipcc = for_hipconfig | {name: shlex.quote(str(places[name])) for name in ("HIP_CLANG_PATH", "HIP_LIB_PATH")}
    for program, variables in (("hipconfig", for_hipconfig), ("hipcc", for_hipcc)):
        _write_script(
            root / "bin" / program,
            *(f"export {name}={shlex.quote(value)}" for name, value in variables.items()),
            f'export HIP_PLATFORM=amd HCC_AMDGPU_TARGET="${{HCC_AMDGPU_TARGET:-{_DEFAULT_TARGET}}}"',
            f'exec "$ROCM_PATH/libexec/{program}" "$@"',
        )
    _write_script(root / "bin/rocm_agent_enumerator", f"echo {_DEFAULT_TARGET}")


def _write_script(path: Path, *lines: str) -> None:
    path.write_bytes(os.fsencode("\n".join(("#!/bin/sh", *lines, ""))))
    path.chmod(0o755)
