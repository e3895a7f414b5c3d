"""Porting Python that builds a PyTorch extension.

Lists of flags are often computed, so they stay as they are. The script is pointed at a module in the port's toolkit,
which translates the final lists when the build runs.
"""

import ast
import posixpath
import re

from warp2wave.builds.python_imports import import_from_toolkit
from warp2wave.builds.python_syntax import PythonFile, argument, is_starred, text_of
from warp2wave.builds.script import Script
from warp2wave.builds.torch_calls import BUILDERS, EXTENSION_MODULE, STAND_IN, builder_calls, extension_name
from warp2wave.builds.torch_inline import port_inline_sources
from warp2wave.builds.torch_probes import knows_rocm, mend_probes, review_build_probes
from warp2wave.builds.words import Word
from warp2wave.core.edits import Edit
from warp2wave.core.findings import Severity
from warp2wave.workspace.tree import SUPPORT_FOLDER

_RULE = "torch-build"
_ABSENT_KEY = "no such key"  # finds only the flags that stand in no dictionary, which every key finds


def port_extension(script: Script, file: PythonFile) -> None:
    # A script with a ROCm branch of its own tells the two apart by these very probes.
    _redirect(script, file, BUILDERS if knows_rocm(file) else (*BUILDERS, "CUDA_HOME"))
    if not knows_rocm(file):
        mend_probes(script, file)
    review_build_probes(script, file)
    for name, call in builder_calls(file):
        _review_call(script, file, name, call)
    port_inline_sources(script, file)
    if script.edits and not re.search(rf"^import {STAND_IN}\b", script.source.text, re.MULTILINE):
        import_from_toolkit(script, file, STAND_IN, "builds this extension for ROCm")


def builds_extension(script: Script, file: PythonFile) -> bool:
    wanted = (*BUILDERS, "CUDA_HOME") if script.is_setup else BUILDERS
    return any(extension_name(file, node) in wanted for node in file.nodes)


def _redirect(script: Script, file: PythonFile, wrapped: tuple[str, ...]) -> None:
    """Torch's module is still imported, since scripts patch it, and learn from it whether torch is there."""
    imports = [node for node in file.nodes if isinstance(node, ast.ImportFrom)]
    for node in imports if all(each.module != STAND_IN for each in imports) else ():
        names = wrapped if is_starred(node) else [ast.unparse(each) for each in node.names if each.name in wrapped]
        if node.module == EXTENSION_MODULE and names:
            _add_statement(script, file.word(node), f"from {STAND_IN} import {', '.join(names)}")
    for each in file.nodes:
        if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Load) and extension_name(file, each) in wrapped:
            script.replace(file.word(each), f"{STAND_IN}.{each.attr}")


def _add_statement(script: Script, after: Word, statement: str) -> None:
    source = script.source
    end, indent = source.line_end(after.end), source.text[source.line_start(after.start) : after.start]
    if indent.strip() or source.text[after.end : end].lstrip().startswith(";"):
        script.edits.append(Edit(after.end, after.end, f"; {statement}"))
    else:
        script.edits.append(Edit(end, end, source.newline + indent + statement))


def _review_call(script: Script, file: PythonFile, name: str, call: ast.Call) -> None:
    def words(keyword: str, key: str | None = None) -> list[Word]:
        given = argument(call, keyword)
        found = file.strings(given, key) if given else []
        return [Word(each, file.word(node).start + 1) for node in found for each in text_of(node).split()]

    script.review_flags(words("extra_compile_args", "nvcc") + words("extra_cuda_cflags"))
    for word in words("libraries"):
        script.review_library(word, word.text)
    for word in words("extra_link_args") + words("extra_ldflags"):
        script.review_library(word, word.text.removeprefix("-l"))
    linking = [each for each in call.keywords if each.arg in ("dlink", "dlink_libraries") and _may_be_set(each.value)]
    unkeyed = words("extra_compile_args", _ABSENT_KEY)
    link_flags = (each for each in words("extra_compile_args", "nvcc_dlink") if each not in unkeyed)
    for word in [*map(file.word, linking), *link_flags][:1]:
        message = "torch cannot link device code on ROCm, so this extension will not build"
        help = "include the device functions where they are called, and remove this and `-rdc`"
        script.report(Severity.ERROR, _RULE, word, message, help)
    if name != "CUDAExtension" and _is_installed(script):
        message = f"this builds when it is imported, and then needs the port's folder {SUPPORT_FOLDER}/ where it is now"
        script.report(Severity.WARNING, _RULE, file.word(call.func), message, "install it with `pip install -e .`")


def _may_be_set(value: ast.expr) -> bool:
    return ast.unparse(value) not in ("False", "None", "[]")


def _is_installed(script: Script) -> bool:
    """Whether the file is in a package that pip would copy away from the support folder."""
    entries = script.tree.entries
    is_in_package = posixpath.join(posixpath.dirname(script.path), "__init__.py") in entries
    return is_in_package and ("setup.py" in entries or "pyproject.toml" in entries)
