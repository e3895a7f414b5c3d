"""Choosing packages by what the mirror holds today, since Debian's suites move."""

import platform
import re
from dataclasses import dataclass

from debian.debian_support import Version

from warp2wave.core.errors import UsageError
from warp2wave.toolchain.mirror import DebianSuite, Mirror, Package

_RELEASES = ("stable", "oldstable", "oldoldstable")
_SUITES = ("experimental", "sid", "testing", *_RELEASES)  # newest first
_OLDEST_LLVM = 22  # that of ROCm 7.2, for which the emulator's instruction set is tested
LIBRARIES = (
    *("amdhip64", "amd-comgr", "hsa-runtime", "roctx", "rccl", "miopen", "hipcub", "rocprim", "rocthrust"),
    *("hipblas", "hipblas-common", "hipblaslt", "rocblas", "hiprand", "rocrand", "hipfft", "rocfft"),
    *("hipsparse", "rocsparse", "hipsolver", "rocsolver"),
)
_LLVM_PROGRAMS = ("clang-{}", "clang-tools-{}", "lld-{}", "llvm-{}")
_LLVM_DATA = ("libclang-common-{}-dev", "libclang-rt-{}-dev", "libomp-{}-dev")
_MOST_BYTES_FOR_SYMBOLS = 11 << 20


@dataclass(frozen=True)
class PackageSelection:
    rocm: list[Package]  # hipcc, headers, device bitcode and CMake packages
    libraries: list[Package]  # ROCm's shared libraries, where small enough to fetch for their symbols alone
    llvm: list[Package]  # with every shared library that it and hipcc load, down to libc
    openmp: list[Package]  # one whose libomp loads on this machine, if there is one

    def by_role(self) -> list[tuple[str, Package]]:
        return [(role, package) for role, packages in vars(self).items() for package in packages]


def select(mirror: Mirror, hip: str) -> PackageSelection:
    home = _suite_with(mirror, hip)
    # experimental holds only what differs from sid, and its libc and LLVM are not the ones that hipcc was built with.
    base = mirror.suite("sid" if home == "experimental" else home)
    suites = (mirror.suite(home), base)

    def require(name: str, *places: DebianSuite) -> Package:
        if package := next(filter(None, (suite.find(name) for suite in places)), None):
            return package
        raise UsageError(f"{mirror.name} has HIP {hip} in {home}, but not the package {name} that goes with it")

    hipcc = require("hipcc", *suites)
    bitcode = next((name for name in hipcc.depends if name.startswith("rocm-device-libs")), "rocm-device-libs")
    llvm_version = max([_OLDEST_LLVM, *map(int, re.findall(r"\d+", bitcode))])
    headers = [require(f"lib{name}-dev", *suites) for name in LIBRARIES]
    shared = {name for package in headers for name, bound in package.depends.items() if bound and bound[0] == "="}
    libraries = [require(name, *suites) for name in sorted(shared)]
    programs = [require(name.format(llvm_version), base) for name in (*_LLVM_PROGRAMS, "patchelf")]
    return PackageSelection(
        rocm=[hipcc, require("hipify-perl", *suites), require(bitcode, *suites), *headers],
        libraries=[package for package in libraries if package.size <= _MOST_BYTES_FOR_SYMBOLS],
        llvm=[*_with_libraries(programs, base), *(require(name.format(llvm_version), base) for name in _LLVM_DATA)],
        openmp=_openmp(mirror, base),
    )


def _suite_with(mirror: Mirror, hip: str) -> str:
    offered = []
    for name in _SUITES:
        if package := mirror.suite(name).find("libamdhip64-dev"):
            offered.append(".".join(re.findall(r"\d+", package.version.upstream_version or "")[:2]))
            if offered[-1] == hip:
                return name
    if not offered:
        raise UsageError(f"{mirror.name} has no HIP: give --mirror the address of a whole Debian mirror, above dists/")
    raise UsageError(
        f"{mirror.name} has HIP {', '.join(dict.fromkeys(offered))}, and not {hip}. Debian drops a version when it "
        "takes a newer one: choose with --hip, or give --mirror an older snapshot or one with experimental and sid"
    )


def _with_libraries(programs: list[Package], suite: DebianSuite) -> list[Package]:
    packages, seen = list(programs), {package.name for package in programs}
    for package in packages:
        for name in package.depends.keys() - seen:
            seen.add(name)
            if (needed := suite.find(name)) and needed.section == "libs":
                packages.append(needed)
    return packages


def _openmp(mirror: Mirror, base: DebianSuite) -> list[Package]:
    """Programs load libomp beside this machine's libc, so it comes from the newest release that is old enough."""
    host = Version(platform.libc_ver()[1] or "0")
    for name in (None, *_RELEASES):
        for package in (mirror.suite(name) if name else base).matching(r"libomp5(-\d+)?"):
            if (bound := package.depends.get("libc6")) and Version(bound[1]) <= host:
                return [package]
    return []
