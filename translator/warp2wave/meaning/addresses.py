"""Whether a value holds the address of a function's own variable."""

import re
from collections.abc import Iterator
from enum import IntEnum

from warp2wave.meaning.intervals import Number, Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.written_types import result_type, written_before
from warp2wave.syntax.brackets import arguments, closing, enclosing
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.operands import UNARY, Construct, Expression
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.variables import is_declared

# What libraries call the things that refer to memory which they do not own.
_VIEW = re.compile(
    r"(?i)make_(?:\w*ptr|tensor|pair|tuple)|recast(?:_ptr)?|(?:\w*(?:span|view|iterator)|c?ref|\w*tensorref)"
)
_OWNS_ELEMENTS = ("array", "Array", "AlignedArray")
_DEEPEST_CALL, _DEEPEST = 4, 60


class Holds(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Addresses:
    """Given a parameter, it follows what that refers to in place of the function's variables."""

    def __init__(self, model: Model, function: Function, parameter: Token | None = None, depth: int = 0) -> None:
        self._model, self._function, self._parameter, self._depth = model, function, parameter, depth
        self._ranges = ranges(model)
        self._parser, self._types = self._ranges.parser, self._ranges.types
        self._variables: dict[Token, Holds] = {}
        self._nesting, self._scope = 0, NO_TOKEN  # the lambda whose own variables are meant
        self._met, self._only = set[Token](), NO_TOKEN

    def returns(self) -> Iterator[tuple[Token, Holds]]:
        written = result_type(self._function)
        is_reference = words(written[-1:]) in (["&"], ["&&"])
        can_hold = is_reference or self._can_hold(self._types.spelled(words(written)))
        for keyword in self._model.file.between("return", self._function.body, self._function.last):
            scope = lambda_around(keyword, self._function)
            is_followed = not self._parameter if scope else can_hold
            if is_followed and not (scope or self._parameter) and self._captures_own(keyword.next):
                yield keyword, Holds.YES
            if not is_followed or not (value := self._parser.at(keyword.next)):
                continue
            if scope is not self._scope and not self._parameter:
                self._scope, self._variables = scope, {}
            if scope:
                yield keyword, self._of(value) if scope.previous.text in (")", "]", "*") else Holds.NO
            else:
                yield keyword, self._is_own(value) if is_reference else self._given_to(written, value)

    def returned(self) -> list[Token]:
        """The declarators of the variables that `returns` has found to get away."""

        def gets_away(declarator: Token) -> bool:
            alone = Addresses(self._model, self._function)
            alone._only = declarator
            return any(holds for _, holds in alone.returns())

        return sorted(filter(gets_away, self._met), key=lambda declarator: declarator.start)

    def _captures_own(self, bracket: Token) -> bool:
        """Whether a lambda starts there that refers to a variable of the function's."""
        body = lambda_body(bracket) if bracket.text == "[" else NO_TOKEN
        if not body or bracket.next.text != "&":
            return False
        used = bracket.until(closing(body if bracket.next.next.text in ",]" else bracket))
        outer = (each for each in map(self._model.variables.declarator, used) if each and each.index < bracket.index)
        return Holds.YES in {self._is_automatic(each) for each in outer if each.previous.text not in ("&", "&&")}

    def _can_hold(self, held: Number) -> bool:
        if held.sort is Sort.OTHER and held.type_name:
            return not held.element and self._types.may_refer(held.type_name)
        return held.sort not in (Sort.INTEGER, Sort.FLOATING)

    def _given_to(self, written: list[Token], value: Expression) -> Holds:
        """What an object of that type holds, once it is made from the value."""
        if value.form is Construct.BRACES:
            return self._constructed(written, value.mark)
        holds, target = self._of(value), self._types.spelled(words(written))
        is_pointer = self._ranges.type_of(value).element and not self._ranges.type_of(value).type_name
        if holds and is_pointer and target.sort is Sort.OTHER and target.type_name:
            return min(holds, self._keeps(target.type_name, 0, 1))
        return holds if self._can_hold(target) else Holds.NO

    def _of(self, operand: Expression) -> Holds:
        if self._nesting > _DEEPEST:
            return Holds.MAYBE
        self._nesting += 1
        holds = self._of_plain(self._parser.unbracketed(operand))
        self._nesting -= 1
        return holds

    def _of_plain(self, operand: Expression) -> Holds:
        form, _, _, mark, parts = operand
        match form:
            case Construct.PREFIX if mark.text == "&":
                return self._is_own(parts[0])
            case Construct.CAST if words(operand.cast_type[-1:]) == ["&"] and self._is_array(parts[0]):
                return Holds.NO  # it reads the array as something else
            case Construct.CAST:
                return self._of(parts[0]) if self._can_hold(self._types.spelled(words(operand.cast_type))) else Holds.NO
            case Construct.CHOICE:
                return max(map(self._of, parts[1:]))
            case Construct.BINARY if mark.text in ("+", "-") and self._ranges.type_of(operand).element:
                return max(map(self._of, parts))
            case Construct.BRACES:
                return max(map(self._of, self._parser.listed(mark) or ()), default=Holds.NO)
            case Construct.CALL:
                return self._of_call(parts[0], mark)
            case Construct.NAME:
                return self._of_variable(mark)
            case Construct.MEMBER if {use.next.text for use in self._types.declarators(mark.text)} == {"["}:
                return self._is_own(operand)
            case Construct.MEMBER if mark.previous.text == "." and self._ranges.type_of(operand).element:
                return self._of(parts[0])
        return Holds.NO

    def _of_variable(self, name: Token) -> Holds:
        declarator = self._model.variables.declarator(name)
        if not declarator:
            return Holds.NO
        if declarator is self._parameter:
            return self._variables.get(declarator, Holds.YES)
        if declarator.next.text == "[" and declarator.index > self._function.body.index:
            return self._is_automatic(declarator)
        if declarator not in self._variables:
            self._variables[declarator] = Holds.NO
            self._variables[declarator] = self._assigned(declarator)
        return self._variables[declarator]

    def _assigned(self, declarator: Token) -> Holds:
        """A pointer that is given several values may have lost the address again."""
        written, whole, members = written_before(declarator), [], []
        if not self._can_hold(self._types.of_declarator(declarator)):
            return Holds.NO
        for use in self._model.file.between(declarator.text, declarator, self._function.last):
            if self._model.variables.declarator(use) is not declarator:
                continue
            changed = self._parser.at(use, UNARY)
            if use is declarator and use.next.text in ("(", "{"):
                whole.append(self._constructed(written, use.next))
            elif changed and changed.last.next.text == "=" and (value := self._parser.at(changed.last.next.next)):
                if changed.form is Construct.NAME and (use is declarator or use.previous.text != "*"):
                    whole.append(self._given_to(written, value))
                elif use.next.text == "." and self._can_hold(self._ranges.type_of(changed)):
                    members.append(self._of(value))
        last = whole[-1] if whole else Holds.NO
        return max(last, min(max(whole, default=Holds.NO), Holds.MAYBE), *members, Holds.NO)

    def _is_own(self, operand: Expression) -> Holds:
        """Whether it names one of the function's variables, or a part of one."""
        for _ in range(_DEEPEST):
            operand = self._parser.unbracketed(operand)
            form, _, _, mark, parts = operand
            if form is Construct.ELEMENT and self._owns_elements(parts[0]):
                operand = parts[0]
            elif (
                form is Construct.ELEMENT
                or (form is Construct.PREFIX and mark.text == "*")
                or mark.previous.text == "->"
            ):
                return self._of(parts[0]) if parts else Holds.NO
            elif form is Construct.MEMBER or (form is Construct.CAST and operand.mark.previous.text in ("&", "&&")):
                operand = parts[0]
            elif form is Construct.NAME and (declarator := self._model.variables.declarator(mark)):
                if declarator.previous.text not in ("&", "&&") or declarator is self._parameter:
                    is_referred = declarator is self._parameter and declarator.previous.text in ("&", "&&")
                    return Holds.YES if is_referred else self._is_automatic(declarator)
                is_bound = declarator.next.text == "=" and declarator.index > self._function.body.index
                if not is_bound or not (bound := self._parser.at(declarator.next.next)):
                    break
                operand = bound
            else:
                break
        return Holds.NO

    def _is_automatic(self, declarator: Token) -> Holds:
        lasts = is_declared(
            declarator, "static", "extern", *self._model.project.standing_for(frozenset({"__shared__"}))
        )
        if lasts or self._parameter or declarator.index < self._scope.index:
            return Holds.NO
        self._met.add(declarator)
        return Holds.YES if self._only in (NO_TOKEN, declarator) else Holds.NO

    def _is_array(self, operand: Expression) -> bool:
        operand = self._parser.unbracketed(operand)
        return operand.form is Construct.NAME and self._model.variables.declarator(operand.mark).next.text == "["

    def _owns_elements(self, operand: Expression) -> bool:
        if operand.form is Construct.ELEMENT:
            return self._owns_elements(operand.parts[0]) and bool(
                (self._ranges.type_of(operand.parts[0]).element or Number()).element
            )
        declarator = self._model.variables.declarator(operand.mark)
        return bool(declarator) and self._is_array_class(words(written_before(declarator)))

    def _is_array_class(self, written: list[str]) -> bool:
        name = written[: written.index("<")][-1:] if "<" in written else written[-1:]
        return "*" not in written and any(each in _OWNS_ELEMENTS or self._types.is_array_class(each) for each in name)

    def _of_call(self, callee: Expression, opener: Token) -> Holds:
        name = callee.mark.text
        if callee.form is Construct.MEMBER:
            owner = callee.parts[0]
            if name in ("data", "begin") and self._owns_elements(owner):
                return self._is_own(owner)
            return self._of(owner) if name in ("data", "begin", "get") else Holds.NO
        if name == "addressof":
            return max(map(self._is_own, self._parser.listed(opener) or ()), default=Holds.NO)
        return self._constructed(callee.tokens, opener)

    def _constructed(self, written: list[Token], opener: Token) -> Holds:
        """By a constructor, an aggregate's braces or a function."""
        listed = self._parser.listed(opener) or []
        name = next((token.text for token in written if token.is_name and token.next.text != "::"), "")
        found = Holds.NO
        for at, argument in enumerate(listed):
            if holds := self._of(argument):
                found = max(found, min(holds, self._keeps(name, at, len(listed))))
            elif (is_own := self._is_own(argument)) and not self._model.visible.is_common(name):
                found = max(found, min(is_own, self._keeps(name, at, len(listed), by_reference=True)))
        return found

    def _keeps(self, name: str, at: int, count: int, by_reference: bool = False) -> Holds:
        """Whether what a call gives holds the address in that argument."""
        key = Addresses, name, at, count, by_reference, self._depth
        return self._model.remember(key, lambda: self._find_keeps(name, at, count, by_reference))

    def _find_keeps(self, name: str, at: int, count: int, by_reference: bool) -> Holds:
        visible = self._model.visible
        if not self._can_hold(made := self._types.named(name, 0)) or not self._can_hold(self._types.outer(name, True)):
            return Holds.NO
        is_view = not by_reference and _VIEW.fullmatch(name)
        definitions = [] if visible.is_common(name) or self._depth > _DEEPEST_CALL else visible.definitions(name)
        found = set()
        for path, function in (each for each in definitions if each.function.takes(count)):
            declared = (arguments(function.parameters) or [])[at : at + 1]
            names = (t for tokens in declared for t in reversed(tokens) if t.is_name and t.next.text in "=,)[")
            parameter = next(names, None)
            if parameter and (not by_reference or parameter.previous.text in ("&", "&&")):
                callee = Addresses(self._model.of_file(path), function, parameter, self._depth + 1)
                found.add(callee._kept(by_reference))
        # A function that says it makes a view is believed, as a library's may be too deep to follow.
        if is_view and (name.startswith("make_") or found != {Holds.NO}):
            return Holds.YES
        if found or by_reference:
            return found.pop() if len(found) == 1 else min(max(found, default=Holds.NO), Holds.MAYBE)
        is_aggregate = made.sort is Sort.OTHER and not visible.is_common(name)
        return Holds.YES if is_aggregate else Holds.MAYBE

    def _kept(self, by_reference: bool) -> Holds:
        """Whether the function returns its parameter's address, or a constructor stores it."""
        function, parameter = self._function, self._parameter
        if by_reference and parameter:
            self._variables[parameter] = Holds.NO
        if function.name.text != function.owner:
            return max((holds for _, holds in self.returns()), default=Holds.NO)
        found = Holds.NO
        for word in ("(", "{", "="):
            for mark in self._model.file.between(word, closing(function.parameters), function.last):
                member = mark.previous
                is_set = (word == "=") == (enclosing(mark) is function.body) and not self._model.variables.declarator(
                    member
                )
                if (
                    is_set
                    and member.is_name
                    and (word == "=" or mark.index < function.body.index)
                    and (value := self._parser.at(mark.next))
                ):
                    is_bound = any(use.previous.text == "&" for use in self._types.declarators(member.text))
                    if is_bound or self._can_hold(self._types.outer(member.text, False)):
                        found = max(found, self._is_own(value) if is_bound else self._of(value))
        return found
