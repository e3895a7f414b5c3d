"""Porting Python that builds CUDA code: through torch, or by running nvcc itself, as a Cython project's does."""

import ast
import re

from warp2wave.builds.python_imports import import_from_toolkit
from warp2wave.builds.python_kernels import MAY_USE_ONE, review_gpu_packages
from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.script import Script
from warp2wave.builds.toolkit import DRIVER, TOOLKIT
from warp2wave.builds.torch_probes import review_run_time_probes
from warp2wave.builds.torch_script import builds_extension, port_extension
from warp2wave.builds.words import Word
from warp2wave.core.edits import wrap
from warp2wave.core.findings import Severity

_STAND_IN = "w2w_setup"
_CONCERNS_CUDA = re.compile(r"cpp_extension|get_device_(?:capability|properties)|w2w_torch|nvcc")
_NVCC = re.compile(r"(?<![\w.-])nvcc(?: *$| +(?:[-{%$]|\S+\.(?:cu|o)\b))")
_SOURCE = re.compile(r"\.cu\b")
_USUAL_HOME = "/usr/local/cuda"


def port_python(script: Script) -> None:
    text = script.source.text
    if not (_CONCERNS_CUDA.search(text) or MAY_USE_ONE.search(text)):
        return
    try:
        file = PythonFile(script.source)
    except (SyntaxError, ValueError, RecursionError) as error:
        if "cpp_extension" in text or ("nvcc" in text and script.is_setup):
            word = Word("", script.source.offset_of_line(getattr(error, "lineno", None) or 1))
            message = f"this file cannot be read as Python ({error}), so its build is not translated"
            script.report(Severity.ERROR, "torch-build", word, message, "mend it, or run warp2wave with a newer Python")
        return
    review_gpu_packages(script, file)
    if builds_extension(script, file):
        port_extension(script, file)
        return
    review_run_time_probes(script, file)
    strings = _computed_strings(file)
    call = next((node for node, parts in strings.items() if any(map(_NVCC.search, parts))), None)
    if not call or not any(_SOURCE.search(part) for parts in strings.values() for part in parts):
        return
    if script.is_setup:
        _lead_to_stand_in(script, file, [node for node, parts in strings.items() if _USUAL_HOME in "".join(parts)])
    else:
        help = f"call {script.relative(f'{TOOLKIT}/{DRIVER}')} in nvcc's place"
        script.report(Severity.WARNING, "build-file", file.word(call), "this runs nvcc, and is not translated", help)


def _computed_strings(file: PythonFile) -> dict[ast.expr, list[str]]:
    """Each with its literal parts. Docstrings and the patterns of a `match` are no values."""
    idle = {node.value for node in file.nodes if isinstance(node, ast.Expr | ast.MatchValue)}
    inner = {
        part
        for node in file.nodes
        if isinstance(node, ast.JoinedStr)
        for each in node.values
        for part in ast.walk(each)
    }
    strings = (node for node in file.nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    return {
        node: [each.value for each in ast.walk(node) if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        for node in strings
        if node not in idle and node not in inner
    }


def _lead_to_stand_in(script: Script, file: PythonFile, paths: list[ast.expr]) -> None:
    if not re.search(rf"^import {_STAND_IN}\b", script.source.text, re.MULTILINE):
        import_from_toolkit(script, file, _STAND_IN, "leads this build to ROCm", f"{_STAND_IN}.use_rocm()")
        for word in map(file.word, paths):
            script.edits += wrap(word, word, f"{_STAND_IN}.relocated(", ")")
