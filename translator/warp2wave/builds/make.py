"""Porting a Makefile. It includes `rocm.mk`, and names the driver that translates nvcc's flags as the build runs."""

import re
from collections.abc import Iterator
from itertools import takewhile

from warp2wave.builds.cuda_names import port_macro_values
from warp2wave.builds.flags import read_flags, rocm_library
from warp2wave.builds.make_syntax import REFERENCE, Line, read_lines
from warp2wave.builds.script import Script
from warp2wave.builds.toolkit import TOOLKIT
from warp2wave.builds.words import Word
from warp2wave.core.findings import Severity

_FOLDER = r"""(?:\$\((?:[^()\s]|\([^()]*\))*\)|\$\{\w+\}|[\w./+~-])*/"""
_PARTS = re.compile(
    rf"""(?P<program>(?<![\w./+~$)}}-])(?<!\$\()(?P<folder>{_FOLDER})?(?P<name>nvcc|nvidia-smi)(?![\w./:-]))
      | (?P<root>(?:/usr/local|/opt)/cuda(?:-(?:[\d.]*\d|\$[({{]\w+[)}}]))?(?![\w.-]))
      | (?P<link>(?<![\w.-])-l(?P<library>[\w-]+)(?![\w.$]))
      | (?P<file>(?<![\w./+~$)}}-])(?:{_FOLDER})lib(?P<file_library>\w+)\.(?:a|so[\d.]*)(?![\w.]))""",
    re.VERBOSE,
)
_MESSAGE = re.compile(r"\$[({](?:info|warning|error)\s.*|\b(?:echo|printf)\s(?:(?!\$\(shell|[|;&`]).)*", re.DOTALL)
_ALREADY_PORTED = re.compile(r"\$\(call w2w_pick,(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\$\(W2W_TOOLKIT\)[\w/-]*")
_NAMES_TOOLKIT = re.compile(r"\$[({](?:CUDA_HOME|CUDA_PATH|NVCC)[)}]")
_COPIERS_FOLDER = re.compile(r"(?<![\w./)}-])(?:/usr)?/bin/(?=(?:install|cp)(?![\w./-]))")  # rocm.mk's are on PATH
_OTHER_COMPILERS = re.compile(r"(?<![\w-])(?:nvc\+\+|nvfortran|--cuda-gpu-arch|-x\s*cuda)(?![\w-])")


def port_makefile(script: Script) -> None:
    lines = list(read_lines(script.source))
    # Where the compiler is chosen by its name, the name must stay. rocm.mk puts the driver on PATH for that.
    keeps_name = script.is_portable or any(
        (line.is_condition or re.search(r"\$\((?:filter|findstring)", line.text))
        and re.search(r"""[(,\s"']nvcc[),\s"']""", re.sub(r"\$\(shell[^)]*\)", "", line.text))
        for line in lines
    )
    # Headers that are installed need the support headers, which rocm.mk sees to.
    installs = script.place.has_cuda_beneath and any(re.match(r"install[\w-]*\s*:(?!=)", line.text) for line in lines)
    uses_cuda = installs
    for line in lines:
        port_macro_values(script, Word(line.text, line.start))
        for match in _COPIERS_FOLDER.finditer(line.text) if installs else ():
            script.replace(Word(match[0], line.start + match.start()), "")
        uses_cuda |= bool(_NAMES_TOOLKIT.search(line.text))
        for match in _matches(line):
            uses_cuda |= _port(script, line, match, keeps_name)
    if uses_cuda:
        _review(script, lines)
        if "toolkit/rocm.mk" not in script.source.text:
            _include(script, lines[0])


def _matches(line: Line) -> Iterator[re.Match[str]]:
    skipped = [each.span() for pattern in (_MESSAGE, _ALREADY_PORTED) for each in pattern.finditer(line.text)]
    is_target_line = not line.variable and not line.is_recipe and not line.is_condition and "$(shell" not in line.text
    for match in _PARTS.finditer(line.text, line.value_start):
        is_a_target = is_target_line and match["program"] and not match["folder"] and not line.text[0].isspace()
        if not is_a_target and not any(start <= match.start() < end for start, end in skipped):
            yield match


