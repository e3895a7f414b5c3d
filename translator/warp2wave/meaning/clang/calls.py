"""libclang's walk from a function through all that it calls, in each instance of a template that a call makes."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from clang import cindex
from clang.cindex import CursorKind, Diagnostic, TypeKind

from warp2wave.meaning.clang.places import Walked

Location = tuple[str, int]
_CONTINUE, _RECURSE = 1, 2
_EXPRESSIONS = range(100, 200)


def _kinds(*names: str) -> set[int]:
    return {getattr(CursorKind, name).value for name in names}


FUNCTIONS = _kinds(
    "FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION", "FUNCTION_TEMPLATE"
)
_OBJECTS = _kinds("VAR_DECL", "PARM_DECL", "FIELD_DECL")
_NAMING = _kinds("DECL_REF_EXPR", "MEMBER_REF_EXPR", "CALL_EXPR") | _OBJECTS
_HIDING_CALLS = _kinds("CXX_FOR_RANGE_STMT", "UNEXPOSED_DECL")  # the latter is a structured binding
_IF_CONSTEXPR, _CLOSER = re.compile(rb"if\s+constexpr\b"), re.compile(rb"\s*\)")


class CallWalker:
    def __init__(
        self, unit: Any, files: Mapping[str, bytes], located: Callable[[Any], Location], value: Callable[[Any], object]
    ) -> None:
        self._unit, self._files, self._located, self._value = unit, files, located, value
        self._errors = [located(each.location) for each in unit.diagnostics if each.severity >= Diagnostic.Error]
        self._seen = set[int]()

    def walk(self, start: Any) -> Iterator[Walked]:
        """It leaves out what an earlier walk has given."""
        pending = [self._as_written(start)] if start._kind_id in FUNCTIONS else []
        while pending:
            if (function := pending.pop()).data[0] not in self._seen:
                self._seen.add(function.data[0])
                yield self._walked(function, pending)

    def _as_written(self, function: Any) -> Any:
        """At a template's name, libclang may find any one of its instances."""
        template = cindex.conf.lib.clang_getSpecializedCursorTemplate(function)
        template = None if template is None else template.get_definition()
        if template is None or template.data[0] == function.data[0]:
            return function
        is_instance = self._located(template.location) == self._located(function.location)
        return self._as_written(template) if is_instance else function

    def _walked(self, function: Any, callees: list[Any]) -> Walked:
        file, offset = self._located(function.location)
        cursors, conditions = self._contents(function)
        low, high = (self._located(each)[1] for each in (function.extent.start, function.extent.end))
        is_clear = not any(name == file and low <= at <= high for name, at in self._errors)
        resolved, naming = set(), [each for each in cursors if each._kind_id in _NAMING]
        for cursor in naming:
            target = cursor.referenced
            if target is not None and target._kind_id in FUNCTIONS and (target := target.get_definition()) is not None:
                callees.append(target)
            if target is not None and (target._kind_id in FUNCTIONS or target._kind_id in _OBJECTS):
                resolved.add((self._located(cursor.location)[1], target.spelling))
        is_clear = is_clear and not any(map(_hides_calls, cursors))
        types = " ".join({each.type.get_canonical().spelling for each in naming})
        return Walked(file, offset, resolved, conditions, is_clear, set(re.findall(r"\w+", types)))

    def _contents(self, function: Any) -> tuple[list[Any], dict[int, bool]]:
        """Without the branches that an `if constexpr` discards."""
        cursors, conditions, pending = [], {}, [function]

        def visit(cursor: Any, *_: object) -> int:
            cursor._tu = self._unit
            cursors.append(cursor)
            if cursor._kind_id != CursorKind.IF_STMT.value:
                return _RECURSE
            file, offset = self._located(cursor.location)
            if not _IF_CONSTEXPR.match(text := self._files.get(file, b""), offset):
                return _RECURSE
            condition, *branches = cursor.get_children()
            is_alone = _CLOSER.match(text, self._located(condition.extent.end)[1])  # with no statement before it
            if not is_alone or condition._kind_id not in _EXPRESSIONS or (value := self._value(condition)) is None:
                return _RECURSE
            conditions[offset] = bool(value)
            built = (condition, *(branches[:1] if value else branches[1:]))
            pending.extend(each for each in built if visit(each) == _RECURSE)
            return _CONTINUE

        while pending:
            cindex.conf.lib.clang_visitChildren(pending.pop(), cindex.callbacks["cursor_visit"](visit), None)
        return cursors, conditions


def _hides_calls(cursor: Any) -> bool:
    is_untyped = cursor._kind_id in _EXPRESSIONS and cursor.type._kind_id == TypeKind.DEPENDENT.value
    return is_untyped or cursor._kind_id in _HIDING_CALLS
