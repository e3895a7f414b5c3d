"""What Python asks about the CUDA toolkit and the GPU, and gets another answer to on ROCm."""

import ast
import re
from collections.abc import Iterator

from warp2wave.builds.python_flow import Flow
from warp2wave.builds.python_syntax import PythonFile, text_of
from warp2wave.builds.script import Script
from warp2wave.builds.torch_calls import STAND_IN
from warp2wave.core.findings import Severity

_RULE = "torch-probe"
_CAPABILITY = "torch.cuda.get_device_capability"
_PROPERTIES = "torch.cuda.get_device_properties"
_MENDED = {
    "torch.version.cuda": f"{STAND_IN}.cuda_version()",
    _CAPABILITY: f"{STAND_IN}.get_device_capability",
    _PROPERTIES: f"{STAND_IN}.get_device_properties",
}
_ROCM_NAME = re.compile(r"(?i)ROCM_HOME|HIP_HOME|IS_HIP_EXTENSION|_?is_(?:hip|rocm)\w*")
_TOOL = re.compile(r"(?:which |command -v )?(?:/usr/local/cuda[\w.-]*/bin/)?(nvcc|nvidia-smi)(?: -.*)?")
_RUNS_PROGRAMS = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|shutil\.which")
_VARIABLES = ("CUDA_HOME", "CUDA_PATH")


def knows_rocm(file: PythonFile) -> bool:
    names = (getattr(node, "id", None) or getattr(node, "attr", "") for node in file.nodes)
    return any(map(_ROCM_NAME.fullmatch, names)) or "torch.version.hip" in map(file.meaning, file.nodes)


def mend_probes(script: Script, file: PythonFile) -> None:
    for node in file.nodes:
        is_read = isinstance(node, ast.Attribute | ast.Name) and isinstance(node.ctx, ast.Load)
        if is_read and isinstance(node, ast.expr) and (mended := _MENDED.get(file.meaning(node))):
            script.replace(file.word(node), mended)
        elif command := _tool_named(file, node):
            word = file.word(command)
            script.replace(word, f"{STAND_IN}.command({word.text})")
        elif reader := _reading_toolkit_variable(file, node):
            script.replace(file.word(reader), f"{STAND_IN}.environment()" + ".get" * isinstance(node, ast.Call))


def review_build_probes(script: Script, file: PythonFile) -> None:
    def report(node: ast.expr, fact: str) -> None:
        if has_rocm_branch:
            script.report(Severity.NOTE, _RULE, file.word(node), fact, "check that the ROCm branch does not come here")
        else:
            script.report(Severity.WARNING, _RULE, file.word(node), fact, f"use `{STAND_IN}.get_device_capability()`")

    has_rocm_branch, fetches_wheels = knows_rocm(file), ".whl" in script.source.text
    for node in (each for each in file.nodes if isinstance(each, ast.expr)):
        if has_rocm_branch and (command := _tool_named(file, node)):
            report(command, "this looks for a tool of NVIDIA's, which a ROCm machine lacks")
        elif has_rocm_branch and _reading_toolkit_variable(file, node):
            report(node, "this variable is not set on a ROCm machine")
        elif isinstance(node, ast.Call) and file.meaning(node.func) == "torch.cuda.get_arch_list":
            report(node, "on ROCm, this lists names such as gfx942")
        elif isinstance(node, ast.Call) and fetches_wheels and file.meaning(node.func) == "urllib.request.urlretrieve":
            message = "this may fetch a ready-made wheel, which would be installed in the port's place"
            help = "make the script build from source; such scripts often have a FORCE_BUILD variable"
            script.report(Severity.WARNING, _RULE, file.word(node.func), message, help)


def review_run_time_probes(script: Script, file: PythonFile) -> None:
    probes = sorted(_capability_probes(file), key=lambda node: (node.lineno, node.col_offset))
    if probes and script.tree.sources and not knows_rocm(file):
        assumed = divmod(script.tree.settings.cuda_arch, 10)
        message = f"on ROCm this gives the AMD target's numbers, such as (9, 4), while the kernels assume {assumed}"
        help = f"use {assumed} if `torch.version.hip` is set"
        script.report(Severity.WARNING, _RULE, file.word(probes[0]), message, help)


def _capability_probes(file: PythonFile) -> Iterator[ast.expr]:
    capability, properties = Flow(file, _CAPABILITY), Flow(file, _PROPERTIES)
    for node in file.nodes:
        match node:
            case ast.Call(func=function) if capability.reaches(function):
                yield node
            case ast.Attribute(value=owner, attr="major" | "minor", ctx=ast.Load()) if properties.reaches(owner):
                yield node
            case ast.Call(func=ast.Name("getattr"), args=[owner, ast.Constant("major" | "minor"), *_]):
                yield from [node] * properties.reaches(owner)


def _tool_named(file: PythonFile, node: ast.AST) -> ast.expr | None:
    """The string with which a call runs one of NVIDIA's tools, or looks for it."""
    if isinstance(node, ast.Call) and node.args and _RUNS_PROGRAMS.fullmatch(file.meaning(node.func)):
        return next((each for each in file.strings(node.args[0])[:2] if _TOOL.fullmatch(text_of(each))), None)
    return None


def _reading_toolkit_variable(file: PythonFile, node: ast.AST) -> ast.expr | None:
    """`os.environ` or its getter, where that is asked for one of the toolkit's variables."""
    match node:
        case (
            ast.Subscript(value=reader, slice=name, ctx=ast.Load())
            | ast.Call(func=reader, args=[name, *_])
            | ast.Compare(left=name, ops=[ast.In() | ast.NotIn()], comparators=[reader])
        ) if text_of(name) in _VARIABLES and file.meaning(reader) in ("os.environ", "os.getenv", "os.environ.get"):
            return reader
    return None
