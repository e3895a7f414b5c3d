"""A Python file, read and never run: what its names stand for, and which literals may reach an expression."""

import ast
import io
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from warp2wave.builds.words import Word
from warp2wave.core.source import Source

_GROWING = ("append", "extend", "insert", "update")


class PythonFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        data = source.text.encode("latin-1")
        with warnings.catch_warnings(action="ignore"):  # such as of a bad escape, which is the file's own affair
            self.module = ast.parse(data)
        self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0].removesuffix("-sig")
        self.nodes = list(ast.walk(self.module))

    def word(self, node: ast.expr | ast.stmt | ast.keyword | ast.alias) -> Word:
        start = self._offset(node.lineno, node.col_offset)
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return Word(self.source.text[start:end], start)

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in the bytes of UTF-8, whatever the file's encoding."""
        start = self.source.offset_of_line(line)
        if self.encoding == "utf-8":
            return start + column
        text = self.source.text[start : self.source.line_end(start)].encode("latin-1").decode(self.encoding)
        return start + len(text.encode()[:column].decode().encode(self.encoding))

    def meaning(self, node: ast.AST) -> str:
        """The dotted name that an expression has by the file's imports, or nothing."""
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self.meaning(node.value)) else ""
        if isinstance(node, ast.Name):
            stars = (f"{module}.{node.id}" for module in self._starred if node.id not in self.values)
            return self._imports.get(node.id) or next(stars, "")
        return ""

    @cached_property
    def _imports(self) -> dict[str, str]:
        names = {}
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    names[alias.asname or top] = alias.name if alias.asname else top
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
        return names

    @cached_property
    def _starred(self) -> list[str]:
        found = (str(node.module) for node in self.nodes if isinstance(node, ast.ImportFrom) and is_starred(node))
        return sorted(found, key=lambda module: not module.startswith("torch.utils"))

    @cached_property
    def values(self) -> dict[str, list[ast.expr]]:
        """All that is assigned or added to each name, and that each function returns. Scopes are not told apart."""
        values = defaultdict(list)
        for node in self.nodes:
            match node:
                case ast.Assign(targets=targets, value=value):
                    for target in targets:
                        values[_holder(target)].append(_keyed(target, value))
                case (
                    ast.AugAssign(target=target, value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    values[_holder(target)].append(_keyed(target, value))
                case ast.Call(func=ast.Attribute(value=target, attr=method), args=[*_, value]) if method in _GROWING:
                    values[_holder(target)].append(_keyed(target, value))
                case ast.FunctionDef(name=name):
                    values[name] += (
                        each.value for each in ast.walk(node) if isinstance(each, ast.Return) and each.value
                    )
        return {name: sorted(found, key=lambda each: each.lineno) for name, found in values.items() if name}

    def strings(self, node: ast.expr, key: str | None = None) -> list[ast.Constant | ast.JoinedStr]:
        """The strings that may be items of a list. Of a dictionary, only the list under `key` counts."""
        seen: set[str] = set()

        def visit(node: ast.expr) -> Iterator[ast.Constant | ast.JoinedStr]:
            parts: list[ast.expr] = []
            match node:
                case ast.Constant(value=str()) | ast.JoinedStr():
                    yield node
                case ast.Name(id=name) if name not in seen:
                    seen.add(name)
                    parts = self.values.get(name, [])
                case ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items):
                    parts = items
                case ast.BinOp(op=ast.Add()):
                    parts = [node.left, node.right]
                case ast.IfExp():
                    parts = [node.body, node.orelse]
                case ast.Starred(value=value) | ast.ListComp(elt=value) | ast.Subscript(value=value):
                    parts = [value]
                case ast.Dict(keys=keys, values=items):
                    parts = [item for name, item in zip(keys, items, strict=True) if not name or text_of(name) == key]
                case ast.Call(func=ast.Name() as function):
                    parts = [*node.args, function, *(each.value for each in node.keywords if each.arg == key)]
            for part in parts:
                yield from visit(part)

        return list(visit(node))


def is_starred(node: ast.ImportFrom) -> bool:
    return node.names[0].name == "*"


def text_of(node: ast.expr) -> str:
    """A string's text, with `$` for whatever is computed."""
    if isinstance(node, ast.JoinedStr):
        return "".join(map(text_of, node.values))
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else "$"


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    by_position = call.args[position] if position is not None and position < len(call.args) else None
    return next((each.value for each in call.keywords if each.arg == name), by_position)


def _holder(target: ast.expr) -> str:
    if isinstance(target, ast.Subscript):
        return _holder(target.value)
    return target.id if isinstance(target, ast.Name) else ""


def _keyed(target: ast.expr, value: ast.expr) -> ast.expr:
    """What goes into `flags["nvcc"]` is as a dictionary with that key."""
    return ast.copy_location(ast.Dict([target.slice], [value]), value) if isinstance(target, ast.Subscript) else value
