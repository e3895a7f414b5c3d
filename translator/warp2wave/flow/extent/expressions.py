"""The bounds of expressions, and the shared memory that they touch."""

import re
from abc import ABC, abstractmethod
from functools import lru_cache
from math import inf

from tree_sitter import Node

from warp2wave.flow.extent.bounds import (
    Pointer,
    Range,
    UnboundedError,
    converted,
    exactly,
    narrowed,
    operate,
)
from warp2wave.flow.extent.variables import (
    MEMBER,
    Closure,
    Element,
    Frame,
    Place,
    Shared,
    Temporary,
    Value,
    Values,
    Variable,
    either,
    is_followed,
    joined,
    stored,
)
from warp2wave.syntax.bodies import part, text_of
from warp2wave.syntax.c_types import size_of
from warp2wave.syntax.expressions import MIRRORED, NEGATED
from warp2wave.syntax.tokens import integer_value

CASTS = ("static_cast", "reinterpret_cast", "const_cast")
_PLACES = ("identifier", "subscript_expression", "pointer_expression", "field_expression", "parenthesized_expression")
_MAY_BE_PLACES = ("conditional_expression", "comma_expression", "assignment_expression", "update_expression")
_INERT = ("string_literal", "concatenated_string", "char_literal", "null", "nullptr", "raw_string_literal")
_DECORATIONS = re.compile(r"\b(?:const|volatile|constexpr|__restrict(?:__)?|std ::|struct) ?")
_INTEGER = re.compile(r"(?:(?:un)?signed|int|short|long|char| )+|u?int(?:\d+|ptr)_t|size_t|uint|bool")
_WIDEST = 64  # allowed for a class whose size is not known. The compiler checks it.
_TRUTH = Range(0, 1)


@lru_cache(1024)
def plain(kind: str) -> str:
    return _DECORATIONS.sub("", kind).strip()


def integer_type(kind: str) -> tuple[int, bool] | None:
    kind = plain(kind)
    return (size_of(kind) or 8, not re.search(r"\bu|^size", kind)) if _INTEGER.fullmatch(kind) else None


