"""Python that reaches the GPU through a package of its own, and so holds CUDA that no port translates."""

import ast
import re

from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.script import Script
from warp2wave.core.findings import Severity
from warp2wave.core.tables import read_table

MAY_USE_ONE = re.compile(r"numba|pycuda|cupy|import cuda|from cuda\b")


def review_gpu_packages(script: Script, file: PythonFile) -> None:
    packages = read_table("python_packages.toml")["packages"]
    names = (node for node in file.nodes if isinstance(node, ast.Name | ast.Attribute))
    for node in sorted(names, key=lambda node: node.lineno):
        name = file.meaning(node)
        if package := next((each for each in packages if f"{name}.".startswith(f"{each}.")), None):
            reason, _, help = packages[package].partition("; ")
            script.report(Severity.WARNING, "python-cuda", file.word(node), f"`{package}` {reason}", help)
