"""A kernel's launches: listed from tokens, so that none is missed, and sized by walking the host's code."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from math import prod

from warp2wave.flow.builtins import Machine
from warp2wave.flow.events import Gap, Launch
from warp2wave.flow.focus import Focus
from warp2wave.flow.walk import trace_function
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.visible import Definition
from warp2wave.syntax.brackets import (
    after_template_arguments,
    closing,
    enclosing,
    last_before,
    split,
    statement_start,
)
from warp2wave.syntax.tokens import NO_TOKEN, Token
from warp2wave.tuning.occupancy import MOST_THREADS

_WRAPPERS = ("(", "HIP_KERNEL_NAME", "::")
_MOST_CALLERS = 3  # through which a block size is followed


@dataclass(frozen=True, eq=False)
class LaunchSite:
    path: str
    name: Token
    shape: list[list[Token]]  # the grid, the block and what follows them; empty where they cannot be told apart
    arguments: list[list[Token]]
    runs: list[Launch]  # what the walk found; empty where it could not get there on every path

    @property
    def most_threads(self) -> int | None:
        sizes = [[axis.high for axis in run.block] for run in self.runs]
        if not sizes or any(each is None or each < 1 for size in sizes for each in size):
            return None
        most = max(prod(each or 1 for each in size) for size in sizes)
        return most if most <= MOST_THREADS else None

    @property
    def threads(self) -> int | None:
        """If it is the same each time."""
        sizes = {prod(axis.constant or 0 for axis in run.block) for run in self.runs}
        return sizes.pop() or None if len(sizes) == 1 else None

    @property
    def blocks(self) -> int | None:
        sizes = {prod(axis.constant or 0 for axis in run.grid) for run in self.runs}
        return max(sizes) if sizes and 0 not in sizes else None

    @property
    def dynamic_lds(self) -> int:
        return max((run.shared_bytes.high or 0 for run in self.runs), default=0)


class LaunchFinder:
    def __init__(self, project: Project, wavefront: int) -> None:
        self._project, self._machine = project, Machine(warp_size=wavefront)
        self.model = cache(partial(Model, project))
        self._walks: dict[tuple[Token, frozenset[str]], list[Launch]] = {}

    def site(self, path: str, name: Token) -> LaunchSite | None:
        """None unless the name is launched here."""
        after = after_template_arguments(name)
        chevrons = self._project.remember(
            (__name__, path), lambda: {each.opener[0]: each for each in self._project.read(path).launches}
        )
        if launch := chevrons.get(after):
            opener = launch.closer[-1].next
            shape, arguments = _split(launch.opener[-1], launch.closer[0]), _split(opener, closing(opener))
        elif opener := _launch_macro(name):
            parts = _split(after, closing(opener)) if after.text == "," else _after_first(opener)
            shape, arguments = parts[:4], parts[4:]
        else:
            return None
        runs = self._runs(path, name, name.text, frozenset())
        return LaunchSite(path, name, shape if len(shape) > 1 else [], arguments, runs)

    def _runs(self, path: str, token: Token, kernel: str, followed: frozenset[str]) -> list[Launch]:
        """The launches that the code at `token` leads to. If their size is open there, the callers may settle it."""
        file = self._project.read(path)
        macro, function = file.macro_of(token), file.function_of(token)
        runs = []
        if function and token is not function.name:
            first, key = statement_start(token), (function.name, followed)
            if key not in self._walks:
                focus = Focus(frozenset(), followed, is_strict=True)
                trace = trace_function(self.model(path), self._machine, focus, Definition(path, function), None)
                self._walks[key] = [] if any(trace.of(Gap)) else list(trace.of(Launch))
            runs = [
                each
                for each in self._walks[key]
                if each.kernel == kernel and first.index <= each.sites[0].token.index <= token.index
            ]
        holder = macro.name if macro else function.name.text if function else None
        if (
            not holder
            or holder in followed
            or len(followed) == _MOST_CALLERS
            or (runs and LaunchSite(path, token, [], [], runs).most_threads)
        ):
            return runs
        uses = list(self._uses(path, holder, is_macro=bool(macro)))
        outer = [self._runs(*use, kernel, followed | {holder}) if use[1] else [] for use in uses]
        return [each for found in outer for each in found] if uses and all(outer) else runs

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


def _launch_macro(name: Token) -> Token:
    """The bracket of the `hipLaunchKernelGGL` whose first argument the name is."""
    token = name.previous
    while token.text in _WRAPPERS or (token.is_name and token.next.text == "::"):
        if token.previous.text == "hipLaunchKernelGGL":
            return token
        token = token.previous
    return NO_TOKEN


def _after_first(opener: Token) -> list[list[Token]]:
    return _split(opener, closing(opener))[1:]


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
