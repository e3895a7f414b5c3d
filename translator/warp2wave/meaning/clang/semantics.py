"""What names refer to and what constants are worth, from libclang.

libclang drops whatever it cannot type, and skips inactive arms. A missing answer therefore proves nothing.
"""

import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from warp2wave.meaning.clang.isolation import isolated
from warp2wave.syntax.lexed import LexedFile

_FOLDER = "/warp2wave-virtual"
_PRELUDE = f"{_FOLDER}/prelude"
_EVALUATES_TO_INTEGER = 1  # CXEval_Int


@dataclass(frozen=True)
class Meaning:
    declared_by_project: bool
    value: int | None = None  # for an integer constant
    size: int | None = None  # for a type


@dataclass(frozen=True)
class Program:
    """All that libclang may read. The first file is the main one, and they include each other by number."""

    prelude: str
    files: Sequence[str]


def isolate(file: LexedFile, numbers: Mapping[int, int]) -> str:
    """The file with each #include redirected to `numbers[offset of its header name]`, or else blanked.

    Offsets are kept. A stranger's file can then make libclang open nothing on this machine.
    """
    text = list(file.source.code)
    for directive in file.directives:
        if directive.keyword in ("include", "include_next", "import", "embed", "error"):
            number = numbers.get(directive.subject.start)
            replacement = "" if number is None else f'#include"{number}"'
            width = directive.end - directive.start
            text[directive.start : directive.end] = (replacement if len(replacement) <= width else "").ljust(width)
    return "".join(text)


def meanings(program: Program, questions: Mapping[int, str]) -> dict[int, Meaning]:
    """For each offset in the main file and the name that stands there, its meaning if libclang knows it."""
    _binding()  # so that each process need not load it again
    return isolated(lambda: _parse_and_ask(program, questions))


def _parse_and_ask(program: Program, questions: Mapping[int, str]) -> dict[int, Meaning]:
    cindex = _binding()
    unsaved = [(f"{_FOLDER}/{number}", text.encode("latin-1")) for number, text in enumerate(program.files)]
    flags = ["-x", "c++", "-std=c++20", "-nostdinc", "-w", "-ferror-limit=0", "-fno-spell-checking"]
    try:
        unit = cindex.Index.create().parse(
            unsaved[0][0], [*flags, "-include", _PRELUDE], [*unsaved, (_PRELUDE, program.prelude.encode())]
        )
    except cindex.TranslationUnitLoadError:
        return {}
    main = unit.get_file(unsaved[0][0])
    answers = {}
    for offset, name in questions.items():
        cursor = cindex.Cursor.from_location(unit, cindex.SourceLocation.from_offset(unit, main, offset))
        target = cursor.referenced
        if target is not None and target.spelling == name and _is_declaration(target) and target.location.file:
            answers[offset] = Meaning(target.location.file.name != _PRELUDE, _constant_value(target), _size(target))
    return answers


def _is_declaration(cursor: Any) -> bool:
    try:
        return bool(cursor.kind.is_declaration())
    except ValueError:  # a kind that the binding does not list
        return False


def _size(declaration: Any) -> int | None:
    is_type = declaration.kind.name in ("STRUCT_DECL", "CLASS_DECL", "UNION_DECL", "TYPEDEF_DECL", "TYPE_ALIAS_DECL")
    size = int(declaration.type.get_size()) if is_type and declaration.location.file.name != _PRELUDE else 0
    return size if size > 1 else None  # a struct with a member of an unknown type has 1


def _constant_value(declaration: Any) -> int | None:
    if declaration.kind.name == "ENUM_CONSTANT_DECL":
        return int(declaration.enum_value)
    if not declaration.type.is_const_qualified():
        return None
    library = _binding().conf.lib
    result = library.clang_Cursor_Evaluate(declaration)
    if not result:
        return None
    is_integer = library.clang_EvalResult_getKind(result) == _EVALUATES_TO_INTEGER
    value = int(library.clang_EvalResult_getAsLongLong(result)) if is_integer else None
    library.clang_EvalResult_dispose(result)
    return value


@cache
def _binding() -> Any:
    """Loaded on first use, with the functions that the Python binding leaves out."""
    from clang import cindex

    for name, argument, result in (
        ("clang_Cursor_Evaluate", cindex.Cursor, ctypes.c_void_p),
        ("clang_EvalResult_getKind", ctypes.c_void_p, ctypes.c_int),
        ("clang_EvalResult_getAsLongLong", ctypes.c_void_p, ctypes.c_longlong),
        ("clang_EvalResult_dispose", ctypes.c_void_p, None),
    ):
        function = getattr(cindex.conf.lib, name)
        function.argtypes, function.restype = [argument], result
    return cindex
