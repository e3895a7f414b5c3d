"""The macros that each compiler predefines, as far as they decide which `#if` arms it builds."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

from warp2wave.syntax.conditions import MacroState


class Pass(Enum):
    DEVICE = "device pass"
    HOST = "host pass"
    PLAIN = "ordinary C or C++ compiler"


class OwnMacro(NamedTuple):
    """A macro that the tree itself defines, and that bears on which vendor an arm is for."""

    states: dict[
        tuple[Pass, bool, MacroState], int | MacroState
    ]  # by a compilation's `stage`, `amd` and `hip_switches`
    is_switch: bool
    needs: str | None = None  # the flag without which the tree does not turn it on


@dataclass(frozen=True)
class Assumptions:
    """The NVIDIA GPU and toolkit whose behaviour the port keeps."""

    cuda_arch: int = 80
    cuda_version: tuple[int, int] = (12, 4)
    defines: dict[str, int | MacroState] = field(default_factory=dict)
    own_macros: dict[str, OwnMacro] = field(default_factory=dict)
    ignores_rocm_arms: bool = False
    reports_shared_limit: bool = False  # whether queries give this GPU's shared memory, in place of the LDS

    def is_ignored(self, name: str) -> bool:
        """Whether a condition is to find the macro undefined, as under nvcc, whatever defines it on AMD."""
        if not self.ignores_rocm_arms:
            return False
        return is_hip_predefined(name) or (is_hip_switch(name) and self.is_switch(name))

    def is_switch(self, name: str) -> bool:
        return self.own_macros[name].is_switch if name in self.own_macros else is_hip_switch(name)

    def flag_for(self, name: str) -> str | None:
        """The macro to define so that the switch `name` is on, if there is one."""
        if name in self.own_macros:
            return self.own_macros[name].needs
        return name if is_hip_switch(name) else None

    @property
    def version_number(self) -> int:
        return 1000 * self.cuda_version[0] + 10 * self.cuda_version[1]

    @property
    def most_shared_bytes(self) -> int:
        """That a block can have once its kernel opts in."""
        return 1024 * _SHARED_KIB[max(arch for arch in _SHARED_KIB if arch <= self.cuda_arch)]

    @property
    def processor_shared_bytes(self) -> int:
        """From sm_80 on, a multiprocessor has 1 KiB more, which the driver keeps."""
        return self.most_shared_bytes + 1024 * (self.cuda_arch >= 80)

    @property
    def backed_blocks(self) -> int:
        """How many blocks that need more than 64 KiB one of its multiprocessors holds."""
        return max(self.most_shared_bytes // (65 * 1024), 1)

    @property
    def library_versions(self) -> dict[str, int]:
        """The version macros of the CUB and CCCL that this toolkit ships."""
        major, minor, patch = max(cub for cuda, cub in _CUB_RELEASES.items() if cuda <= self.cuda_version)
        parts = {"MAJOR_VERSION": major, "MINOR_VERSION": minor}
        cub = parts | {"SUBMINOR_VERSION": patch, "PATCH_NUMBER": 0, "VERSION": 100_000 * major + 100 * minor + patch}
        cccl = parts | {"PATCH_VERSION": patch, "VERSION": 1_000_000 * major + 1000 * minor + patch}
        libraries = {"CUB": cub, "CCCL": cccl}
        return {f"{library}_{part}": value for library, values in libraries.items() for part, value in values.items()}


# From that compute capability on.
_SHARED_KIB = {0: 48, 70: 96, 75: 64, 80: 163, 86: 99, 87: 163, 88: 99, 90: 227, 120: 99}
# The CUB in each toolkit, from that release on.
_CUB_RELEASES = {
    (0, 0): (1, 9, 9),
    (11, 4): (1, 12, 1),
    (11, 6): (1, 15, 0),
    (12, 0): (2, 0, 1),
    (12, 2): (2, 1, 0),
    (12, 3): (2, 2, 0),
    (12, 4): (2, 3, 1),
    (12, 5): (2, 4, 0),
    (12, 6): (2, 5, 0),
    (12, 8): (2, 7, 0),
    (12, 9): (2, 8, 2),
    (13, 0): (3, 0, 1),
}
QUALIFIERS = frozenset(
    {
        "__global__",
        "__device__",
        "__host__",
        "__shared__",
        "__constant__",
        "__managed__",
        "__forceinline__",
        "__align__",
    }
)
IGNORED = "W2W_IGNORED_"  # before the name of a macro, it makes one that nothing defines
CUDA_COMPILER_MACROS = frozenset({"__CUDACC__", "__NVCC__", "__CUDA__", "__CUDA_ARCH__"})
_CUDA_VERSION_MACROS = frozenset({"CUDART_VERSION", "CUDA_VERSION", "W2W_CUDA_VERSION", "W2W_CUDART_VERSION"})
_HIP_PLATFORM_MACROS = frozenset({"__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__"})
_HIP_VERSION_MACROS = frozenset({"HIP_VERSION", "HIP_VERSION_MAJOR", "HIP_VERSION_MINOR"})
_HIP_COMPILER_MACROS = frozenset({"__HIPCC__", "__HIP__"})
_HIP_DEVICE_MACROS = frozenset({"__HIP_DEVICE_COMPILE__", "__AMDGCN__", "__AMDGPU__"})
_AMD_TARGET_MACRO = re.compile(r"__(?:gfx\w+|GFX\d+)__|__AMDGCN_WAVEFRONT_SIZE(?:__)?")
_MI300X_MACROS = frozenset({"__gfx942__", "__GFX9__", "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"})
_NEVER_DEFINED = frozenset(
    {"_WIN32", "_WIN64", "WIN32", "WIN64", "_MSC_VER", "__APPLE__", "__MACOSX", "__QNX__", "__CUDACC_RTC__"}
    | {"__HIPCC_RTC__", "__HIP_PLATFORM_NVIDIA__", "__HIP_PLATFORM_NVCC__", "__DEVICE_EMULATION__"}
)
_NAMES_HIP = re.compile(r"(?:^|_)(?:HIP|HIPCC|HIPBLAS|ROCM)(?:_|$)")
_IS_NO_SWITCH = re.compile(r"(?:^|_)(?:NO|NOT|DISABLED?|WITHOUT|NVIDIA|NVCC|H|HH|HPP|CUH|INCLUDED)(?:_|$)")


def is_hip_predefined(name: str) -> bool:
    """Whether hipcc or HIP's headers define `name`, with no flag."""
    return (
        name in _HIP_PLATFORM_MACROS
        or name in _HIP_VERSION_MACROS
        or name in _HIP_COMPILER_MACROS
        or name in _HIP_DEVICE_MACROS
        or is_amd_target(name)
    )


