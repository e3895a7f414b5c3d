"""The include paths and macros that a setup.py gives its extensions."""

import ast
import posixpath
from collections.abc import Iterator

from warp2wave.builds.python_syntax import PythonFile, argument, text_of
from warp2wave.builds.torch_calls import builder_calls

_KEEPS_PATH = ("str", "Path", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix")
_DEEPEST = 12


def extension_flags(file: PythonFile) -> list[str]:
    """As nvcc's flags, with paths relative to the script. A macro counts only if every extension always has it."""
    calls = [call for _, call in builder_calls(file)]
    given = (argument(call, name) for call in calls for name in ("include_dirs", "extra_include_paths"))
    folders = [_path(file, item) for each in given if each for item in _items(file, each)]
    macros = [list(_macros(file, call)) for call in calls]
    common = [flag for own in macros[:1] for flag in own if all(flag in other for other in macros)]
    return [*(f"-I{folder}" for folder in folders), *common]


def _macros(file: PythonFile, call: ast.Call) -> Iterator[str]:
    yield "-DUSE_ROCM=1"
    for item in _certain_items(file, argument(call, "define_macros")):
        if isinstance(item, ast.Tuple) and len(item.elts) == 2 and isinstance(value := item.elts[1], ast.Constant):
            yield f"-D{text_of(item.elts[0])}" + ("" if value.value is None else f"={value.value!s}")
    flags = argument(call, "extra_compile_args") or argument(call, "extra_cuda_cflags")
    yield from (flag for flag in map(text_of, _certain_items(file, flags)) if flag.startswith("-D") and flag != "-D")


def _certain_items(file: PythonFile, node: ast.expr | None, depth: int = 0) -> list[ast.expr]:
    parts: list[ast.expr] = []
    match node:
        case ast.List(elts=items):
            return items
        case ast.Name(id=name):
            top_level = [each.value for each in file.module.body if isinstance(each, ast.Assign | ast.AugAssign)]
            values = file.values.get(name, [])
            parts = [each for each in values if each in top_level or len(values) == 1]
        case ast.BinOp(op=ast.Add()):
            parts = [node.left, node.right]
        case ast.Dict(keys=keys, values=items):
            parts = [item for key, item in zip(keys, items, strict=True) if key and text_of(key) == "nvcc"]
    return [item for part in parts if depth < 4 for item in _certain_items(file, part, depth + 1)]


def _items(file: PythonFile, node: ast.expr) -> Iterator[ast.expr]:
    """What a list may hold. A folder too many does no harm."""
    pending, seen = [node], set()
    while pending:
        match node := pending.pop(0):
            case ast.List(elts=items) | ast.Tuple(elts=items):
                pending[:0] = items
            case ast.Name(id=name) if name not in seen:
                seen.add(name)
                pending[:0] = file.values.get(name, [])
            case ast.BinOp(op=ast.Add(), left=left, right=right) if not isinstance(right, ast.Constant):
                pending[:0] = [left, right]
            case _:
                yield node


def _path(file: PythonFile, node: ast.expr, depth: int = 0) -> str:
    """With `$` for a part that is not known."""

    def of(part: ast.expr) -> str:
        return _path(file, part, depth + 1) if depth < _DEEPEST else "$"

    match node:
        case ast.Name(id="__file__"):
            return "./setup.py"
        case ast.Name(id=name) if len(file.values.get(name, ())) == 1:
            return of(file.values[name][0])
        case ast.BinOp(op=ast.Div()):
            return posixpath.join(of(node.left), of(node.right))
        case ast.BinOp(op=ast.Add()):
            return of(node.left) + of(node.right)
        case ast.JoinedStr(values=parts):
            return "".join(map(of, parts))
        case ast.FormattedValue(value=value):
            return of(value)
        case ast.Attribute(attr="parent", value=value):
            return posixpath.normpath(f"{of(value)}/..") if "$" not in of(value) else "$"
        case ast.Call(func=function, args=arguments):
            called = getattr(function, "attr", None) or getattr(function, "id", "")
            if called == "dirname" and arguments:
                return of(ast.Attribute(arguments[0], "parent"))
            if called in ("join", *_KEEPS_PATH) and arguments:
                return posixpath.join(*map(of, arguments))
            if called in _KEEPS_PATH and isinstance(function, ast.Attribute):
                return of(function.value)
            return "." if called in ("getcwd", "cwd") else "$"
    return text_of(node)
