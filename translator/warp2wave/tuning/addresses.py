"""Every launch that a kernel's address can reach.

The walk follows addresses too, but loses one in silence. Here each use of whatever holds the address is accounted for.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import (
    after_template_arguments,
    angle_depths,
    before_template_arguments,
    closing,
    enclosing,
    place_among,
)
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.directives import macro_body
from warp2wave.syntax.expressions import tokens_until, words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.operands import NAMED_CASTS
from warp2wave.syntax.templates import object_before, qualifiers_before, split_parameters
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.syntax.variables import BEFORE_EXPRESSION, declared_type, is_declared
from warp2wave.tuning.call_syntax import LAUNCHER, declared_name, listed

# What asks about a kernel or sets its attributes, or only looks at a value.
_HARMLESS = re.compile(
    r"(?:cuda|hip|w2w)(?:Func[GS]et|Occupancy)\w+|decltype|sizeof|typeid|if|while|constexpr|assert|f?printf"
    r"|W2W_(?:\w+_WARPS|NAMED_BARRIERS|LAUNCHES_KERNELS|END_LARGE_SHARED|ADAPT)"
)
_TRANSPARENT = frozenset({*NAMED_CASTS, "HIP_KERNEL_NAME", "move", "forward", "make_pair"})
_TESTS = frozenset({"==", "!=", "&&", "||", "!"})
_GIVING = frozenset({"at", "find", "begin", "front", "back", "data", "value"})  # methods of a container
_KEEPING = frozenset({"size", "count", "contains", "empty", "end", "clear", "reserve", "c_str"})
_STORING = frozenset({"push_back", "emplace_back", "emplace", "insert"})
_PLAIN_TYPES = (BUILTIN_TYPES | {"dim3", "string", "size_t"}) - {"void", "auto"}
_BEFORE_CHOICE = frozenset({"", "=", "(", "[", "{", "}", ",", ";", "return"})
_DEEPEST = 8  # of the calls that hand an address on
_MOST_STEPS = 400  # wrappers that call each other can have very many ways through them


class Handover(NamedTuple):
    """A call of a function, a lambda or a macro, among whose arguments the address is."""

    path: str
    callee: Token
    parameters: tuple[Token, ...] = ()  # their names, in the definition that is followed


Trail = tuple[Handover, ...]  # the outermost first


class Arrival(NamedTuple):
    path: str
    name: Token  # what the launch calls the kernel
    opener: Token  # the first chevron, or the bracket of the call that launches
    trail: Trail


class Escape(NamedTuple):
    path: str
    token: Token


Ends = Iterator[Arrival | Escape]


@dataclass
class AddressFollower:
    model: Callable[[str], Model]
    paths: frozenset[str]  # all that may be linked with the kernel
    is_program: bool  # so that nothing else can call its functions
    _seen: set[tuple[Token, Trail]] = field(default_factory=set)

    def follow(self, path: str, name: Token, trail: Trail = ()) -> Ends:
        """From a name that stands for the address, or for something that holds it."""
        first = _start_of(name)
        last = (after_template_arguments(name) or name.run[-1].next).previous or name.run[-1]
        if min(angle_depths(name.through(last)), default=0) < 0:  # `>>` also ends another template's arguments
            return self._as_template_argument(path, name, first, trail)
        return self._outwards(path, name, first, last, trail)

    def _outwards(self, path: str, name: Token, first: Token, last: Token, trail: Trail) -> Ends:
        """As long as the expression from `first` to `last` may still hold the address."""
        if (first, trail) in self._seen:
            return
        self._seen.add((first, trail))
        if len(self._seen) > _MOST_STEPS:
            yield Escape(path, name)
            return
        file = self.model(path).file
        directive = file.directive_of(name) if file.macro_of(name) else None
        start = macro_body(directive)[0] if directive else NO_TOKEN
        while first and last:
            before, after = NO_TOKEN if first is start else first.previous, last.next
            if any(each.opener[0] is after for each in file.launches):
                yield Arrival(path, name, after, trail)
            elif after.text == "[":
                last = closing(after)
                continue
            elif after.text in (".", "->"):
                member, is_call = after.next, after.next.next.text == "("
                if member.text in _GIVING or not (is_call or self._is_plain_member(path, member)):
                    last = closing(member.next) if is_call else member
                    continue
                yield from [Escape(path, name)] * (is_call and member.text not in _KEEPING | _STORING)
            elif after.text == "(":
                break
            elif before.text in ("&", "*") or (before.text == ")" and _is_cast(enclosing(before), start)):
                first = enclosing(before) if before.text == ")" else before
                continue
            elif before.text in _TESTS or after.text in _TESTS or after.text in ("?", "=") or before.text == "#":
                pass
            elif before.text == ":" and enclosing(before).previous.text == "for":
                yield from self._variable(path, before.previous, trail)
            elif before.text in ("?", ":"):
                while first is not start and first.previous.text not in _BEFORE_CHOICE:
                    first = enclosing(first.previous) if first.previous.text in (")", "]") else first.previous
                last = [last, *tokens_until(after, frozenset(";,"))][-1]
                continue
            elif before.text == "=":
                yield from self._assigned(path, before.previous, trail)
            elif before.text == "return":
                yield from self._returned(path, name)
            elif not before and not after and directive:
                yield from self._expanded(directive.subject, trail)
            elif before.text in ("<", ",") and _template_around(first):
                yield from self._as_template_argument(path, name, first, trail)
            elif before.text in ("(", "{", ",") and after.text in (")", "}", ","):
                opener = enclosing(first)
                head = NO_TOKEN if opener is start else before_template_arguments(opener.previous)
                if opener.text == "{" and head.text in ("=", "{", ",", "(", "return"):
                    first, last = opener, closing(opener)
                elif head.text in _TRANSPARENT:
                    first, last = _start_of(head), closing(opener)
                elif opener.text == "(" and _is_group(head, start):
                    first, last = opener, closing(opener)
                else:
                    yield from self._as_argument(path, name, first, head, trail)
                    return
                continue
            elif not (after.text == ";" and before.text in ("", ";", "{", "}", ")")):
                break
            return
        yield Escape(path, name)

    def _as_argument(self, path: str, name: Token, first: Token, callee: Token, trail: Trail) -> Ends:
        model, opener = self.model(path), enclosing(first)
        place = place_among(listed(opener), first)
        if launcher := LAUNCHER.fullmatch(callee.text):
            yield Arrival(path, name, opener, trail) if place == bool(launcher["config"]) else Escape(path, name)
        elif _HARMLESS.fullmatch(callee.text):
            return
        elif callee.text in _STORING and callee.previous.text == ".":
            yield from self._assigned(path, callee.previous.previous, trail, is_part=True)
        elif len(trail) == _DEEPEST or not callee.is_name:
            yield Escape(path, name)
        elif model.index.live_macros(path, callee.text):
            yield from self._into_macro(path, callee, place_among(listed(opener, is_macro=True), first), trail)
        elif (variable := model.variables.declarator(callee)) and variable is not callee:
            yield from self._into_lambda(path, callee, variable, place, trail)
        elif functions := self._functions(callee.text):
            for home, function in functions:
                if function.takes(len(listed(opener))):
                    yield from self._into(Handover(path, callee), home, function.parameters, place, trail)
        elif (variable and _is_pointer(variable)) or callee.previous.text in (":", ","):  # as in `Kernel own(k)`
            yield from self._variable(path, callee, trail)
        else:
            yield Escape(path, name)

    def _as_template_argument(self, path: str, name: Token, first: Token, trail: Trail) -> Ends:
        callee = _template_around(first.previous if first.previous.text == "&" else first)
        functions = self._functions(callee.text) if callee and len(trail) < _DEEPEST else []
        heads = [(home, word.next) for home, each in functions for word in each.specifiers if word.text == "template"]
        if not heads or len(heads) != len(functions):
            yield Escape(path, name)
            return
        place = place_among(listed(callee.next), first)
        for home, opener in heads:
            yield from self._into(Handover(path, callee), home, opener, place, trail)

    def _into(self, call: Handover, path: str, opener: Token, place: int, trail: Trail) -> Ends:
        """To the parameter at that place, of the list that `opener` starts."""
        model, given = self.model(path), listed(opener)
        parameters = [*split_parameters([each for part in given for each in (*part, part[-1].next)][:-1])]
        if place >= len(parameters) or any("..." in words(each) for each in parameters[: place + 1]):
            yield Escape(call.path, call.callee)
            return
        names = tuple(map(declared_name, parameters))
        function = model.file.function_at(opener.start) or model.file.function_at(closing(opener).start)
        inner = (*trail, call._replace(parameters=names if opener.text == "(" else ()))
        if not function:
            yield Escape(call.path, call.callee)
        elif names[place]:
            is_lambda = opener.index > function.body.index
            last = closing(next(t for t in closing(opener).following() if t.text == "{")) if is_lambda else None
            yield from self._uses(path, names[place], last or function.last, inner)

    def _into_lambda(self, path: str, callee: Token, variable: Token, place: int, trail: Trail) -> Ends:
        captures = variable.next.next
        opener = closing(captures).next if variable.next.text == "=" and captures.text == "[" else NO_TOKEN
        if opener.text == "(" and is_declared(variable, "auto"):
            yield from self._into(Handover(path, callee), path, opener, place, trail)
        else:
            yield Escape(path, callee)

    def _into_macro(self, path: str, callee: Token, place: int, trail: Trail) -> Ends:
        for placed in self.model(path).index.macros_seen_by(path, callee.text):
            parameters = placed.item.parameters or ()
            if placed.is_dead:
                continue
            body = macro_body(self.model(placed.path).file.directive_at(placed.item.start))
            is_last = place == len(parameters) - 1 and len(listed(enclosing(callee.next.next), True)) == place + 1
            if place >= len(parameters) - placed.item.variadic and not is_last:
                yield Escape(path, callee)
                continue
            for use in (each for each in body if each.text == parameters[place]):
                yield from self.follow(placed.path, use, (*trail, Handover(path, callee)))

    def _expanded(self, macro: Token, trail: Trail) -> Ends:
        """The address is the whole of a macro's expansion."""
        is_handed = bool(trail) and trail[-1].callee.text == macro.text
        takes_arguments = macro.next.text == "(" and macro.next.start == macro.end
        for home, use in [trail[-1][:2]] if is_handed else self._everywhere(macro.text):
            if use.previous.text not in ("define", "undef") and not use.is_tested_by_defined:
                last = closing(use.next) if takes_arguments else use
                yield from self._outwards(home, use, use, last, trail[:-1] if is_handed else ())

    def _assigned(self, path: str, target: Token, trail: Trail, is_part: bool = False) -> Ends:
        while target.text == "]":
            target, is_part = enclosing(target).previous, True
        if target.text == ")":  # as in `void (*name)(int) =`
            inner = enclosing(target).previous
            yield from self._variable(path, declared_name(enclosing(inner).through(target)) or target, trail)
            return
        declarator = self.model(path).variables.declarator(target)
        is_declaration = declarator is target or declared_type(target) is not None
        is_alias = declarator.previous.text in ("&", "&&") or (is_part and declarator.previous.text == "*")
        is_given = is_part and enclosing(declarator).text == "(" if declarator else False
        if not is_declaration and (target.previous.text == "*" or is_alias or is_given):
            yield Escape(path, target)
        else:
            yield from self._variable(path, target, trail)

    def _variable(self, path: str, name: Token, trail: Trail) -> Ends:
        """To each use of a local, a global or a member."""
        model = self.model(path)
        function = model.file.function_of(name)
        if not name.is_name:
            yield Escape(path, name)
        elif model.file.macro_of(name):
            is_own = any(each.text == name.text and declared_type(each) for each in (name, *name.preceding()))
            later = (each for each in name.following() if each.text == name.text)
            yield from (end for use in later for end in self.follow(path, use, trail)) if is_own else ()
            yield from [Escape(path, name)] * (not is_own)
        elif function and (declarator := self._local(model, name, function)):
            is_lasting = is_declared(declarator, "static")
            end = function.last if enclosing(declarator).text == "(" else model.variables.end_of_scope(declarator)
            yield from self._uses(path, declarator, end, () if is_lasting else trail)
        else:
            uses = list(self._everywhere(name.text))
            declarators = [use for home, use in uses if self._is_outer_declarator(home, use)]
            if not declarators or not (self.is_program or all(is_declared(each, "static") for each in declarators)):
                yield Escape(path, name)
            for home, use in uses:
                is_other = self.model(home).variables.declarator(use) or _is_initialised(use)
                yield from self.follow(home, use) if use not in declarators and not is_other else ()

    @staticmethod
    def _local(model: Model, name: Token, function: Function) -> Token:
        if name.previous.text in (".", "->"):
            return NO_TOKEN
        earlier = model.file.between(name.text, function.first, name)
        return model.variables.declarator(name) or next(filter(_is_pointer_declarator, earlier), NO_TOKEN)

    def _is_outer_declarator(self, path: str, name: Token) -> bool:
        file = self.model(path).file
        is_outer = name.run is file.code and not file.function_at(name.start)
        return is_outer and (declared_type(name) is not None or _is_pointer_declarator(name))

    def _uses(self, path: str, declarator: Token, last: Token, trail: Trail) -> Ends:
        """A macro may spell the variable too."""
        model, name = self.model(path), declarator.text
        for use in model.file.between(name, declarator.next, last):
            is_other = (
                use.previous.text in (".", "->", "::") or model.variables.declarator(use).start > declarator.start
            )
            yield from () if is_other or _is_initialised(use) else self.follow(path, use, trail)
        macros = set(filter(model.index.macros.__contains__, model.visible.users_of(name)))
        for macro in sorted(macros and macros & model.words_of(declarator.through(last))):
            for placed in model.index.macros_seen_by(path, macro):
                if not placed.is_dead and name not in (placed.item.parameters or ()):
                    body = macro_body(self.model(placed.path).file.directive_at(placed.item.start))
                    yield from (end for use in body if use.text == name for end in self.follow(placed.path, use))

    def _returned(self, path: str, name: Token) -> Ends:
        function = self.model(path).file.function_of(name)
        is_private = function and (self.is_program or "static" in words(function.specifiers))
        if not function or not is_private or lambda_around(name, function) or function.name.text == "operator":
            yield Escape(path, name)
            return
        for home, use in self._everywhere(function.name.text):
            file, opener = self.model(home).file, after_template_arguments(use)
            holder = file.function_of(use)
            is_head = holder.name is use if holder else self._is_outer_declarator(home, use)
            if not is_head and opener.text == "(":
                yield from self._outwards(home, use, _start_of(use), closing(opener), ())
            elif not is_head:
                yield Escape(home, use)

    def _everywhere(self, name: str) -> Iterator[tuple[str, Token]]:
        for path in sorted(self.model(next(iter(self.paths))).index.naming(self.paths, name)):
            file = self.model(path).file
            yield from ((path, token) for token in file.names[name] if not file.arm(token).is_dead)

    def _functions(self, name: str) -> list[tuple[str, Function]]:
        """With a kernel among them there are none, as the device's launches cannot be guarded."""
        found = [(home, self.model(home).file.function_of(use), use) for home, use in self._everywhere(name)]
        functions = [(home, function) for home, function, use in found if function and function.name is use]
        return [] if any(self.model(home).is_kernel(each) for home, each in functions) else functions

    def _is_plain_member(self, path: str, member: Token) -> bool:
        kinds = [declared_type(each) for each in self.model(path).visible.outside_bodies(member.text)]
        return bool(kinds) and all(each and each.name in _PLAIN_TYPES for each in kinds)


