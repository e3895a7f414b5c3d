"""Porting Python that builds CUDA code: through torch, or by running nvcc itself, as a Cython project's does."""

import ast
import posixpath
import re

from warp2wave.builds.python_imports import import_from_toolkit
from warp2wave.builds.python_kernels import MAY_USE_ONE, review_gpu_packages
from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.script import Script
from warp2wave.builds.toolkit import DRIVER, TOOLKIT
from warp2wave.builds.torch_probes import review_run_time_probes
from warp2wave.builds.torch_script import builds_extension, port_extension
from warp2wave.builds.words import Word
from warp2wave.core.findings import Severity

_STAND_IN = "w2w_setup"
_CONCERNS_CUDA = re.compile(r"cpp_extension|get_device_(?:capability|properties)|w2w_torch|nvcc")
_NVCC = re.compile(r"(?:\S*/)?nvcc(?:$| +[-{%])")
_USUAL_HOME = re.compile(r"/usr/local/cuda(?:-[\d.]+)?(?=/|$)")
_SOURCE = re.compile(r"\.cu\b")


def port_python(script: Script) -> None:
    text = script.source.text
    if not (_CONCERNS_CUDA.search(text) or MAY_USE_ONE.search(text)):
        return
    try:
        file = PythonFile(script.source)
    except (SyntaxError, ValueError, RecursionError) as error:
        if "cpp_extension" in text or ("nvcc" in text and _is_setup(script)):
            word = Word("", script.source.offset_of_line(getattr(error, "lineno", None) or 1))
            message = f"this file cannot be read as Python ({error}), so its build is not translated"
            script.report(Severity.ERROR, "torch-build", word, message, "mend it, or run warp2wave with a newer Python")
        return
    review_gpu_packages(script, file)
    if builds_extension(script, file):
        port_extension(script, file)
        return
    review_run_time_probes(script, file)
    strings = {
        node: node.value for node in file.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    call = next((node for node, value in strings.items() if _NVCC.match(value)), None)
    if call and _is_setup(script):
        _lead_to_stand_in(script, file, strings)
    elif call and any(map(_SOURCE.search, strings.values())):
        help = f"call {script.relative(f'{TOOLKIT}/{DRIVER}')} in nvcc's place"
        script.report(Severity.WARNING, "build-file", file.word(call), "this runs nvcc, and is not translated", help)


def _is_setup(script: Script) -> bool:
    """Other files may be installed, and could then not import the stand-in."""
    return posixpath.basename(script.path) == "setup.py"


def _lead_to_stand_in(script: Script, file: PythonFile, strings: dict[ast.Constant, str]) -> None:
    if re.search(rf"^import {_STAND_IN}\b", script.source.text, re.MULTILINE):
        return
    import_from_toolkit(script, file, _STAND_IN, "leads this build to ROCm", f"{_STAND_IN}.use_rocm()")
    parts = {part for node in file.nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node, value in strings.items():
        if node not in parts and (home := _USUAL_HOME.match(value)):
            rest = value[home.end() :]
            script.replace(
                file.word(node), f"({_STAND_IN}.cuda_home() + {rest!a})" if rest else f"{_STAND_IN}.cuda_home()"
            )
