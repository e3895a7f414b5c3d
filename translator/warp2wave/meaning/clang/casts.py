"""libclang's list of a translation unit's conversions from floats to integers, in every instance that is used."""

import ctypes
from collections import Counter
from collections.abc import Callable, Set
from functools import cache
from itertools import islice
from typing import Any

from clang import cindex
from clang.cindex import Cursor, CursorKind, TypeKind

from warp2wave.meaning.clang.places import Casts, Site

Location = tuple[str, int]
_CONTINUE, _RECURSE = 1, 2
_IMPLICIT, _CALL, _NAME = (CursorKind.UNEXPOSED_EXPR.value, CursorKind.CALL_EXPR.value, CursorKind.DECL_REF_EXPR.value)
_COMPOUND, _UNIT = CursorKind.COMPOUND_ASSIGNMENT_OPERATOR.value, CursorKind.TRANSLATION_UNIT.value
_EXPLICIT = {getattr(CursorKind, f"{name}_CAST_EXPR").value for name in ("CSTYLE", "CXX_STATIC", "CXX_FUNCTIONAL")}
_CONVERTING = {_IMPLICIT, _COMPOUND, _CALL, *_EXPLICIT}
_BRACES = CursorKind.INIT_LIST_EXPR.value
_EXPRESSIONS = range(100, 200)
_INTEGERS = range(TypeKind.CHAR_U.value, TypeKind.INT128.value + 1)
_FLOATS = {TypeKind.FLOAT.value: "float", TypeKind.DOUBLE.value: "double"}
_EXACT = {*_INTEGERS, *(each.value for each in (TypeKind.BOOL, TypeKind.POINTER, TypeKind.ENUM, TypeKind.RECORD))}
_ALIASES = {each.value for each in (TypeKind.UNEXPOSED, TypeKind.TYPEDEF, TypeKind.ELABORATED, TypeKind.AUTO)}