def is_amd_target(name: str) -> bool:
    return bool(_AMD_TARGET_MACRO.fullmatch(name))


def is_hip_switch(name: str) -> bool:
    """Whether `name` is spelled like a project's own switch for its ROCm build, such as USE_ROCM."""
    is_named = bool(_NAMES_HIP.search(name)) and not _IS_NO_SWITCH.search(name)
    return is_named and not is_hip_predefined(name) and not name.startswith(IGNORED)


@dataclass(frozen=True)
class Compilation:
    """One way of compiling a file. Calling it tells the state of a macro."""

    assumptions: Assumptions
    stage: Pass
    amd: bool
    cuda_macros: bool = True  # whether tests of nvcc's macros hold, natively or once translated
    hip_switches: MacroState = MacroState.UNKNOWN
    is_mi300x: bool = False  # otherwise the AMD GPU may be any

    def without_cuda_macros(self) -> "Compilation":
        return replace(self, cuda_macros=False)

    def __call__(self, name: str) -> int | MacroState:
        compiler = self.stage is not Pass.PLAIN
        device = self.stage is Pass.DEVICE
        if name in self.assumptions.defines and (self.amd or not is_hip_switch(name)):
            return self.assumptions.defines[name]
        if own := self.assumptions.own_macros.get(name):
            return own.states.get((self.stage, self.amd, self.hip_switches), MacroState.UNKNOWN)
        if name in _NEVER_DEFINED or name.startswith(IGNORED):
            return MacroState.UNDEFINED
        if name in ("__CUDA_ARCH__", "W2W_CUDA_ARCH"):
            holds = device and (self.cuda_macros or name == "W2W_CUDA_ARCH")
            return 10 * self.assumptions.cuda_arch if holds else MacroState.UNDEFINED
        if name == "__CUDA__" and compiler and self.cuda_macros:
            return MacroState.UNKNOWN  # clang defines it, and nvcc does not
        if name in CUDA_COMPILER_MACROS:
            return _flag(compiler and self.cuda_macros)
        if name in _CUDA_VERSION_MACROS:
            return (
                self.assumptions.version_number if self.cuda_macros or name.startswith("W2W") else MacroState.UNDEFINED
            )
        if name.startswith(("CUB_", "CCCL_", "W2W_C")):
            version = self.assumptions.library_versions.get(name.removeprefix("W2W_"))
            if version is not None:
                return version if self.cuda_macros or name.startswith("W2W") else MacroState.UNDEFINED
        if re.fullmatch(r"(?:__|W2W_)CUDACC_VER_M(?:AJ|IN)OR_*", name):
            holds = compiler and (self.cuda_macros or name.startswith("W2W"))
            return self.assumptions.cuda_version["MINOR" in name] if holds else MacroState.UNDEFINED
        if name in _HIP_PLATFORM_MACROS:
            # HIP 6 dropped the older spelling.
            return _flag(self.amd and name == "__HIP_PLATFORM_AMD__")
        if name in _HIP_VERSION_MACROS:
            return MacroState.DEFINED if self.amd else MacroState.UNDEFINED
        if name in _HIP_COMPILER_MACROS:
            return _flag(self.amd and compiler)
        if name in _HIP_DEVICE_MACROS:
            return _flag(self.amd and device)
        if is_amd_target(name):
            if self.amd and self.is_mi300x:
                return MacroState.DEFINED if device and name in _MI300X_MACROS else MacroState.UNDEFINED
            return MacroState.UNKNOWN if self.amd else MacroState.UNDEFINED
        if is_hip_switch(name):
            return self.hip_switches if self.amd else MacroState.UNDEFINED
        return MacroState.DEFINED if name == "__cplusplus" and compiler else MacroState.UNKNOWN


def _flag(defined: bool) -> int | MacroState:
    return 1 if defined else MacroState.UNDEFINED
