"""Translating the source that `load_inline` is given in strings."""

import ast
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from warp2wave.builds.python_syntax import PythonFile, argument, text_of
from warp2wave.builds.script import Script
from warp2wave.builds.torch_calls import builder_calls
from warp2wave.builds.words import Word
from warp2wave.core.findings import Finding, Severity
from warp2wave.engine.results import FileResult
from warp2wave.workspace.tree import find_files

_RULE = "torch-inline"
_SOURCES = (("cpp_sources", 1, ".cpp"), ("cuda_sources", 2, ".cu"))
_ONE_LITERAL = re.compile(r"""([rRuU]?)("{3}|'{3})((?:\\.|(?!\2)[^\\])*)\2""", re.DOTALL)
# What torch's hipify leaves with another meaning, or with none.
_NEEDS_PORTING = re.compile(r"__shfl|__ballot|__any|__all_sync|__activemask|warpSize|\basm\b|__CUDA_ARCH__|wmma::")


def port_inline_sources(script: Script, file: PythonFile) -> None:
    literals: dict[ast.Constant, str] = {}
    computed = []
    for call in (call for name, call in builder_calls(file) if name == "load_inline"):
        for keyword, position, suffix in _SOURCES:
            given = argument(call, keyword, position)
            for piece in _pieces(file, given, frozenset()) if given else ():
                if isinstance(piece, ast.Constant) and _is_whole(text_of(piece)):
                    literals[piece] = suffix
                elif suffix == ".cu":
                    computed.append(piece)
    for piece in computed:
        _report_computed(script, file, piece)
    for literal, result in _translated(script, literals).items():
        word = file.word(literal)
        for finding in result.findings:
            if finding.rule != "missing-header":  # the call's own include path is not known here
                _report_inside(script, word, text_of(literal), finding)
        if result.output is not None:
            script.replace(word, _spelled(script, word, result.output.decode(), file.encoding))


def _pieces(file: PythonFile, node: ast.expr, seen: frozenset[str]) -> Iterator[ast.expr]:
    match node:
        case ast.Constant(value=None):
            return
        case ast.Name(id=name) if name in file.values:
            parts, seen = [] if name in seen else file.values[name], seen | {name}
        case ast.List(elts=items) | ast.Tuple(elts=items):
            parts = items
        case ast.BinOp(op=ast.Add()):
            parts = [node.left, node.right]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.Call(func=ast.Attribute(attr="strip" | "lstrip" | "rstrip"), args=[]):
            assert isinstance(node.func, ast.Attribute)
            parts = [node.func.value]
        case ast.Call(args=[text]) if file.meaning(node.func) == "textwrap.dedent":
            parts = [text]
        case _:
            yield node
            return
    for part in parts:
        yield from _pieces(file, part, seen)


def _is_whole(code: str) -> bool:
    """False for a part of a function, before which no #include can go."""
    return all(code.count(opener) == code.count(closer) for opener, closer in ("{}", "()"))


def _report_computed(script: Script, file: PythonFile, piece: ast.expr) -> None:
    names = (node.id for node in ast.walk(piece) if isinstance(node, ast.Name))
    parts = [
        node for each in (piece, *(v for name in names for v in file.values.get(name, ()))) for node in ast.walk(each)
    ]
    texts = [text_of(node) for node in parts if isinstance(node, ast.Constant)]
    if any(text.endswith((".cu", ".cuh")) for text in texts) and not any(";" in text for text in texts):
        return  # it is read from a file, which is translated as a file
    hazard = next(filter(None, map(_NEEDS_PORTING.search, texts)), None)
    message = f"the CUDA source on line {piece.lineno} is put together when the script runs, so it is not translated"
    message += f", and torch's hipify does not port its `{hazard[0]}`" if hazard else ", but for torch's hipify"
    help = "make it one plain string or a .cu file, and pass what varies as -D flags"
    script.report(Severity.ERROR if hazard else Severity.WARNING, _RULE, file.word(piece), message, help)


def _translated(script: Script, literals: dict[ast.Constant, str]) -> dict[ast.Constant, FileResult]:
    if not literals:
        return {}
    names = {node: f"string-{node.lineno}-{node.col_offset}{suffix}" for node, suffix in literals.items()}
    with tempfile.TemporaryDirectory(prefix="warp2wave-") as scratch:
        root = Path(scratch).resolve()
        (root / "implicit.h").write_text("#include <torch/extension.h>\n")
        for node, name in names.items():
            (root / name).write_bytes(text_of(node).encode(errors="replace"))
        settings = replace(script.tree.settings, exclude=(), include_dirs=())
        results = script.translate_sources(find_files([root], root, settings))
    script.mappings.update(*(result.mappings for result in results.values()))
    return {node: results[name] for node, name in names.items() if name in results}


def _report_inside(script: Script, literal: Word, code: str, finding: Finding) -> None:
    source = script.source
    first, last = source.line_number(literal.start), source.line_number(literal.end)
    # Where escapes make the lines differ, count from the end: a leading backslash is the usual cause.
    line = min(last, max(first, last - (code.count("\n") + 1 - finding.line)))
    start = source.offset_of_line(line)
    text = source.text[start : source.line_end(start)]
    start += len(text) - len(text.lstrip())
    shown = replace(finding, path=script.tree.shown(script.path)).placed(source, start, source.line_end(start))
    script.findings[f"{line}: {finding.message}"] = shown


def _spelled(script: Script, original: Word, code: str, encoding: str) -> str:
    """A literal for `code`, in the original's quotes where they can hold it."""
    match = _ONE_LITERAL.fullmatch(original.text)
    prefix, quotes = match.group(1, 2) if match else ("", '"""')
    if prefix not in ("r", "R") or quotes in code or code.endswith(("\\", quotes[0])):
        prefix, code = "", code.replace("\\", "\\\\").replace("\r", "\\r").replace("\0", "\\x00")
        code = re.sub(rf"{quotes[0]}(?={quotes[:2]}|{quotes[0]}?\Z)", lambda quote: "\\" + quote[0], code)
    literal = prefix + quotes + code.replace("\n", script.source.newline) + quotes
    return literal.encode(encoding, "backslashreplace").decode("latin-1")
