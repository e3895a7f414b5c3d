"""libclang's side of each question. It drops what it cannot type, and skips inactive arms: None proves nothing."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

from clang import cindex
from clang.cindex import Cursor, CursorKind, TypeKind

from warp2wave.meaning.clang.calls import FUNCTIONS, CallWalker
from warp2wave.meaning.clang.casts import CastFinder
from warp2wave.meaning.clang.places import PRELUDE, Casts, Instance, Place, Walked
from warp2wave.meaning.unknown import Type

_FOLDER = "/warp2wave-virtual/"
_FLAGS = [
    *("-x", "cuda", "--cuda-host-only", "-nocudainc", "-nocudalib", f"--cuda-path={_FOLDER}", "-std=c++20"),
    *("-nostdinc", "-fno-digraphs", "-w", "-ferror-limit=0", "-fno-spell-checking", "-include", _FOLDER + PRELUDE),
    "-Wno-c++11-narrowing",
]
_EVALUATES_TO_INTEGER, _RECURSE = 1, 2  # CXEval_Int and CXChildVisit_Recurse
_FUNCTIONS = ("FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "CONVERSION_FUNCTION")
_NAMING = ("DECL_REF_EXPR", "MEMBER_REF_EXPR", "CALL_EXPR", "CXX_UNARY_EXPR", "TYPE_REF", "VAR_DECL", "PARM_DECL")
_FUNCTION_KINDS, _NAMING_KINDS = (
    {getattr(CursorKind, name).value for name in kinds} for kinds in (_FUNCTIONS, _NAMING)
)
_HOLDERS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY, TypeKind.LVALUEREFERENCE, TypeKind.RVALUEREFERENCE)
Answer = TypeVar("Answer")
_parsed: dict[str, "Parsed"] = {}
_MOST_PARSED = 2  # a header, and the file that launches its kernel


def answer(key: str, files: Mapping[str, bytes] | None, question: str, place: object) -> Any:
    """KeyError stands for "send the files"."""
    if files:
        for earlier in list(_parsed)[: 1 - _MOST_PARSED]:
            del _parsed[earlier]
        _parsed[key] = Parsed(files)
    return getattr(_parsed[key], question)(place) if key in _parsed else KeyError


class Parsed:
    """One translation unit. The first of its files is the main one."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        unsaved = [(_FOLDER + name, text) for name, text in files.items()]
        self._unit = cindex.Index.create().parse(unsaved[0][0], _FLAGS, unsaved)
        self._files = files
        self._contents: dict[Instance, Mapping[int, list[Any]]] = {}

    def is_projects(self, place: Place) -> bool | None:
        targets = (target for cursor in self._at(place) for target in _declarations(cursor))
        return _agreed(_location(target)[0] != PRELUDE for target in targets)

    def constant(self, place: Place) -> int | None:
        return _agreed(map(_value, self._at(place)))

    def type_of(self, place: Place) -> Type | None:
        return _agreed(None if _is_invalid(cursor) else _described(cursor.type) for cursor in self._at(place))

    def callees(self, place: Place) -> list[tuple[str, int]] | None:
        """Where each is defined. A macro may make several calls at one place."""
        return [_location(function) for function in self._called(place)] or None

    def casts(self, files: frozenset[str]) -> Casts:
        return CastFinder(self._unit, lambda location: _in_file(location, self._unit)).casts(files)

    def is_function(self, place: Place) -> bool:
        functions = (each for each in self._pointed_at(place) if each._kind_id in FUNCTIONS)
        return any(not _library().clang_isInvalidDeclaration(each) for each in functions)

    def walk(self, place: Place) -> list[Walked]:
        return [each for function in self._pointed_at(place) for each in self._walker.walk(function)]

    @cached_property
    def _walker(self) -> CallWalker:
        return CallWalker(self._unit, self._files, lambda location: _in_file(location, self._unit), _value)

    def _called(self, place: Place) -> Iterator[Any]:
        for target in (cursor.referenced for cursor in self._at(place)):
            if target is not None and target._kind_id in _FUNCTION_KINDS:
                yield target.get_definition() or target

    def _at(self, place: Place) -> list[Any]:
        cursors = self._within(place.within).get(place.offset, []) if place.within else self._pointed_at(place)
        return [cursor for cursor in cursors if place.name in (None, _name(cursor))]

    def _pointed_at(self, place: Place) -> list[Any]:
        location = cindex.SourceLocation.from_offset(
            self._unit, self._unit.get_file(_FOLDER + place.file), place.offset
        )
        cursor = Cursor.from_location(self._unit, location)
        return [cursor] if cursor is not None and cursor.location.file else []

    def _within(self, instance: Instance) -> Mapping[int, list[Any]]:
        """By offset. Only a call leads into a template's instance, so without one the template itself must do."""
        if instance not in self._contents:
            call, definition = instance
            called = self._called(call) if call else ()
            functions = [function for function in called if not definition or _location(function) == definition[:2]]
            if not functions and definition:
                functions = self._pointed_at(definition)
            self._contents[instance] = self._listed(functions)
        return self._contents[instance]

    def _listed(self, functions: list[Any]) -> Mapping[int, list[Any]]:
        found = defaultdict(list)

        def visit(cursor: Any, *_: object) -> int:
            if cursor._kind_id in _NAMING_KINDS:
                cursor._tu = self._unit
                found[_location(cursor)[1]].append(cursor)
            return _RECURSE

        for function in set(functions):  # the binding's own walk takes ten times as long
            _library().clang_visitChildren(function, cindex.callbacks["cursor_visit"](visit), None)
        return found


