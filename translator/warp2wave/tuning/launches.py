"""A kernel's launches: listed from tokens, so that none is missed, and sized by walking the host's code."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import takewhile
from math import prod
from typing import NamedTuple

from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Gap, Launch
from warp2wave.flow.focus import Focus
from warp2wave.flow.walk import trace_function
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import after_template_arguments, closing, enclosing, last_before, split, statement_start
from warp2wave.syntax.expressions import tokens_until
from warp2wave.syntax.functions import lambda_around
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.tuning.addresses import Arrival, Trail
from warp2wave.tuning.call_syntax import LAUNCHER, listed
from warp2wave.tuning.formulas import Formula, FormulaReader
from warp2wave.tuning.occupancy import MOST_THREADS

_MOST_CALLERS = 6  # through which a block size is followed
_MOST_USES = 200  # of those callers, for one launch


@dataclass(frozen=True, eq=False)
class LaunchSite:
    path: str
    name: Token
    shape: list[list[Token]]  # the grid, the block and what follows them; empty where they cannot be told apart
    arguments: list[list[Token]]
    runs: list[Launch]  # what the walk found; empty where it could not get there on every path
    is_direct: bool = True  # it names its kernel, and so launches no other
    block: list[Token] = field(default_factory=list)
    formula: Formula | None = None
    fixed: int | None = None  # what the formula comes to, where the walk does not get there

    @property
    def most_threads(self) -> int | None:
        if self.fixed:
            return self.fixed
        sizes = [[axis.high for axis in run.block] for run in self.runs]
        if not sizes or any(each is None or each < 1 for size in sizes for each in size):
            return None
        most = max(prod(each or 1 for each in size) for size in sizes)
        return most if most <= MOST_THREADS else None

    @property
    def threads(self) -> int | None:
        """If it is the same each time."""
        sizes = {self.fixed} if self.fixed else {prod(axis.constant or 0 for axis in run.block) for run in self.runs}
        return sizes.pop() or None if len(sizes) == 1 else None

    @property
    def blocks(self) -> int | None:
        sizes = {prod(axis.constant or 0 for axis in run.grid) for run in self.runs}
        return max(sizes) if sizes and 0 not in sizes else None

    @property
    def dynamic_lds(self) -> int:
        return max((run.shared_bytes.high or 0 for run in self.runs), default=0)


class _Sought(NamedTuple):
    kernel: str
    path: str
    name: Token  # at the launch
    is_direct: bool


class LaunchFinder:
    def __init__(self, project: Project, wavefront: int, kernels: Container[str]) -> None:
        self._project, self._machine, self._kernels = project, Machine(warp_size=wavefront), kernels
        self.model = cache(partial(Model, project))
        self._walks: dict[tuple[Token, frozenset[str]], list[Launch]] = {}
        self._uses_left = 0

    def site(self, arrival: Arrival, mention: Token, reader: FormulaReader) -> LaunchSite:
        path, name, opener, trail = arrival
        if opener.text != "(":
            launch = next(each for each in self._project.read(path).launches if each.opener[0] is opener)
            bracket = launch.closer[-1].next
            shape, arguments = _split(launch.opener[-1], launch.closer[0]), _split(bracket, closing(bracket))
        elif opener.previous.text == "hipLaunchKernelGGL":
            rest = listed(opener)[1:]
            parts = _split(rest[0][0].previous, closing(opener)) if rest else []
            shape, arguments = parts[:4], parts[4:]
        else:
            shape, arguments = [], []
        block = shape[1] if shape[1:] else self._block_given(path, opener) if opener.text == "(" else []
        is_direct = name is mention and (opener.text != "(" or bool(shape)) and _is_alone(name, opener)
        formula = reader.read(path, block, trail)
        # The walk does not know the members of a template's types, so the callers would settle nothing.
        self._uses_left = 0 if formula and any(term.member for term in formula.terms) else _MOST_USES
        runs = self._runs(path, name, _Sought(mention.text, path, name, is_direct), frozenset(), trail)
        shape = shape if is_direct and shape[1:] else []
        site = LaunchSite(path, name, shape, arguments, runs, is_direct, block, formula)
        return replace(site, fixed=formula.value) if formula and not site.most_threads else site

    def _block_given(self, path: str, opener: Token) -> list[Token]:
        """To a call that launches. A configuration must be a local that is set once, and goes nowhere else."""
        model, given, launcher = self.model(path), listed(opener), LAUNCHER.fullmatch(opener.previous.text)
        if not launcher or not launcher["config"]:
            return given[2] if given[2:] else []
        declarator = model.variables.declarator(given[0][-1])
        if not declarator or enclosing(declarator).text != "{" or declarator.previous.text in ("*", "&"):
            return []
        uses = model.file.between(declarator.text, declarator.next, model.variables.end_of_scope(declarator))
        whole = [use for use in uses if use.next.text != "." and not LAUNCHER.fullmatch(enclosing(use).previous.text)]
        fields = [use.next.next for use in uses if use.next.text == "." and use.next.next.text == "blockDim"]
        is_set_once = not whole and len(fields) == 1 and fields[0].next.text == "="
        is_sure = is_set_once and enclosing(fields[0]) is enclosing(declarator) and fields[0].index < opener.index
        return tokens_until(fields[0].next.next, frozenset(";")) if is_sure else []

    def _runs(self, path: str, token: Token, sought: _Sought, followed: frozenset[str], trail: Trail) -> list[Launch]:
        """The launches that the code at `token` leads to. If their size is open there, the callers may settle it."""
        file = self._project.read(path)
        macro, function = file.macro_of(token), file.function_of(token)
        runs = []
        if function and trail and trail[-1].path == path and file.function_of(trail[-1].callee) is function:
            is_in_lambda = bool(lambda_around(token, function))
            return self._runs(path, trail[-1].callee, sought, followed, trail[:-1]) if is_in_lambda else []
        if function and token is not function.name:
            first, key = statement_start(token), (function.name, followed)
            if key not in self._walks:
                focus = Focus(frozenset(), followed, is_strict=True)
                trace = trace_function(self.model(path), self._machine, focus, Definition(path, function), None)
                self._walks[key] = [] if any(trace.of(Gap)) else list(trace.of(Launch))
            last = closing(token.next) if token.text in followed and token.next.text == "(" else token
            near = (each for each in self._walks[key] if first.index <= each.sites[0].token.index <= last.index)
            runs = [each for each in near if self._may_be(each, sought)]
        holder = macro.name if macro else function.name.text if function else None
        is_sized = bool(runs and LaunchSite(path, token, [], [], runs).most_threads)
        if not holder or holder in followed or len(followed) == _MOST_CALLERS or is_sized:
            return runs
        # A wrapper that is handed the kernel launches it only for that call.
        is_handed = bool(trail) and trail[-1].callee.text == holder
        uses = [trail[-1][:2]] if is_handed else list(self._uses(path, holder, is_macro=bool(macro)))
        rest = trail[:-1] if is_handed else ()
        self._uses_left -= len(uses)
        if self._uses_left < 0 or not all(use for _, use in uses):
            return runs
        outer = list(takewhile(bool, (self._runs(*use, sought, followed | {holder}, rest) for use in uses)))
        return [each for found in outer for each in found] if uses and len(outer) == len(uses) else runs

    def _may_be(self, run: Launch, sought: _Sought) -> bool:
        """A macro's launches are recorded where it is used."""
        if sought.is_direct:
            return run.kernel == sought.kernel
        path, token, _ = run.sites[-1]
        is_there = path == sought.path and statement_start(sought.name).index <= token.index <= sought.name.index
        is_in_macro = bool(self._project.read(sought.path).macro_of(sought.name))
        return is_there if not is_in_macro else run.kernel == sought.kernel or run.kernel not in self._kernels

    def _uses(self, path: str, name: str, is_macro: bool) -> Iterator[tuple[str, Token]]:
        """Of a function or a macro. NO_TOKEN stands for one that cannot be followed."""
        index, project = self._project.index, self._project
        paths = index.compiled_with(path)
        elsewhere = any(name in index.outlines[each].names for each in index.group(path) if each not in paths)
        is_program = any("main" in index.outlines[each].outer_names for each in paths)
        for each in sorted(index.naming(paths, name)):
            file = project.read(each)
            for token in file.names[name]:
                function = file.function_of(token)
                if function and function.name is token:
                    is_private = any(word.text == "static" for word in function.specifiers)
                    if not is_private and (elsewhere or not is_program):
                        yield each, NO_TOKEN
                elif function or (token.previous.text not in ("define", "undef") and file.macro_of(token)):
                    yield each, token if is_macro or after_template_arguments(token).text == "(" else NO_TOKEN
                elif not is_macro and not (token.previous.is_name and token.next.text == "("):
                    yield each, NO_TOKEN


def _is_alone(name: Token, opener: Token) -> bool:
    """Unlike `a` in `(wide ? a : b)<<<`."""
    operand = listed(opener)[0] if opener.text == "(" else name.through(opener.previous)
    start = enclosing(operand[-1]) if operand[-1].text == ")" else operand[0]
    return not any(token.text == "?" for token in start.through(operand[-1]))


def _split(before: Token, end: Token) -> list[list[Token]]:
    """At the commas. Nothing if one of them may lie between template arguments."""
    parts = split(before.until(end)) if end else []
    angles = (
        token for part in parts[:-1] for token in part if token.text == "<" and enclosing(token) is enclosing(part[0])
    )
    is_cut = any(
        not 0 < after_template_arguments(angle.previous).index <= last_before(angle, frozenset(",")).next.index
        for angle in angles
    )
    return parts if all(parts) and not is_cut else []
