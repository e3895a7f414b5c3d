"""What a build's commands mean. Each compiler is asked, by running its command again on an empty file."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .building import Command
from .recorder import value_of

# For each subject, such as a source's device code, the value of each of its aspects.
Meaning = dict[str, dict[str, str]]

_SOURCE = re.compile(r"[^-].*\.(?:cu|hip|c|cc|cpp|cxx|C)")
_FOR_OUTPUT = ("-o", "-MF", "-MT", "-MQ")
_FAST_MATH = ("__FAST_MATH__", "__FINITE_MATH_ONLY__")
# Both compilers define these, and for the same options.
_PREDEFINED = (*_FAST_MATH, "_OPENMP", "__CHAR_UNSIGNED__", "__GXX_RTTI", "__SSE4_2__", "__AVX2__", "__FMA__")
_TOOLKIT_FOLDER = re.compile(r"/warp2wave(?:/|$)|/include/(?:cccl|c\+\+)|/lib/(?:gcc|clang)/")
_LIBRARY = re.compile(r"-l([^:].*)|(?:-l:|[^-].*/|)lib([^/]+?)\.(?:a|so[.\d]*)")


def meaning_of(commands: list[Command], root: Path) -> Meaning:
    # A source may be built more than once, with other flags.
    found: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for command in commands:
        for subject, aspects in _subjects(command, root):
            found[subject][repr(sorted(_own_macros(aspects)))] = aspects
    return {
        f"{subject} #{number}" if number > 1 else subject: builds[key]
        for subject, builds in found.items()
        for number, key in enumerate(sorted(builds), 1)
    }


def _own_macros(aspects: dict[str, str]) -> list[tuple[str, str]]:
    return [pair for pair in aspects.items() if re.match(r"macro (?!_|CUDA_DOUBLE)", pair[0])]


def _subjects(command: Command, root: Path) -> Iterator[tuple[str, dict[str, str]]]:
    def shown(path: str) -> str:
        return os.path.relpath(command.folder / path, root)

    words, program = command.words, Path(command.program).name
    if program == "ld":
        names = (match[1] or match[2] for word in words if (match := _LIBRARY.fullmatch(word)))
        output = value_of("-o", words) or "a.out"
        yield shown(output), {f"library {name}": "linked" for name in names if f"lib{name}." not in output}
        return
    for at, source in enumerate(words):
        if _SOURCE.fullmatch(source) and not shown(source).startswith("..") and words[at - 1] != "-include":
            if program == "hipcc":
                sides = {"host": ["--cuda-host-only", "-nogpuinc"], "device": ["--cuda-device-only", "-nogpuinc"]}
                if "--cuda-device-only" in words:
                    del sides["host"]
            else:
                sides = {"device" if any(word.startswith("-D__CUDA_ARCH__") for word in words) else "host": []}
            for side, flags in sides.items():
                yield f"{shown(source)} ({side})", _aspects(command, source, flags, root)


def _aspects(command: Command, source: str, more_flags: list[str], root: Path) -> dict[str, str]:
    flags = [*_reading_flags(command.words), *more_flags]
    if "-x" not in flags:
        flags += ["-x", "c" if source.endswith(".c") and "++" not in command.program else "c++"]
    macros, folders, level = _ask(command.program, tuple(flags), command.folder)
    if "__CUDA_ARCH__" in macros:  # NVIDIA's compiler reads this pass, and takes none of g++'s options
        level = "-O0" if "__CUDACC_DEBUG__" in macros else "-O3"
        macros = {name: value for name, value in macros.items() if name not in _FAST_MATH}
    named = re.findall(r"(?:^|\0)-[DU]\0?(\w+)", "\0".join(flags))
    aspects = {f"macro {name}": macros[name] for name in named if name in macros}
    aspects |= {f"macro {name}": "1" for name in _PREDEFINED if macros.get(name, "0") != "0"}
    aspects |= {
        "include order": " ".join(folder for folder in folders if not _is_toolchains(folder)),
        "standard": macros.get("__cplusplus") or macros.get("__STDC_VERSION__", "C89"),
        "optimisation": level,
    }
    return {aspect: value.replace(str(root), ".") for aspect, value in aspects.items()}


def _reading_flags(words: list[str]) -> Iterator[str]:
    """Without those for inputs and outputs."""
    for before, word in zip(["", *words], words, strict=False):
        is_file = {before, word} & {*_FOR_OUTPUT, "-include"} or _SOURCE.fullmatch(word) or word.endswith((".o", ".a"))
        if not is_file and word not in ("-c", "-E", "-MD", "-MMD", "-MP"):
            yield word


@cache
def _ask(program: str, flags: tuple[str, ...], folder: Path) -> tuple[dict[str, str], list[str], str]:
    """The macros, the include folders in the order of search, and the level of optimisation."""
    if Path(program).name == "hipcc":  # it would hand the flags to a shell
        quoted = "\n".join('"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", flag)) for flag in flags)
        (folder / "w2w-flags").write_text(quoted)
        flags = ("-x", "hip", "@w2w-flags")
    words = [program, *flags, "-dM", "-E", "-v", os.devnull]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    macros = dict(re.findall(r"^#define (\w+)(?:\(.*?\))? ?(.*)", done.stdout, re.MULTILINE))
    listing = done.stderr.partition("search starts here:")[2].partition("End of search list")[0]
    folders = [os.path.realpath(folder / name) for name in re.findall(r"^ (.+)", listing, re.MULTILINE)]
    front_end = next((line for line in done.stderr.splitlines() if re.search(r"cc1(?:plus)? ", line)), "")
    return macros, folders, ["-O0", *re.findall(r" (-O\w*)", front_end)][-1]


def _is_toolchains(folder: str) -> bool:
    is_system = re.fullmatch(r"/usr(?:/local)?/include(?:/\w+-linux-gnu.*)?", folder)
    has_runtime = any(Path(folder, header).exists() for header in ("cuda_runtime_api.h", "hip/hip_version.h"))
    return bool(is_system or has_runtime or _TOOLKIT_FOLDER.search(folder))