def _agreed(answers: Iterator[Answer | None]) -> Answer | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None


def _declarations(cursor: Any) -> list[Any]:
    """A call that waits for a template's arguments, or that libclang could not type, has only candidates, or none."""
    library, target = _library(), cursor.referenced
    if target is None or target._kind_id != CursorKind.OVERLOADED_DECL_REF.value:
        return [] if target is None else [target]
    return [library.clang_getOverloadedDecl(target, at) for at in range(library.clang_getNumOverloadedDecls(target))]


def _name(cursor: Any) -> str:
    if cursor._kind_id == CursorKind.CXX_UNARY_EXPR.value:
        return "sizeof"
    target = cursor.referenced
    return "" if target is None else str(target.spelling).replace(" ", "")


def _is_invalid(cursor: Any) -> bool:
    """libclang gives `int` for the type of a declaration that it has rejected."""
    return cursor.referenced is not None and bool(_library().clang_isInvalidDeclaration(cursor.referenced))


def _location(cursor: Any) -> tuple[str, int]:
    """Where it is written, or else where the macro that holds it is used."""
    return _in_file(cursor.location, cursor._tu)


def _in_file(location: Any, unit: Any) -> tuple[str, int]:
    file, offset = cindex.c_object_p(), ctypes.c_uint()
    _library().clang_getFileLocation(location, ctypes.byref(file), None, None, ctypes.byref(offset))
    return _file_name(ctypes.addressof(file.contents), unit) if file else "", offset.value


def _file_name(address: int, unit: Any) -> str:
    names = vars(unit).setdefault("file_names", {})
    if address not in names:
        names[address] = cindex.File(ctypes.cast(address, cindex.c_object_p)).name.removeprefix(_FOLDER)
    return str(names[address])


def _value(cursor: Any) -> int | None:
    library = _library()
    if cursor._kind_id == CursorKind.ENUM_CONSTANT_DECL.value:
        return int(cursor.enum_value)
    if cursor._kind_id == CursorKind.VAR_DECL.value and not cursor.type.is_const_qualified():
        return None
    result = library.clang_Cursor_Evaluate(cursor)
    is_integer = result and library.clang_EvalResult_getKind(result) == _EVALUATES_TO_INTEGER
    value = int(library.clang_EvalResult_getAsLongLong(result)) if is_integer else None
    library.clang_EvalResult_dispose(result)
    return value


def _described(declared: Any) -> Type | None:
    """None for what depends on a template's parameter, or has a part that libclang could not type."""
    whole, is_array = declared.get_canonical(), False
    while whole._kind_id in {kind.value for kind in _HOLDERS}:
        is_array |= "ARRAY" in whole.kind.name
        whole = whole.get_array_element_type() if "ARRAY" in whole.kind.name else whole.get_pointee()
    if whole.get_size() < 0:
        return None
    if whole._kind_id != TypeKind.RECORD.value:
        return Type(whole.spelling.removeprefix("const "), is_array=is_array)
    record = whole.get_declaration()
    bases = (child for child in record.get_children() if child._kind_id == CursorKind.CXX_BASE_SPECIFIER.value)
    held = [_described(member.type) for member in (*bases, *whole.get_fields())]
    parts = frozenset(name for part in held if part for name in (part.name, *part.parts))
    return None if None in held else Type(record.spelling, parts, is_array)


@cache
def _library() -> Any:
    """With the functions that the Python binding leaves out."""
    for name, arguments, result in (
        ("clang_Cursor_Evaluate", [Cursor], ctypes.c_void_p),
        ("clang_EvalResult_getKind", [ctypes.c_void_p], ctypes.c_int),
        ("clang_EvalResult_getAsLongLong", [ctypes.c_void_p], ctypes.c_longlong),
        ("clang_EvalResult_dispose", [ctypes.c_void_p], None),
        ("clang_isInvalidDeclaration", [Cursor], ctypes.c_uint),
        ("clang_getFileLocation", [cindex.SourceLocation, *[ctypes.c_void_p] * 4], None),
    ):
        function = getattr(cindex.conf.lib, name)
        function.argtypes, function.restype = arguments, result
    return cindex.conf.lib
