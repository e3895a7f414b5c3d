"""Build files of kinds that are not ported get a finding with the edit to make."""

import re

from warp2wave.builds.script import Script
from warp2wave.builds.toolkit import DRIVER, TOOLKIT
from warp2wave.builds.words import Word
from warp2wave.core.findings import Severity

_BUILDS_CUDA = re.compile(
    r"""^[ \t]*(?:\w+=["']?)?(?:[\w$/{}.-]*/)?(?P<nvcc>nvcc)(?![\w.-]|[ \t]+(?:--version|-V)\b)
      | ^[^#\n]*?(?P<other>cuda_(?:library|binary)\(|(?:project|add_languages|dependency)\(.*'cuda'|<CudaCompile\b)
    """,
    re.MULTILINE | re.VERBOSE,
)
# A shell script may only ask for nvcc's version. Any other such file names it in order to build.
_NAMES_NVCC = re.compile(
    r"""^(?![ \t]*(?:dnl|--))[^#\n]*?(?:\b(?P<nvcc>nvcc|NVCC)\b|(?P<other>add_files\(.*\.cu["']))""", re.MULTILINE
)


def review_other(script: Script) -> None:
    patterns = [_BUILDS_CUDA] if script.path.endswith((".sh", ".bash")) else [_BUILDS_CUDA, _NAMES_NVCC]
    if match := next(filter(None, (pattern.search(script.source.text) for pattern in patterns)), None):
        word = Word(match[match.lastgroup or 0], match.start(match.lastgroup or 0))
        driver = script.relative(f"{TOOLKIT}/{DRIVER}")
        help = f"call {driver} in nvcc's place" if match["nvcc"] else "compile the .cu files with hipcc"
        script.report(Severity.WARNING, "build-file", word, "this builds with CUDA, and is not translated", help)
