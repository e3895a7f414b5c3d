"""The type of an arithmetic expression, and the values that it can have. It errs only towards knowing less."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from itertools import islice

from warp2wave.meaning import intervals
from warp2wave.meaning.changes import Changes
from warp2wave.meaning.constants import LIMITS
from warp2wave.meaning.intervals import BOOL, FLOATING, INT, OTHER, UNKNOWN, UNSIGNED, Number, Sort, constant, integer
from warp2wave.meaning.locals import Locals
from warp2wave.meaning.model import Model
from warp2wave.meaning.written_types import WrittenTypes
from warp2wave.syntax.brackets import arguments
from warp2wave.syntax.c_types import FLOATING_FUNCTION, size_of
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import ASSIGNMENTS, CHANGING, words
from warp2wave.syntax.operands import Construct, Expression, Parser
from warp2wave.syntax.tokens import Kind, Token, integer_value

_DEEPEST, _MOST_USES = 40, 100
_INDICES = {"threadIdx": (0, 1023), "blockDim": (1, 1024), "blockIdx": (0, 2**31 - 2), "gridDim": (1, 2**31 - 1)}
_WARP_SIZES = ("warpSize", "warp_size", "w2wWarpSize", "W2W_WARP_SIZE")
_WRAPPERS = re.compile(r"clamp(?:ed|ing)|rotating|saturating|W2W_(?:CLAMPED|CLAMPING|ROTATING|SATURATING|PICK)")
_EXTREME = re.compile(r"(?:u?(?:ll)?|f)(min|max)f?")
_WHOLE = re.compile(r"(?:floor|ceil|trunc|round|rint|nearbyint)f?")
_RESULTS = {"saturatef": FLOATING.between(0, 1), "curand_uniform": FLOATING.between(0, 1)}
_RESULTS |= {"hiprand_uniform": FLOATING.between(0, 1), "ballot_sync": UNSIGNED, "activemask": UNSIGNED}
_RESULTS |= {name: INT.between(0, 32) for name in ("popc", "clz", "ffs")}
_RESULTS |= {f"{name}ll": INT.between(0, 64) for name in ("popc", "clz", "ffs")}
_RESULTS |= dict.fromkeys(("clock", "clock64"), integer(64))
_COUNTING_MEMBERS = ("size", "thread_rank", "num_threads", "meta_group_rank", "meta_group_size")
_FLOATING_CONSTANT = re.compile(r"INFINITY|NAN|HUGE_VALF?|(?:FLT|DBL)_(?:MAX|MIN|EPSILON)|M_PI|(?:CUDART|HIP)_\w+_F")
Bound = Mapping[str, Number]  # the arguments of the macro whose body is being read


def ranges(model: Model) -> "Ranges":
    return model.remember(Ranges, lambda: Ranges(model))


class Ranges:
    def __init__(self, model: Model) -> None:
        self._model, self.types = model, WrittenTypes(model)
        self.parser = Parser(self._is_variable, self.types.is_type)
        self.changes = Changes(model, self.parser, self.types)
        self.locals = Locals(model, self.parser, self.types, self.changes, self.of)
        self._of_parameter = cache(self._find_parameter)
        self._known: dict[tuple[Token, Token], Number] = {}
        self._depth = model.project.remember(Ranges, lambda: [0])  # macros lead from file to file
        model.project.short_lived += [self, self.types, self.locals, self.changes, self.parser]

    def of(self, operand: Expression | None, bound: Bound | None = None) -> Number:
        if not operand or self._depth[0] > _DEEPEST:
            return UNKNOWN
        key = operand.first, operand.last
        if bound is None and key in self._known:
            return self._known[key]
        if bound is None:
            self._known[key] = UNKNOWN  # for a value that rests on itself
        self._depth[0] += 1
        try:
            found = self._evaluated(operand, bound)
        finally:
            self._depth[0] -= 1
        if bound is None:
            self._known[key] = found
        return found

    def type_of(self, operand: Expression | None) -> Number:
        """Spares the search for a local's values."""
        is_name = operand and operand.form is Construct.NAME and operand.first.run is self._model.file.code
        declarator = operand and is_name and self._model.variables.declarator(operand.mark)
        return self.locals.declared(declarator) if declarator else self.of(operand).of_any_value

    def is_bit_field(self, operand: Expression | None, depth: int = 0) -> bool:
        """Or may be one, in some use of a macro."""
        if not operand or depth > _DEEPEST:
            return False
        form, _, _, name, parts = operand
        if form is Construct.GROUP:
            return any(self.is_bit_field(each, depth + 1) for each in (self.parser.listed(name) or [])[-1:])
        if form is Construct.CHOICE:
            return any(self.is_bit_field(each, depth + 1) for each in parts[1:])
        if name.text in CHANGING:
            return self.is_bit_field(parts[0], depth + 1)
        if form is Construct.NAME and (given := self.arguments_for(name)) is not None:
            return any(ranges(u).is_bit_field(ranges(u)._whole(tokens, True), depth + 10) for u, tokens in given)
        if macros := self._model.visible.macros(parts[0].mark.text if form is Construct.CALL else name.text):
            listed = self.parser.listed(name) or [] if form is Construct.CALL else []
            ends = (next((word for word in reversed(macro.body) if word != ")"), "") for macro in macros)
            return any(map(self.types.is_bit_field, ends)) or any(self.is_bit_field(e, depth + 1) for e in listed)
        return name.is_name and not self._model.variables.declarator(name) and self.types.is_bit_field(name.text)

    def arguments_for(self, name: Token) -> list[tuple[Model, list[Token]]] | None:
        """What device code passes for a macro's parameter. None for another name."""
        macro = self._model.file.macro_of(name)
        if not macro or name.text not in (macro.parameters or ()):
            return None
        at = (macro.parameters or ()).index(name.text)
        uses = ((user, use) for user, use in self._model.uses_in_view(macro.name) if use.start != _named(user, use))
        lists = (
            (user, use.next.text == "(" and arguments(use.next)) for user, use in uses if user.device_code.holds(use)
        )
        return [(user, given[at] if given and at < len(given) else []) for user, given in islice(lists, _MOST_USES + 1)]

    def _is_variable(self, name: Token) -> bool:
        if name.previous.text in (".", "->"):
            return name.text in ("x", "y", "z", "w")
        return bool(self._model.variables.declarator(name))

    def _evaluated(self, operand: Expression, bound: Bound | None) -> Number:
        form, _, _, mark, parts = operand
        of = partial(self.of, bound=bound)
        match form:
            case Construct.LITERAL:
                return _literal(mark)
            case Construct.NAME:
                return bound[mark.text] if bound and mark.text in bound else self._name(operand)
            case Construct.GROUP:
                return of(listed[-1]) if (listed := self.parser.listed(mark)) else UNKNOWN
            case Construct.CAST:
                return intervals.converted(of(parts[0]), self.types.spelled(words(operand.cast_type)))
            case Construct.CALL:
                return self._call(parts[0], mark, bound)
            case Construct.ELEMENT:
                return _element(of(parts[0]))
            case Construct.MEMBER:
                return self._member(parts[0], mark, bound)
            case Construct.PREFIX | Construct.POSTFIX:
                return _prefixed(mark.text, of(parts[0]))
            case Construct.CHOICE:
                return intervals.either(map(of, parts[1:]))
            case Construct.BINARY if mark.text in ASSIGNMENTS:
                return of(parts[0]).of_any_value
            case Construct.BINARY:
                return intervals.operated(mark.text, *map(of, parts))
        return UNKNOWN

    def _name(self, operand: Expression) -> Number:
        model, name = self._model, operand.mark
        text = name.text
        if name.run is model.file.code and (declarator := model.variables.declarator(name)):
            return self.locals.at(name, declarator)
        if (macro := model.file.macro_of(name)) and text in (macro.parameters or ()):
            return self._of_parameter(next(token for token in name.run if token.text == text))
        if text in _WARP_SIZES and (text != "warp_size" or operand.first.text == "w2w"):
            return INT.between(32, 32 if model.has_logical_warps else 64)
        if model.visible.macros(text):
            return self._expanded(text, None)
        if text in ("true", "false"):
            return BOOL
        if text in LIMITS or text == "CHAR_BIT":
            return constant(LIMITS.get(text, 8))
        if _FLOATING_CONSTANT.fullmatch(text):
            return FLOATING
        declared = self.types.outer(text, False)
        # A macro's body may mean a local of its user's, and a template's constant differs by instance.
        is_plain = name.run is model.file.code or model.visible.variable(text)
        if declared.sort in (Sort.INTEGER, Sort.UNKNOWN) and is_plain and text in model.visible.compile_time_names:
            value = model.constant([name])
            if isinstance(value, int):
                return declared.between(value, value) if declared.bits else constant(value)
        return declared if is_plain else UNKNOWN

    def _find_parameter(self, name: Token) -> Number:
        given = self.arguments_for(name) or []
        if not 0 < len(given) <= _MOST_USES or not all(tokens for _, tokens in given):
            return UNKNOWN
        readers = ((ranges(user), tokens) for user, tokens in given)
        # Without brackets of its own, the parameter would not take in all of a longer argument.
        uses = [token for token in name.run if token.text == name.text][1:]
        is_bracketed = all(use.previous.text in "(,[=" and use.next.text in "),];" for use in uses)
        return intervals.either(reader.of(reader._whole(tokens, is_bracketed)) for reader, tokens in readers)

    def _whole(self, tokens: list[Token], may_have_operators: bool) -> Expression | None:
        operand = self.parser.at(tokens[0]) if tokens else None
        is_whole = operand and operand.last is tokens[-1]
        return operand if operand and is_whole and (may_have_operators or not _has_operator(operand)) else None

    def _expanded(self, name: str, given: list[Number] | None) -> Number:
        """What each definition that can be in force gives."""
        model, found = self._model, []
        for placed in model.index.macros[name]:
            if placed.path in model.visible.paths and not placed.is_dead:
                macro, home = placed.item, model.of_file(placed.path)
                if (macro.parameters is None) != (given is None) or name in model.visible.given_macros:
                    return UNKNOWN
                reader, body = ranges(home), macro_body(home.file.directive_at(macro.start))
                bound = None if given is None else dict(zip(macro.parameters or (), given, strict=False))
                operand = reader._whole(body, True)
                number = reader.of(operand, bound)
                found.append(number.of_any_value if operand and _has_operator(operand) else number)
        return intervals.either(found)

    def _member(self, owner: Expression, name: Token, bound: Bound | None) -> Number:
        if owner.form is Construct.NAME and (limits := _INDICES.get(owner.mark.text)):
            return UNSIGNED.between(*limits)
        whole = self.of(owner, bound)
        whole = _element(whole) if name.previous.text == "->" else whole
        if whole.type_name and whole.element:
            return whole.element
        return self.types.outer(name.text, False) if whole.sort is Sort.OTHER or len(name.text) > 1 else UNKNOWN

    def _call(self, callee: Expression, opener: Token, bound: Bound | None) -> Number:
        name = callee.mark.text
        if callee.form is not Construct.NAME:
            is_wrapper = callee.first.text == "W2W_SATURATING_TO"
            if is_wrapper:
                return self.of(self.parser.at(opener.next), bound)
            return Number(Sort.INTEGER) if name in _COUNTING_MEMBERS else self.types.outer(name, True)
        if name == "sizeof":
            size = size_of(" ".join(words(opener.until(opener.next.next)))) if opener.next.next.text == ")" else None
            return integer(64, True).between(size or 1, size or 2**31)
        listed = self.parser.listed(opener) or []
        given = (self.of(each, bound) for each in listed)
        target = self.types.spelled(words(callee.tokens)) if callee.last is callee.mark else UNKNOWN
        if target.sort in (Sort.INTEGER, Sort.FLOATING, Sort.DEPENDENT) and not self._is_variable(callee.mark):
            return intervals.converted(next(given, UNKNOWN), target)
        if self._model.visible.macros(name):
            is_plain = not any(map(_has_operator, listed)) or self._brackets_its_parameters(name)
            return self._expanded(name, [each if is_plain else each.of_any_value for each in given])
        # The toolkit's `__popc` is `w2w::popc` in a port, and both must mean the same.
        plain = name.removeprefix("__")
        if _WRAPPERS.fullmatch(name):
            return next(given, UNKNOWN)
        if (extreme := _EXTREME.fullmatch(plain)) and len(listed) == 2:
            first, second = map(partial(intervals.converted, target=FLOATING), given) if name[0] == "f" else given
            return intervals.extreme(extreme[1] == "min", first, second)
        if _WHOLE.fullmatch(plain) and (inner := next(given, UNKNOWN)).is_within(-1e38, 1e38):
            return FLOATING.between(math.floor(inner.low), math.ceil(inner.high))
        if plain.startswith(("shfl", "ldg")):
            number = next(islice(given, plain.endswith("_sync"), None), UNKNOWN)
            return _element(number) if plain == "ldg" else number.of_any_value
        if name.startswith("tex") and callee.last is not callee.mark:
            return self.types.spelled(words(callee.mark.next.until(callee.last)))
        if (declared := self.types.outer(name, True)) != UNKNOWN or self._is_variable(callee.mark):
            return declared
        return _RESULTS.get(plain, FLOATING if FLOATING_FUNCTION.fullmatch(plain) else UNKNOWN)

    def _brackets_its_parameters(self, name: str) -> bool:
        def neighbours() -> Iterator[bool]:
            for macro in self._model.visible.macros(name):
                for before, word, after in zip(("", *macro.body), macro.body, (*macro.body[1:], ""), strict=False):
                    yield word not in (macro.parameters or ()) or (before in "(,[" and after in "),]")

        return all(neighbours())