def _port(script: Script, line: Line, match: re.Match[str], keeps_name: bool) -> bool:
    """Whether the words belong to CUDA."""
    word = Word(match[0], line.start + match.start())
    if match["program"]:
        ported = "$(W2W_NVCC)" if match["name"] == "nvcc" else "$(W2W_TOOLKIT)/bin/nvidia-smi"
        # Before version 4.4, make does not give its own PATH to $(shell).
        is_probe = re.search(r"\$[({](?:shell|call)\b", line.text[: match.start()]) or line.operator == "!="
        if not match["folder"] and not is_probe and keeps_name:
            return True
    elif match["root"]:
        ported = "$(W2W_TOOLKIT)"
    else:
        name = match["library"] or match["file_library"]
        script.review_library(word, name)
        if (library := rocm_library(name)) is None or name == "toolkit":
            return False
        if match["file"] and re.search(r"wildcard|\s-[efr]\s", line.text[: match.start()]):
            return True  # it asks whether the file is there
        ported = library and f"-l{library}"
    script.replace(word, f"$(call w2w_pick,{word.text},{ported})" if script.is_portable else ported)
    return True


def _review(script: Script, lines: list[Line]) -> None:
    assigned: dict[str, list[Line]] = {}
    for line in lines:
        assigned.setdefault(line.variable, []).append(line)
    compilers = {"NVCC", "W2W_NVCC"}
    for line in [*lines, *lines]:
        if line.variable and _names_nvcc(line, compilers):
            compilers.add(line.variable)
    # Where a target or a condition gives such a variable another tool, the flags beside it may be that tool's.
    shared = {
        name
        for name in compilers
        for line in assigned.get(name, ())
        if line.words and line.operator != "+=" and not _names_nvcc(line, compilers)
    }
    commands = [line for line in lines if line.is_recipe and ("nvcc " in line.text or _starts_with(line, compilers))]
    commands += (line for line in lines if "NVCC" in line.variable.upper() and "FLAG" in line.variable.upper())
    seen = set(compilers)
    for only_for_nvcc in (True, False):
        chosen = [line for line in commands if _starts_with(line, shared) != only_for_nvcc]
        for line in _with_their_variables(chosen, assigned, seen):
            if not re.search(r"\$[({]shell|`|nvidia-smi", line.text):
                words = takewhile(lambda word: word.text not in ("&&", "||", "|", ";"), line.words)
                # A condition may hold another system's flags.
                script.review_flags(list(words), only_for_nvcc and not line.is_conditional)
    for line in lines:
        if match := _OTHER_COMPILERS.search(line.text):
            message = f"`{match[0]}` builds for NVIDIA with another compiler than nvcc, and is not translated"
            help = "compile the GPU sources with `$(W2W_NVCC)`"
            script.report(Severity.WARNING, "build-file", Word(match[0], line.start + match.start()), message, help)
        for word in line.words if not line.is_conditional else ():
            if word.text == "-static":
                message = (
                    "ROCm's runtime is only a shared library, so a program that uses it cannot be linked statically"
                )
                script.report(Severity.WARNING, "build-flag", word, message, "use `-static-libstdc++ -static-libgcc`")


def _with_their_variables(lines: list[Line], assigned: dict[str, list[Line]], seen: set[str]) -> Iterator[Line]:
    """The lines, and those that assign what they refer to, unless that is in `seen` or is a flag's value."""
    pending = list(lines)
    for line in pending:
        yield line
        words = [word.text for word in line.words]
        values = {use.last for use in read_flags(words) if use.value}
        names = {name for at, word in enumerate(words) if at not in values for name in REFERENCE.findall(word)}
        for name in sorted(names - seen):
            seen.add(name)
            pending += assigned.get(name, ())


def _names_nvcc(line: Line, compilers: set[str]) -> bool:
    value = line.text[line.value_start :]
    return bool(re.search(r"nvcc\b(?!\s+-(?:V|-version))", value)) or _starts_with(line, compilers)


def _starts_with(line: Line, variables: set[str]) -> bool:
    return any(set(REFERENCE.findall(word.text)) & variables for word in line.words[:2])


def _include(script: Script, first: Line) -> None:
    own = "$(lastword $(MAKEFILE_LIST))"
    if script.place.is_read_through_link:  # relative, since make cannot hold a path with a space in it
        own = f'$(shell realpath --relative-to=. "{own}")'
    script.insert_line(first.start, f"include $(dir {own}){script.relative(f'{TOOLKIT}/rocm.mk')}")
