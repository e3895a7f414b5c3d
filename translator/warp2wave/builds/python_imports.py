"""Making a Python script import a module of the port's toolkit."""

import ast
import posixpath

from warp2wave.builds.python_syntax import PythonFile
from warp2wave.builds.script import Script
from warp2wave.builds.toolkit import TOOLKIT
from warp2wave.core.edits import Edit


def import_from_toolkit(script: Script, file: PythonFile, name: str, purpose: str, *statements: str) -> None:
    first = next(node for node in file.module.body if not _opens_file(node))
    line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
    module = script.relative(f"{TOOLKIT}/{name}.py")
    lines = [
        f"# {module} {purpose}.",
        "import os, sys",
        f'sys.path.append(os.path.join(os.path.dirname(os.path.realpath(__file__)), "{posixpath.dirname(module)}"))',
        f"import {name}",
        *statements,
        "",
    ]
    offset = script.source.offset_of_line(line)
    script.edits.append(Edit(offset, offset, "".join(each + script.source.newline for each in lines)))


def _opens_file(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