def _named(model: Model, use: Token) -> int:
    """Where the directive that holds the token names its subject."""
    directive = model.file.directive_of(use)
    return directive.subject.start if directive else -1


def _has_operator(operand: Expression) -> bool:
    return operand.form in (Construct.BINARY, Construct.CHOICE)


def _element(whole: Number) -> Number:
    return whole.element if whole.element and not whole.type_name else UNKNOWN


def _prefixed(symbol: str, number: Number) -> Number:
    if symbol in ("+", "-"):
        return intervals.operated(symbol, INT.between(0, 0), number)
    if symbol == "~":
        return intervals.operated("-", INT.between(-1, -1), number)
    others = {"*": _element(number), "&": OTHER._replace(element=number.of_any_value), "!": BOOL}
    return others.get(symbol, integer(64, True) if symbol == "sizeof" else number.of_any_value)


def _literal(token: Token) -> Number:
    if token.kind is not Kind.NUMBER:
        return INT if token.kind is Kind.CHARACTER else OTHER
    text = token.text.lower().replace("'", "")
    if (value := integer_value(text)) is not None:
        is_based = text.startswith("0")
        bits = 64 if "l" in text or value >= 2 ** (31 + (is_based or "u" in text)) else 32
        return integer(bits, "u" in text or value >= 2 ** (bits - 1)).between(value, value)
    try:
        real = float.fromhex(text.rstrip("fl")) if text.startswith("0x") else float(text.rstrip("fl"))
    except ValueError:
        return UNKNOWN
    return intervals.converted(Number(Sort.UNKNOWN, real, real), FLOATING)
