"""The calls with which Python builds a PyTorch extension."""

import ast
from collections.abc import Iterator

from warp2wave.builds.python_syntax import PythonFile

EXTENSION_MODULE = "torch.utils.cpp_extension"
STAND_IN = "w2w_torch"
BUILDERS = ("CUDAExtension", "load", "load_inline")


def extension_name(file: PythonFile, node: ast.AST) -> str:
    """Which of `cpp_extension`'s names an expression is, before or after porting."""
    module, _, name = file.meaning(node).rpartition(".")
    return name if module in (EXTENSION_MODULE, STAND_IN) else ""


def builder_calls(file: PythonFile) -> Iterator[tuple[str, ast.Call]]:
    for node in file.nodes:
        if isinstance(node, ast.Call) and (name := extension_name(file, node.func)) in BUILDERS:
            yield name, node
