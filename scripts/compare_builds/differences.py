"""Where two builds differ, and which differences a port is meant to have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from warp2wave.builds.flags import rocm_library
from warp2wave.core.tables import read_table

from .meaning import Meaning

_VENDORS_MACRO = re.compile(
    r"__CUDA(?:CC\w*|_ARCH\w*|_API_VER\w*)__|__NV\w+|CUDA_DOUBLE_MATH_FUNCTIONS|__HIP_PLATFORM_AMD__"
    r"|(?:CUDA|HIP)_API_PER_THREAD_DEFAULT_STREAM"
)
_CPP17 = "201703L"


@dataclass(frozen=True, order=True)
class Difference:
    subject: str
    aspect: str
    original: str
    port: str

    @property
    def explanation(self) -> str | None:
        kind, _, name = self.aspect.partition(" ")
        if kind == "macro" and _VENDORS_MACRO.fullmatch(name):
            return "each vendor's compiler has macros of its own"
        if kind == "macro" and "/cuda" in self.original and "/warp2wave" in self.port:
            return "it is a path in the toolkit"
        if kind == "library" and name == "nvJitLink" and not self.port:
            return "cuSPARSE needs nvJitLink, and hipSPARSE does not"
        if kind == "standard" and self.port == _CPP17 and self.original < _CPP17:
            return "HIP's headers need C++17"
        if kind == "library" and name in ("gomp", "omp"):
            return "LLVM's OpenMP runtime serves both compilers' code"
        if kind == "library" and self.port and name in ("amdhip64", "stdc++", "m"):
            return "HIP's runtime and the port's headers need it"
        if kind == "library" and name in ("pthread", "dl", "rt"):
            return "it is part of the C library"
        return None


def differences(original: Meaning, port: Meaning) -> Iterator[Difference]:
    for subject in sorted(original.keys() | port.keys()):
        if subject not in original or subject not in port:
            yield Difference(subject, "built", *("yes" if subject in side else "no" for side in (original, port)))
            continue
        before, after = _in_rocms_names(original[subject]), _in_rocms_names(port[subject])
        for aspect in sorted(before.keys() | after.keys()):
            if before.get(aspect) != after.get(aspect):
                yield Difference(subject, aspect, before.get(aspect, ""), after.get(aspect, ""))


def _in_rocms_names(aspects: dict[str, str]) -> dict[str, str]:
    macros = read_table("device/switches.toml")["macros"]
    renamed = {}
    for aspect, value in aspects.items():
        kind, _, name = aspect.partition(" ")
        counterpart = {"library": rocm_library(name), "macro": macros.get(name)}.get(kind)
        if counterpart != "":
            renamed[f"{kind} {counterpart}" if isinstance(counterpart, str) else aspect] = value
    return renamed
