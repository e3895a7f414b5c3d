"""Where a file converts a float to an integer.

libclang lists those that it can type, in each instance of a template. Tokens add the casts, assignments and returns
of what it skips or drops.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, cached_property
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from warp2wave.meaning.clang.places import Casts
from warp2wave.meaning.clang.questions import Clang
from warp2wave.meaning.intervals import UNKNOWN, Number, Sort
from warp2wave.meaning.model import Model
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.written_types import result_type, written_before
from warp2wave.syntax.brackets import arguments, before_template_arguments, enclosing, statement_start
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.operands import ASSIGNMENT, LEVEL, UNARY, Construct, Expression
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.usage import SPECIFIER_MARK
from warp2wave.syntax.variables import declared_type, type_before

COMPOUND = ("+=", "-=", "*=", "/=")
_FLOATING_NAME = re.compile(r"(?i)real|float")  # of a template's parameter
_TUPLES = ("pair", "tuple", "make_pair", "make_tuple")  # of any library: they take what their brackets list
_INTEGER_NAME = re.compile(r"u?int(?:\d+_t)?|size_t|short|long|unsigned|char")


class FloatCast(NamedTuple):
    value: Expression
    target: Number  # as far as it is written
    type: list[Token]  # that spell the target
    changed: Expression | None = None  # what is assigned to, whose type is the target
    is_cast: bool = False
    varies: bool = False  # whether the target may be another type in another instance, or use of a macro
    chosen: str = ""  # the parameter's type, where a value of several types would fit several overloads
    through: str = ""  # the floating type that the value converts itself to, if it is a class
    is_shared: bool = False  # whether the value may have another type in another instance, or use of a macro
    is_range: bool = False  # whether a `for` converts it, or its elements


class CastReader:
    def __init__(self, model: Model) -> None:
        self._model, self._file, self._ranges = model, model.file, ranges(model)
        self._parser, self._types = self._ranges.parser, self._ranges.types
        self._parameters = defaultdict[Token, set[str]](set)
        self._left_operands: dict[Token, str] = {}
        self._through: dict[Token, str] = {}
        self._uses_macros_on_device = cache(self._find_device_use)

    def conversions(self) -> Iterator[FloatCast]:
        """In code that the GPU may run."""
        if not self._has_device_code:
            return
        typed = self._typed_starts()
        for first, varies in typed.items():
            if self._is_candidate(first) and (conversion := self._at(first)):
                chosen = self._chosen(conversion, varies)
                is_open = varies and conversion.target.sort is not Sort.INTEGER
                yield conversion._replace(
                    varies=is_open, chosen=chosen, through=self._through.get(first, ""), is_shared=varies
                )
        yield from self._in_loops(typed)
        for first, chosen in self._left_operands.items():
            if self._is_candidate(first) and (value := self._left_of_class(first)):
                yield FloatCast(value, UNKNOWN, [], chosen=chosen)
        for first in dict.fromkeys(self._written_starts()):
            if first not in typed and (conversion := self._at(first)) and self._may_convert(conversion):
                yield conversion._replace(varies=conversion.target.sort is not Sort.INTEGER)

    def _in_loops(self, typed: Container[Token]) -> Iterator[FloatCast]:
        """As in `for (int each : floats)`."""
        for colon in self._file.spellings.get(":", ()):
            is_loop = enclosing(colon).previous.text == "for" and self._is_candidate(colon)
            if not is_loop or not declared_type(colon.previous) or not (whole := self._parser.at(colon.next)):
                continue
            target = self._types.of_declarator(colon.previous)
            if whole.form is Construct.BRACES:
                values = [each for each in self._parser.listed(whole.mark) or () if self._is_float(each)]
            else:
                values = [whole] * ((self._ranges.type_of(whole).element or UNKNOWN).sort is Sort.FLOATING)
            if colon in typed or (target.sort is Sort.INTEGER and target.bits != 1):
                values = values or [whole] * (colon in typed)
                yield from (FloatCast(value, target, [], is_range=True) for value in values)

    def _is_float(self, value: Expression) -> bool:
        return self._ranges.of(value).sort is Sort.FLOATING

    @cached_property
    def _has_device_code(self) -> bool:
        code = self._model.device_code
        holders = (each.last for each in self._file.blocks.functions)
        bodies = (each.tokens[-1] for each, macro in self._file.macros.items() if len(macro.body) > 2)
        return code.has_marked_spans or any(code.may_hold(each) and code.holds(each) for each in (*holders, *bodies))

    def _is_candidate(self, token: Token) -> bool:
        code = self._model.device_code
        is_built = not self._model.is_left_out_of_library(token)
        return is_built and code.may_hold(token) and self._model.is_translated(token) and code.holds(token)

    def _written_starts(self) -> Iterator[Token]:
        types = {name for name in self._file.names if _INTEGER_NAME.fullmatch(name)} | self._types.parameters
        for token in self._file.occurrences({"=", *COMPOUND, "return", ")", "static_cast", *types}):
            if not self._model.device_code.may_hold(token):
                continue
            if token.text == ")":
                if not token.previous.is_name or not self._parser.is_cast(enclosing(token)):
                    continue
            elif token.text == "static_cast":
                token = self._parser.template_closer(token).next
            elif token.text in types:
                token = token.next if token.next.text == "(" else NO_TOKEN
            if token.next and self._is_candidate(token):
                yield token.next
        for opener in (*self._file.spellings.get("(", ()), *self._tuples):
            may_take = opener.previous.is_name or opener in self._tuples
            if may_take and self._is_candidate(opener) and (taken := self._taken(opener)):
                given = zip(self._parser.listed(opener) or (), taken, strict=False)
                yield from (argument.first for argument, parameter in given if parameter.sort is Sort.INTEGER)

    def _taken(self, opener: Token) -> list[Number]:
        return self._tuples.get(opener) or self._types.taken(opener.previous.text)

    @cached_property
    def _tuples(self) -> dict[Token, list[Number]]:
        """The types of a pair's or a tuple's parts, by the bracket that holds their values."""
        found = {}
        for name in self._file.occurrences(_TUPLES):
            inside = takewhile(lambda token: token.text not in ("<", ">", ";"), name.next.following())
            if name.next.text != "<" or not (listed := list(inside)) or (closer := listed[-1].next).text != ">":
                continue
            opener = closer.next.next if closer.next.is_name else closer.next
            opener = opener.next if opener.text == "=" and opener.next.text == "{" else opener
            # A function that returns one has parameters there.
            if opener.text in ("(", "{") and not any(map(self._names_type, self._parser.listed(opener) or ())):
                found[opener] = [self._types.spelled(part.split()) for part in " ".join(words(listed)).split(",")]
        return found

    def _may_convert(self, conversion: FloatCast) -> bool:
        """Doubt is a reason only where libclang was silent, and an earlier translation has not judged the code."""
        target, first = conversion.target, conversion.value.first
        if target.sort not in (Sort.INTEGER, Sort.DEPENDENT) or target.bits == 1:
            return False
        source = self._ranges.of(conversion.value).sort
        if source is Sort.FLOATING and target.sort is Sort.INTEGER:
            return True
        if source in (Sort.INTEGER, Sort.OTHER) or self._model.is_in_port:
            return False
        if source is Sort.UNKNOWN:
            is_typed = any((self._model.path, first.start) in each.operands for each in self._casts)
            return conversion.is_cast and target.sort is Sort.INTEGER and not is_typed
        if source is Sort.DEPENDENT and first.previous.text in "(," and not conversion.is_cast:
            return False
        if source is Sort.DEPENDENT and (target.sort is Sort.DEPENDENT or not (conversion.is_cast or target.bits > 32)):
            return False
        function = self._file.function_of(first)
        is_floating = _FLOATING_NAME.search(target.type_name) or (
            target.type_name in ("scalar_t", "accscalar_t") and self._dispatches_only_floats
        )
        return bool(function and not is_floating and self._has_unseen_instances(function))

    @cached_property
    def _dispatches_only_floats(self) -> bool:
        """PyTorch's macros give each of their types the name `scalar_t`."""
        names = [name for name in self._model.names_in_view if "DISPATCH" in name]
        return bool(names) and not any(re.search("_ALL_|INTEGRAL|_INDEX|QINT", name) for name in names)

    def _has_unseen_instances(self, function: Function) -> bool:
        """libclang shows an instance only to a call."""
        if not function.owner and function.first.text != "template":
            return False
        place, names = (self._model.path, function.name.start), {function.name.text, function.owner}
        is_seen = any(place in each.instantiated for each in self._casts)
        return not is_seen or not names.isdisjoint(self._explicitly_instantiated)

    @cached_property
    def _explicitly_instantiated(self) -> set[str]:
        model = self._model
        keywords = model.project.occurrences({model.path, *model.index.roots(model.path)}, "template")
        starts = (t for _, t in keywords if t.next.text != "<" and t.previous.text not in (".", "->", "::"))
        heads = (start.run[start.index : start.index + 12] for start in starts)
        return {token.text for head in heads for token in head if token.next.text in ("<", "(")}

    @cached_property
    def _casts(self) -> list[Casts]:
        """Of each translation unit that can give this file's code another meaning."""
        model, project = self._model, self._model.project
        roots = [root for root in model.index.roots(model.path) if project.is_device_source(root)]
        varies = not {"template", "auto"}.isdisjoint(self._file.names) or any(
            macro.parameters for macro in self._file.macros.values()
        )

        def of_root(root: str) -> Casts:
            clang = model.clang if root == model.path else Clang(project, root)
            return project.remember((Casts, root), clang.casts)

        functions = self._file.blocks.functions
        if len(roots) > 1 and not (model.device_code.has_marked_spans or any(map(model.may_run_on_device, functions))):
            roots = [root for root in roots if any(map(self._uses_macros_on_device, model.index.closure(root)))]
        return list(map(of_root, roots if varies else roots[:1]))

    def _find_device_use(self, path: str) -> bool:
        """Whether a function of that file, which may run on the device, can lead to a macro of this one."""
        model, outline = self._model, self._model.index.outlines[path]
        macros = model.project.standing_for(frozenset(each.name for each in self._file.macros.values()), in_blocks=True)
        users = {user for name in macros & outline.names for user in outline.users.get(name, ())}
        specifiers = {word for user in users for word in outline.users.get(SPECIFIER_MARK + user, ())}
        return any(map(model.visible.may_mark_device, specifiers))

    def _typed_starts(self) -> dict[Token, bool]:
        """Each with whether the code has more than one meaning."""
        model, found = self._model, dict[Token, bool]()
        has_macros = any(macro.parameters for macro in self._file.macros.values())
        for site in sorted({site for each in self._casts for site in each.from_floats}):
            if not has_macros and model.path not in (site.spelled[0], site.placed[0]):
                continue
            path, offset = site.spelled
            token = _token_at(file := model.project.read(path), offset)
            directive = file.directive_of(token) if token else None
            if directive and macro_body(directive)[:1] == [token]:  # the macro is the operand, or starts it
                path, offset = site.placed
                token, directive = _token_at(model.project.read(path), offset), None
            if site.is_left:
                is_plain = path == model.path and token and not (directive or site.is_in_instance)
                self._left_operands |= {token: site.parameter} if is_plain else {}
            elif uses := self._parameter_uses(token):
                found |= dict.fromkeys(uses, True)
                self._through |= dict.fromkeys(uses if site.through else (), site.through)
            elif path == model.path and token and uses is None:
                found[token] = found.get(token, False) or site.is_in_instance or bool(directive)
                self._parameters[token].add(site.parameter)
                self._through |= {token: site.through} if site.through else {}
        return found

    def _left_of_class(self, first: Token) -> Expression | None:
        """The numbers that start there, up to the operator whose right operand is none."""
        if first.previous.text == ")" and enclosing(first.previous).previous.text == "W2W_SATURATING_TO":
            return None
        spine, operand = list[Expression](), self._parser.at(first, LEVEL["||"])
        while operand and operand.form is Construct.BINARY:
            spine, operand = [operand, *spine], operand.parts[0]
        for each in spine:
            sort = self._ranges.type_of(each.parts[1]).sort
            if sort not in (Sort.INTEGER, Sort.FLOATING):
                return each.parts[0] if sort is Sort.OTHER or each is spine[-1] else None
        return None

    def _chosen(self, conversion: FloatCast, varies: bool) -> str:
        """Empty where there is no choice, and where another instance or build may choose otherwise."""
        first, types = conversion.value.first, self._types
        if len(self._parameters[first]) != 1 or not (chosen := min(self._parameters[first])):
            return ""
        opener = enclosing(first) if first.previous.text in ("(", "{", ",") else first.previous
        callee = before_template_arguments(opener.previous)
        declared = declared_type(callee) if callee.previous.text not in (".", "->", "::") else None
        name = before_template_arguments(callee.previous).text if declared else callee.text
        lists = types.parameter_lists(name)
        at = bisect_left(self._parser.listed(opener) or [], first.index, key=lambda each: each.first.index)
        overloads = [list(map(self._parameter_type, arguments(each) or ())) for each in lists]
        overloads = [each for each in overloads if at < len(each)]
        is_function = opener.text == "(" and not declared and types.named(name, 0).sort is not Sort.OTHER
        if is_function and not self._model.variables.declarator(callee):
            is_member_set = callee.previous.text in (":", ",") and not lists and bool(conversion.changed)
            if len({each[at] for each in overloads}) < 2 and not is_member_set:
                return ""
        if any(self._may_be_floating(each[at]) for each in overloads):
            return ""
        others = {(*each[:at], *each[at + 1 :]) for each in overloads}
        is_settled = len(others) == 1 and len({enclosing(each) for each in lists}) == 1
        return chosen if is_settled or not varies else ""

    def _parameter_type(self, tokens: list[Token]) -> tuple[str, ...]:
        tokens = list(takewhile(lambda token: token.text != "=", tokens))
        is_named = len(tokens) > 1 and type_before(tokens[-1]) and tokens[-1].text not in BUILTIN_TYPES
        return tuple(words(tokens[:-1] if is_named else tokens))

    def _may_be_floating(self, spelling: tuple[str, ...]) -> bool:
        return "<" not in spelling and self._types.spelled(spelling).sort not in (Sort.INTEGER, Sort.OTHER)

    def _parameter_uses(self, first: Token) -> list[Token] | None:
        """Where a macro of this file assigns or casts the argument that starts there. None if it starts none."""
        opener = enclosing(first) if first.previous.text in ("(", ",") else NO_TOKEN
        if opener.text != "(" or opener.previous.text not in self._model.index.macros:
            return None
        at = next((at for at, each in enumerate(arguments(opener) or ()) if each[:1] == [first]), None)
        found = []
        for directive, macro in self._file.macros.items():
            if macro.name == opener.previous.text and at is not None and at < len(macro.parameters or ()):
                name = (macro.parameters or ())[at]
                uses = (use for use in macro_body(directive)[1:] if use.text == name)
                found += [use for use in uses if (each := self._at(use)) and (each.is_cast or each.changed)]
        return found

    def _at(self, first: Token) -> FloatCast | None:
        """What the code around it makes of the operand that starts there."""
        before = first.previous
        is_after_type = before.text == ")" and self._parser.is_cast(enclosing(before))
        value = self._parser.at(first, UNARY if is_after_type else ASSIGNMENT)
        if not value or value.form is Construct.BRACES:
            return None
        if is_after_type:
            return self._cast(value, enclosing(before).until(before))
        if before.text in ("=", *COMPOUND):
            return self._assignment(value, before)
        if before.text == "return":
            function = self._file.function_of(first)
            written = result_type(function) if function and not lambda_around(first, function) else []
            return FloatCast(value, self._types.spelled(words(written)), written)
        if any(self._parameters.get(first, ())) and LEVEL.get(before.text, 0) > LEVEL["?"]:  # a class's operator
            right = self._parser.at(first, LEVEL[before.text] + 1)
            return right and FloatCast(right, UNKNOWN, [])
        if before.text not in ("(", "{", ",", "["):
            return None
        name = before.previous if before.text in "({" and value.last.next.text in ")}" else NO_TOKEN
        if (template := before_template_arguments(name)).text == "static_cast":
            return self._cast(value, template.next.until(name))
        if name.is_name and self._types.is_type(name) and self._types.named(name.text, 0).sort is not Sort.OTHER:
            # As in `int (*f)(float)` and `function<int(float)>`.
            if value.last.next.next.text in ("(", "[", "=") or (first.is_name and self._names_type(value)):
                return None
            named = self._parser.before(before, UNARY)
            return self._cast(value, named.tokens if named and named.form is Construct.NAME else [name])
        function = self._file.function_of(first)
        is_member = function and name.previous.text in (":", ",") and name.index < function.body.index
        if is_member or declared_type(name):
            return self._assignment(value, before)
        opener = enclosing(first)
        at = bisect_left(self._parser.listed(opener) or [], first.index, key=lambda each: each.first.index)
        taken = self._taken(opener) if self._parser.listed(opener) else []
        return FloatCast(value, taken[at] if at < len(taken) else UNKNOWN, [])

    def _names_type(self, value: Expression) -> bool:
        return value.form is Construct.NAME and self._types.is_type(value.mark)

    def _cast(self, value: Expression, written: list[Token]) -> FloatCast:
        return FloatCast(value, self._types.spelled(words(written)), written, is_cast=True)

    def _assignment(self, value: Expression, mark: Token) -> FloatCast:
        name = mark.previous
        if name.is_name and declared_type(name) and statement_start(name) is not name:
            return FloatCast(
                value, self._types.of_declarator(name), written_before(name), self._parser.at(name, UNARY, stop=mark)
            )
        changed = self._parser.before(mark, UNARY)
        return FloatCast(value, self._ranges.type_of(changed), [], changed)


def _token_at(file: LexedFile, offset: int) -> Token:
    for run in (file.code, *(file.directive_at(offset).tokens for _ in file.directives[:1])):
        at = bisect_left(run, offset, key=attrgetter("start"))
        if at < len(run) and run[at].start == offset:
            return run[at]
    return NO_TOKEN
