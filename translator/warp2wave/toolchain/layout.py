"""Turning Debian's folders into those of ROCm."""

import shutil
from pathlib import Path

from warp2wave.toolchain.compiler import MULTIARCH, place_compiler, place_openmp
from warp2wave.toolchain.stubs import write_stubs

ENTRIES = ("bin", "include", "lib", "share", "amdgcn", "libexec", "llvm")

# HIP 6's headers read a macro that clang 22 no longer defines.
_WAVEFRONT_SIZE = """
#ifndef __AMDGCN_WAVEFRONT_SIZE
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif
"""


def assemble(unpacked: Path, root: Path, hip: str) -> None:
    """`unpacked` has a folder for each role of a `PackageSelection`, and is used up."""
    for name in ("bin", "include", "lib", "share"):
        (unpacked / "rocm" / name).rename(root / name)
    _place_bitcode(root)
    place_compiler(unpacked / "llvm", root)
    place_openmp(unpacked / "openmp", root)
    write_stubs(unpacked / "libraries", root, unpacked)
    _forward_cmake_packages(root)
    for path in list(root.glob("lib/**/*")):
        if not path.exists():  # a link to a file of Debian's that is elsewhere now, or was never fetched
            path.unlink()
    if hip.startswith("6."):
        with (root / "include/hip/hip_version.h").open("a") as header:
            header.write(_WAVEFRONT_SIZE)


def _place_bitcode(root: Path) -> None:
    for folder in list(root.glob("lib/llvm-*")):
        next(folder.rglob("amdgcn")).rename(root / "amdgcn")
        for package in folder.glob("lib/cmake/*"):  # from there, it finds the root
            package.rename(root / MULTIARCH / "cmake" / package.name)
        shutil.rmtree(folder)


def _forward_cmake_packages(root: Path) -> None:
    """CMake looks in lib/cmake, while Debian's files find the root by counting folders from where they are."""
    for file in (root / MULTIARCH).glob("cmake/*/*.cmake"):
        forwarder = root / "lib" / file.relative_to(root / MULTIARCH)
        forwarder.parent.mkdir(parents=True, exist_ok=True)
        forwarder.write_text(f'include("${{CMAKE_CURRENT_LIST_DIR}}/../../../{file.relative_to(root)}")\n')