class CastFinder:
    """It calls libclang without the binding's checks, which take ten times as long."""

    def __init__(self, unit: Any, located: Callable[[Any], Location]) -> None:
        self._unit, self._located, self._library = unit, located, _library()
        self._found = Casts(set(), set(), set())
        self._seen, self._pending = set[int](), list[Any]()
        self._is_instance, self._listed = False, Counter[int]()
        self._calls: dict[int, Any] = {}  # for each implicit node between a call and its written argument

    def casts(self, files: Set[str]) -> Casts:
        """Starting from what those files define."""

        def visit(cursor: Any, parent: Any, _: object) -> int:
            if (
                parent._kind_id == _UNIT
                and self._located(self._library.clang_getCursorLocation(cursor))[0] not in files
            ):
                return _CONTINUE
            if cursor._kind_id in _EXPRESSIONS:
                self._visit(cursor, parent)
            return _RECURSE

        visitor = cindex.callbacks["cursor_visit"](visit)
        self._library.clang_visitChildren(self._unit.cursor, visitor, None)
        self._is_instance = True
        while self._pending:
            self._library.clang_visitChildren(self._pending.pop(), visitor, None)
        return self._found

    def _visit(self, cursor: Any, parent: Any) -> None:
        kind, outer = cursor._kind_id, parent._kind_id
        if kind == _CALL or (kind == _NAME and outer != _IMPLICIT):
            self._follow(self._library.clang_getCursorReferenced(cursor))
        if outer == _BRACES:
            self._visit_listed(cursor, parent)
        if outer not in _CONVERTING:
            return
        if kind == _IMPLICIT and (outer == _CALL or parent.data[1] in self._calls):
            self._calls[cursor.data[1]] = parent if outer == _CALL else self._calls[parent.data[1]]
        source = self._sort(cursor)
        if source == TypeKind.FUNCTIONPROTO.value and kind == _NAME:
            self._follow(self._library.clang_getCursorReferenced(cursor))
        elif source in _FLOATS and self._sort(parent) in _INTEGERS and self._converts(parent, cursor):
            site = self._in_call(self._site(cursor), parent)
            if self._library.clang_getCursorReferenced(cursor)._kind_id == CursorKind.CONVERSION_FUNCTION.value:
                site = site._replace(through=_FLOATS[source])
            self._found.from_floats.add(site)
        elif outer in _EXPLICIT and source in _EXACT:
            self._found.operands.add(self._site(cursor).spelled)

    def _in_call(self, site: Site, conversion: Any) -> Site:
        if (call := self._calls.get(conversion.data[1])) is None:
            return site
        call._tu = conversion._tu = self._unit
        is_left = call.spelling.startswith("operator") and call.extent.start == conversion.extent.start
        return site._replace(parameter=conversion.type.get_canonical().spelling.removeprefix("const "), is_left=is_left)

    def _visit_listed(self, cursor: Any, braces: Any) -> None:
        """An aggregate's braces are shown as written, without their conversions."""
        at = self._listed[braces.data[1]]
        self._listed[braces.data[1]] += 1
        if self._sort(cursor) not in _FLOATS:
            return
        braces._tu = self._unit
        target = braces.type.get_canonical()
        if target._kind_id == TypeKind.RECORD.value:
            target = next((field.type.get_canonical() for field in islice(target.get_fields(), at, None)), target)
        while target._kind_id == TypeKind.CONSTANTARRAY.value:
            target = target.get_array_element_type()
        if target._kind_id in _INTEGERS:
            self._found.from_floats.add(self._site(cursor))

    def _converts(self, parent: Any, cursor: Any) -> bool:
        if parent._kind_id == _CALL:  # the prelude's atomics take any type
            parent._tu = self._unit
            return str(parent.spelling).startswith("atomic")
        # What libclang could not type is not exposed either, and spans more than one of its parts.
        extents = map(self._library.clang_getCursorExtent, (parent, cursor))
        return parent._kind_id != _IMPLICIT or bool(self._library.clang_equalRanges(*extents))

    def _follow(self, function: Any) -> None:
        library, address = self._library, function.data[0]
        if address not in self._seen:
            self._seen.add(address)
            definition = library.clang_getCursorDefinition(function)
            is_instance = not library.clang_isInvalid(library.clang_getSpecializedCursorTemplate(function)._kind_id)
            is_lambda = self._is_instance and function._kind_id == CursorKind.CXX_METHOD.value
            if (is_instance or is_lambda) and not library.clang_isInvalid(definition._kind_id):
                self._pending.append(definition)
                self._found.instantiated.add(self._located(library.clang_getCursorLocation(definition)))

    def _sort(self, cursor: Any) -> int:
        found = self._library.clang_getCursorType(cursor)
        return int((self._library.clang_getCanonicalType(found) if found._kind_id in _ALIASES else found)._kind_id)

    def _site(self, cursor: Any) -> Site:
        library = self._library
        start = library.clang_getRangeStart(library.clang_getCursorExtent(cursor))
        # Only its lexer tells where a token of a macro's body is written.
        tokens, count = ctypes.POINTER(cindex.Token)(), ctypes.c_uint()
        library.clang_tokenize(
            self._unit, library.clang_getRange(start, start), ctypes.byref(tokens), ctypes.byref(count)
        )
        spelled = library.clang_getTokenLocation(self._unit, tokens[0]) if count.value else start
        site = Site(self._located(spelled), self._located(start), self._is_instance)
        library.clang_disposeTokens(self._unit, tokens, count)
        return site


@cache
def _library() -> Any:
    library = ctypes.CDLL(cindex.conf.get_filename())
    location, span, unit = cindex.SourceLocation, cindex.SourceRange, cindex.TranslationUnit
    for name, arguments, result in (
        ("visitChildren", [Cursor, cindex.callbacks["cursor_visit"], ctypes.py_object], ctypes.c_uint),
        ("getCursorType", [Cursor], cindex.Type),
        ("getCanonicalType", [cindex.Type], cindex.Type),
        ("getCursorReferenced", [Cursor], Cursor),
        ("getCursorDefinition", [Cursor], Cursor),
        ("getSpecializedCursorTemplate", [Cursor], Cursor),
        ("getCursorLocation", [Cursor], location),
        ("getCursorExtent", [Cursor], span),
        ("getRangeStart", [span], location),
        ("getRange", [location, location], span),
        ("equalRanges", [span, span], ctypes.c_uint),
        ("isInvalid", [ctypes.c_int], ctypes.c_uint),
        ("tokenize", [unit, span, ctypes.c_void_p, ctypes.c_void_p], None),
        ("getTokenLocation", [unit, cindex.Token], location),
        ("disposeTokens", [unit, ctypes.c_void_p, ctypes.c_uint], None),
    ):
        function = getattr(library, f"clang_{name}")
        function.argtypes, function.restype = arguments, result
    return library