def _start_of(name: Token) -> Token:
    """With the object or the scopes in front of it."""
    return [*(object_before(name.previous) if name.previous.text in (".", "->") else qualifiers_before(name)), name][0]


def _is_cast(opener: Token, start: Token) -> bool:
    before = opener.previous
    return opener is start or before.text in BEFORE_EXPRESSION or not (before.is_name or before.text in ("]", ">"))


def _is_group(head: Token, start: Token) -> bool:
    """Whether the bracket after `head` is no call's."""
    if head.text == ")":
        return _is_cast(enclosing(head), start) or enclosing(head).previous.text in ("if", "for", "while")
    return head.text in BEFORE_EXPRESSION or not (head.is_name or head.text in ("]", "}"))


def _is_pointer_declarator(name: Token) -> bool:
    """As in `void (*name[2])(int)`."""
    opener = enclosing(name)
    is_typed = opener.previous.text == "void" and opener.next.text == "*"
    return is_typed and closing(opener).next.text == "("


def _is_pointer(declarator: Token) -> bool:
    return is_declared(declarator, "auto", "*")


def _is_initialised(name: Token) -> bool:
    """In a constructor's list."""
    return name.previous.text in (":", ",") and name.next.text in ("(", "{") and enclosing(name).text != "("


def _template_around(first: Token) -> Token:
    """The name of the template among whose arguments it stands, or NO_TOKEN."""
    token, bracket = first.previous, enclosing(first)
    while token and token is not bracket and token.text != ";":
        if (
            token.text == "<"
            and token.previous.is_name
            and after_template_arguments(token.previous).index > first.index
        ):
            return token.previous
        token = (enclosing(token) if token.text in (")", "]", "}") else token).previous
    return NO_TOKEN
