"""Where an imported function, or what it returns, may go in a Python file. Scopes are not told apart."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from warp2wave.builds.python_syntax import PythonFile

_PASSING = ("list", "tuple", "sorted", "min", "max", "next", "iter", "enumerate", "zip", "map", "cache", "partial")


class Flow:
    def __init__(self, file: PythonFile, dotted_name: str) -> None:
        self._file, self._origin = file, dotted_name
        self._holders: set[str] = set()
        bindings = list(_bindings(file)) if dotted_name in map(file.meaning, file.nodes) else []
        while more := {name for name, value in bindings if name and name not in self._holders and self.reaches(value)}:
            self._holders |= more

    def reaches(self, node: ast.expr) -> bool:
        if meaning := self._file.meaning(node):
            return meaning == self._origin or (isinstance(node, ast.Name) and node.id in self._holders)
        match node:
            case ast.Name() | ast.Attribute():
                return _name(node) in self._holders
            case ast.Call(func=function, args=arguments):
                parts = [function, *(arguments if _name(function) in _PASSING else ())]
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items) | ast.Dict(values=items):
                parts = items
            case ast.Subscript(value=part) | ast.NamedExpr(value=part) | ast.DictComp(value=part):
                parts = [part]
            case ast.ListComp(elt=part) | ast.GeneratorExp(elt=part) | ast.Lambda(body=part):
                parts = [part]
            case ast.IfExp():
                parts = [node.body, node.orelse]
            case _:
                parts = []
        return any(map(self.reaches, parts))


def _bindings(file: PythonFile) -> Iterator[tuple[str, ast.expr]]:
    """Each name of a variable, attribute, parameter or function, with what it may be given or may return."""
    parameters = defaultdict(list)
    for node in file.nodes:
        if isinstance(node, ast.FunctionDef):
            given = (*node.args.posonlyargs, *node.args.args)
            parameters[node.name].append([each.arg for each in given if each.arg not in ("self", "cls")])
            yield from ((node.name, it.value) for it in ast.walk(node) if isinstance(it, ast.Return) and it.value)
    for node in file.nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                yield from (pair for target in targets for pair in _bound(target, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.NamedExpr(target=target, value=value):
                yield from _bound(target, value)
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                yield from _bound(target, value)
            case ast.Call(func=ast.Attribute(value=target, attr="append"), args=[value]):
                yield from _bound(target, value)
            case ast.Call(func=function):
                for names in parameters.get(_name(function), ()):
                    yield from zip(names, node.args, strict=False)
                    yield from ((each.arg or "", each.value) for each in node.keywords)


def _bound(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if not isinstance(target, ast.Tuple):
        yield _name(target), value
        return
    values = value.elts if isinstance(value, ast.Tuple) else [value] * len(target.elts)
    for part, its_value in zip(target.elts, values, strict=False):
        yield from _bound(part, its_value)


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Subscript):
        return _name(node.value)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