class Expressions(ABC):
    def __init__(self, frame: Frame, limit: int) -> None:
        self.frame, self._limit = frame, limit
        self.values: Values = {}
        self.touched = 0
        self.constants: dict[str, int] = {}  # what the result rests on, as the kernel's scope spells it

    @abstractmethod
    def call(self, node: Node) -> Value: ...

    def touch(self, at: Pointer, size: int | None) -> None:
        if size is None or at.offset.high + size > self._limit:
            raise UnboundedError
        self.touched = max(self.touched, int(max(at.offset.high, 0)) + size)

    def value(self, node: Node) -> Value:
        kind, children = node.type, node.named_children
        if kind == "pointer_expression" and node.children[0].type == "&":
            return self._address(self.place(children[0]))
        if kind in _PLACES or _is_reference_cast(node):
            return self.read(self.place(node))
        match kind:
            case "number_literal":
                number = integer_value(text := text_of(node).replace(" ", ""))
                return None if number is None else exactly(number, "u" not in text.lower())
            case "true" | "false":
                return exactly(kind == "true")
            case "qualified_identifier" | "template_function":
                return self._outer(node)
            case "binary_expression" | "unary_expression" if _symbol(node) in ("&&", "||", "!", *NEGATED):
                when_true, when_false = self.test(node)
                self.values = joined(when_true, when_false) or {}
                return _TRUTH if when_true is not None and when_false is not None else exactly(when_false is None)
            case "binary_expression":
                return self._operate(_symbol(node), self.value(children[0]), self.value(children[1]))
            case "unary_expression":
                zero = exactly(-1 if _symbol(node) == "~" else 0)
                return self._operate(_symbol(node).replace("~", "-"), zero, self.value(children[0]))
            case "assignment_expression" | "update_expression":
                return self._assignment(node)
            case "conditional_expression" if len(children) == 3:
                return self._choice(*children)
            case "comma_expression":
                return [self.value(child) for child in children][-1]
            case "cast_expression":
                return self.cast(self.value(children[1]), text_of(children[0]))
            case "sizeof_expression":
                size = self.size(text_of(children[0]).strip("( )"))
                return exactly(size, False) if size else None
            case "call_expression":
                return self.call(node)
            case "lambda_expression":
                return self._closure(node)
            case "initializer_list" | "compound_literal_expression":
                self.hand_over(*map(self.place, (node if kind == "initializer_list" else children[-1]).named_children))
                return None
        if kind not in _INERT:
            raise UnboundedError
        return None

    def place(self, node: Node) -> Place:
        """Of any expression, as one that is no lvalue may still be bound to a reference."""
        kind, children = node.type, node.named_children
        if kind == "parenthesized_expression":
            return self.place(children[0])
        if kind == "identifier" and (name := text_of(node)) in self.frame.names:
            return self.frame.names[name]
        if kind == "identifier":
            return Temporary(self._outer(node))
        if kind == "subscript_expression":
            return self._element(self.place(children[0]), self.value(children[1].named_children[-1]))
        if kind == "pointer_expression" and node.children[0].type == "*":
            return self._element(self.place(children[0]), exactly(0))
        if kind == "field_expression":
            return self._member(node)
        if _is_reference_cast(node):
            kind, operand = cast_parts(node)
            target = self.cast(self._address(self.place(operand)), kind.replace("&", "*"))
            return Shared(target) if isinstance(target, Pointer) else None
        return Temporary(self.value(node), kind in _MAY_BE_PLACES)

    def read(self, place: Place) -> Value:
        if isinstance(place, Shared):
            if len(place.at.steps) > 1:
                return place.at._replace(steps=place.at.steps[1:])
            self.touch(place.at, place.at.steps[0] or place.at.widest)
            return None
        if not isinstance(place, Element):
            return place.value if place else None
        if place.subscripts < place.variable.rank:  # an array decays to a pointer
            self.escape(place)
            return None
        return self.values.get(place.variable)

    def write(self, place: Place, value: Value) -> None:
        if isinstance(place, Element):
            variable = place.variable
            value = stored(variable, value)
            is_one_of_many = variable.rank and variable in self.values
            self.values[variable] = either(self.values[variable], value) if is_one_of_many else value
        elif is_followed(value) or (isinstance(place, Temporary) and place.may_be_place and place is not MEMBER):
            raise UnboundedError
        else:
            self.read(place)

    def escape(self, place: Place) -> None:
        if isinstance(place, Temporary) and (place.may_be_place or is_followed(place.value)):
            raise UnboundedError
        if isinstance(place, Element):
            if is_followed(self.values.get(place.variable)):
                raise UnboundedError
            if not place.variable.is_constant:
                place.variable.has_escaped, self.values[place.variable] = True, None

    def hand_over(self, *places: Place) -> None:
        """To code that is not walked, which may take them by reference."""
        for place in places:
            if isinstance(place, Shared):
                raise UnboundedError
            self.escape(place)

    def cast(self, value: Value, kind: str) -> Value:
        kind = plain(kind)
        is_misread = kind in self.frame.names and kind not in self.frame.sizes  # as `(a) + b` may be
        if is_misread or isinstance(value, Closure):
            raise UnboundedError
        if kind == "bool":
            return value if isinstance(value, Range) and 0 <= value.low <= value.high <= 1 else _TRUTH
        integer = integer_type(kind)
        if not isinstance(value, Pointer):
            return converted(value, *integer) if integer else None
        if integer and integer[0] >= 4:
            return Pointer(value.offset, (1,))
        if not re.fullmatch(r"[\w ]+ \*", kind):
            raise UnboundedError
        element = kind[:-2]
        if not (size := self.size(element)) and self._is_in_kernels_scope(element):
            self.constants[f"sizeof({element}) <= {_WIDEST}"] = 1
            return Pointer(value.offset, (None,), _WIDEST)
        return Pointer(value.offset, (size,))

    def size(self, kind: str) -> int | None:
        kind = plain(kind)
        if kind in self.frame.sizes or kind in self.frame.names:
            return self.frame.sizes.get(kind)
        if kind.isidentifier() and not size_of(kind) and self._is_in_kernels_scope(kind):
            sizes = {size_of(" ".join(target)) for target in self.frame.model.visible.aliased(kind)}
            if len(sizes) == 1 and (size := sizes.pop()):
                return self.constants.setdefault(f"sizeof({kind})", size)
        return size_of(kind) if re.fullmatch(r"[\w ]+", kind) else None

    def test(self, node: Node) -> tuple[Values | None, Values | None]:
        """The values where it is true, and where it is false."""
        children = node.named_children
        if node.type in ("parenthesized_expression", "condition_clause") and len(children) == 1:
            return self.test(children[0])
        symbol = _symbol(node) if node.type in ("binary_expression", "unary_expression") else ""
        if symbol == "!":
            return self.test(children[0])[::-1]
        if symbol in ("&&", "||"):
            order = 1 if symbol == "&&" else -1
            going_on, decided = self.test(children[0])[::order]
            if going_on is not None:
                self.values = going_on
                going_on, also_decided = self.test(children[1])[::order]
                decided = joined(decided, also_decided)
            return (going_on, decided) if symbol == "&&" else (decided, going_on)
        is_comparison = symbol in NEGATED
        left = self._side(children[0] if is_comparison else node)
        right = self._side(children[1]) if is_comparison else (None, exactly(0))
        symbol = symbol if is_comparison else "!="
        return self._where(left, symbol, right), self._where(left, NEGATED[symbol], right)

    def _side(self, node: Node) -> tuple[Variable | None, Value]:
        place = self.place(node) if node.type in ("identifier", "field_expression") else Temporary(self.value(node))
        # A reference may name one element of an array, and a test of that says nothing of the others.
        return place.variable if isinstance(place, Element) and not place.variable.rank else None, self.read(place)

    def _where(
        self, left: tuple[Variable | None, Value], symbol: str, right: tuple[Variable | None, Value]
    ) -> Values | None:
        values = dict(self.values)
        for (variable, value), relation, (_, other) in ((left, symbol, right), (right, MIRRORED[symbol], left)):
            if isinstance(value, Range) and isinstance(other, Range):
                if (narrow := narrowed(value, relation, other)) is None:
                    return None
                if variable and values.get(variable) is value:
                    values[variable] = narrow
        return values

    def _choice(self, condition: Node, *arms: Node) -> Value:
        results, after = list[Value](), None
        for values, arm in zip(self.test(condition), arms, strict=True):
            if values is not None:
                self.values = values
                results.append(self.value(arm))
                after = joined(after, self.values)
        self.values = after or {}
        result = either(results[0], results[-1]) if results else None
        # The arm that is not taken still has a say in the type.
        return result._replace(is_signed=False) if isinstance(result, Range) and len(results) < 2 else result

    def _operate(self, symbol: str, left: Value, right: Value) -> Value:
        if isinstance(left, Pointer) and isinstance(right, Range | None) and symbol in ("+", "-"):
            return left.moved(right, 1 if symbol == "+" else -1)
        if isinstance(right, Pointer) and isinstance(left, Range | None) and symbol == "+":
            return right.moved(left)
        if isinstance(left, Pointer | Closure) or isinstance(right, Pointer | Closure):
            raise UnboundedError
        if symbol in ("%", "&") and right and not left:  # so it is an integer, of some type
            return operate(symbol, Range(-inf, inf), right)._replace(is_signed=False)
        return operate(symbol, left, right) if left and right else None

    def _assignment(self, node: Node) -> Value:
        symbol, children = _symbol(node)[:-1], node.named_children
        value = self.value(children[1]) if node.type == "assignment_expression" else exactly(1)
        place = self.place(children[0])
        before = self.read(place) if symbol else None
        self.write(place, self._operate(symbol, before, value) if symbol else value)
        return before if node.type == "update_expression" and node.children[0] == children[0] else self.read(place)

    def _address(self, place: Place) -> Value:
        self.escape(place)
        return place.at if isinstance(place, Shared) else None

    def _element(self, whole: Place, index: Value) -> Place:
        if isinstance(index, Pointer | Closure):
            raise UnboundedError
        if isinstance(whole, Element) and whole.subscripts < whole.variable.rank:
            return Element(whole.variable, whole.subscripts + 1)
        if isinstance(whole, Shared) and len(whole.at.steps) == 1:  # a class, or a pointer that is kept there
            raise UnboundedError
        return Shared(start.moved(index)) if isinstance(start := self.read(whole), Pointer) else None

    def _member(self, node: Node) -> Place:
        if (name := text_of(node)) in self.frame.names:  # as `threadIdx . x` is
            return self.frame.names[name]
        whole = self.place(node.named_children[0])
        whole = self._element(whole, exactly(0)) if _symbol(node) == "->" else whole
        if isinstance(whole, Shared) and (text_of(node.named_children[1]) not in "xyzw" or not whole.at.steps[0]):
            raise UnboundedError
        if is_followed(self.read(whole)):
            raise UnboundedError
        return MEMBER if isinstance(whole, Shared) else None

    def _outer(self, node: Node) -> Value:
        """A constant from outside the function."""
        model, name = self.frame.model, text_of(node).replace(" ", "")
        if name in model.index.macros:  # one that is in doubt, and may hide anything
            raise UnboundedError
        if name == "warpSize":
            return exactly(32)
        words = text_of(node).split()
        is_own = any(word in self.frame.sizes or word in self.frame.names for word in words)
        if name not in self.constants and self.frame.is_kernel and not is_own:
            token = self.frame.body.origin(node.named_children[-1] if node.named_children else node)
            is_written = token.text == words[-1]
            number = model.constant([token]) if is_written else model.constant_at(model.place(token, words[-1]))
            if isinstance(number, int) and abs(number) < 2**31:
                self.constants[name] = number
        is_known = name in self.constants and self.frame.is_kernel and not is_own
        return exactly(self.constants[name], is_signed=False) if is_known else None

    def _is_in_kernels_scope(self, kind: str) -> bool:
        is_outer = kind.isidentifier() and kind not in self.frame.sizes
        return self.frame.is_kernel and is_outer and self.frame.model.visible.names_type(kind)

    def _closure(self, node: Node) -> Closure:
        captures, frame = text_of(part(node, "captures")), self.frame
        if captures not in ("[ ]", "[ & ]", "[ = ]") or "mutable" in text_of(part(node, "declarator")):
            raise UnboundedError
        seen = ((name, place.variable) for name, place in frame.names.items() if isinstance(place, Element))
        copies = {name: (each, self.values.get(each)) for name, each in seen} if captures == "[ = ]" else {}
        return Closure(node, frame._replace(names=frame.names.new_child(dict(frame.names))), copies)


def _symbol(node: Node) -> str:
    return text_of(part(node, "operator"))


def cast_parts(node: Node) -> tuple[str, Node]:
    first, last = node.named_children[0], node.named_children[-1]
    if node.type == "cast_expression":
        return text_of(first), last
    return text_of(first).partition("<")[2][:-1].strip(), last.named_children[0]


def _is_reference_cast(node: Node) -> bool:
    is_named = node.type == "call_expression" and text_of(node.children[0]).startswith(CASTS)
    return (is_named or node.type == "cast_expression") and cast_parts(node)[0].endswith("&")
