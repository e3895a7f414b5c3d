"""The arms of a file's `#if` chains, and which vendor's compiler builds each."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from warp2wave.syntax.compilers import (
    CUDA_COMPILER_MACROS,
    IGNORED,
    Assumptions,
    Compilation,
    Pass,
    is_hip_predefined,
)
from warp2wave.syntax.conditions import MacroState, both, evaluate
from warp2wave.syntax.directives import CONDITIONALS, Directive
from warp2wave.syntax.twins import does_same_job

_SEEKS_SUPPORT_HEADER = re.compile(r'__has_include\("(?:\.\./)*warp2wave/.+"\)')
_HIP_COUNTERPARTS = {"__CUDA_ARCH__": ("__HIP_DEVICE_COMPILE__",)}


class Side(Enum):
    SHARED = "shared"
    HIP = "built only for AMD"
    CUDA_DEFAULT = "built for AMD only without the project's ROCm switch"
    NVIDIA = "never built for AMD"


@dataclass(eq=False)
class Arm:
    assumptions: Assumptions
    directive: Directive | None = None  # None for the whole file
    parent: "Arm | None" = None
    chain: "list[Arm]" = field(default_factory=list)
    end: int = 0
    is_guard: bool = False
    has_hip_twin: bool = False  # another chain of the file does this one's job for HIP
    _activity: dict[object, bool | None] = field(default_factory=dict)

    @property
    def start(self) -> int:
        return self.directive.end if self.directive else 0

    @cached_property
    def condition(self) -> tuple[str, ...]:
        """With the names that the port gives to the macros that it ignores."""
        if not self.assumptions.ignores_rocm_arms:
            return self.written_condition
        return tuple(IGNORED * self.assumptions.is_ignored(word) + word for word in self.written_condition)

    @cached_property
    def is_ignored(self) -> bool:
        """Whether it is the project's own for ROCm, or lies in such a one, and the port takes CUDA's in its place."""
        ignores = any(word.startswith(IGNORED) for arm in self._through_self() for word in arm.condition)
        return (ignores and self.is_dead) or bool(self.parent and self.parent.is_ignored)

    @cached_property
    def written_condition(self) -> tuple[str, ...]:
        """Empty for `#else`, an include guard, the whole file, and a linked header's search for a support header."""
        if self.directive is None or self.is_guard or self.directive.keyword == "else":
            return ()
        if self.directive.keyword.endswith("def"):
            negation = ("!",) * self.directive.keyword.endswith("ndef")
            return (*negation, "defined", "(", self.directive.subject.text or "0", ")")
        words = tuple(token.text for token in self.directive.operands)
        return () if len(words) == 4 and _SEEKS_SUPPORT_HEADER.fullmatch("".join(words)) else words

    def lineage(self) -> "Iterator[Arm]":
        """This arm and those around it, innermost first."""
        arm: Arm | None = self
        while arm:
            yield arm
            arm = arm.parent

    @cached_property
    def requirements(self) -> frozenset[tuple[bool, tuple[str, ...]]]:
        """The conditions that must hold or fail. An arm is built wherever one with more requirements is."""
        own = {(arm is self, arm.condition) for arm in self._through_self() if arm.condition}
        return frozenset(own) | (self.parent.requirements if self.parent else frozenset())

    @cached_property
    def side(self) -> Side:
        if self.parent and self.parent.side in (Side.HIP, Side.NVIDIA):
            return self.parent.side
        if self.is_ignored:
            return Side.NVIDIA
        if not any(arm.mentions_hip or arm.has_hip_twin for arm in self.chain):
            return self.parent.side if self.parent else Side.SHARED
        if self._is_hip_only:
            return Side.HIP
        if self._built_by(Pass.DEVICE, Pass.HOST, amd=False):
            if not self._built_by(Pass.DEVICE, Pass.HOST, amd=True):
                return Side.NVIDIA
            if not self._built_by(Pass.DEVICE, Pass.HOST, amd=True, switches=MacroState.DEFINED):
                return Side.CUDA_DEFAULT
        return self.parent.side if self.parent else Side.SHARED

    @cached_property
    def keeps_cuda_macros(self) -> bool:
        """Whether the chain is sure to provide for HIP, so that nvcc's macros in this condition must stay undefined."""
        if self.has_hip_twin:
            return True
        if any(map(is_hip_predefined, self.condition)) and all(map(self._provides_for_hip, (Pass.DEVICE, Pass.HOST))):
            return True
        untranslated = Compilation(self.assumptions, Pass.DEVICE, amd=True, cuda_macros=False, is_mi300x=True)
        return any(arm._value(untranslated) for arm in self.later_hip_arms)

    @property
    def later_hip_arms(self) -> "list[Arm]":
        nvcc = self._compilation(Pass.DEVICE, False)
        later = self.chain[len(self._through_self()) :]
        return [arm for arm in later if arm.mentions_hip and arm._value(nvcc) is False]

    @cached_property
    def is_dead(self) -> bool:
        """Whether no compilation of the port builds it."""
        return not self._built_by(*Pass, amd=True)

    @property
    def is_never_built(self) -> bool:
        """For AMD: it is dead, or NVIDIA's alone."""
        return self.is_dead or self.side is Side.NVIDIA

    @cached_property
    def is_certain(self) -> bool:
        """Whether both of hipcc's passes build it, whatever the flags."""
        return all(self.is_active(stage) for stage in (Pass.DEVICE, Pass.HOST))

    @cached_property
    def only_in(self) -> Pass | None:
        """The one of hipcc's two passes that builds it, if the other does not."""
        passes = [stage for stage in (Pass.DEVICE, Pass.HOST) if self.is_active(stage) is not False]
        return passes[0] if len(passes) == 1 else None

    def is_active(self, stage: Pass) -> bool | None:
        """Whether one pass over the port builds it."""
        return self._active(self._compilation(stage, True))

    def is_built(self, stage: Pass, amd: bool, switches: MacroState = MacroState.UNKNOWN) -> bool | None:
        return self._active(self._compilation(stage, amd, switches))

    @cached_property
    def hip_switch(self) -> str | None:
        """The project's macro that must be defined for this HIP arm to be built, if it needs one."""
        if self.is_active(Pass.DEVICE):
            return None
        words = (word for outer in self.lineage() for arm in outer._through_self() for word in arm.condition)
        return next(filter(None, map(self.assumptions.flag_for, words)), None)

    @cached_property
    def mentions_hip(self) -> bool:
        return any(is_hip_predefined(word) or self.assumptions.is_switch(word) for word in self.condition)

    def _provides_for_hip(self, stage: Pass) -> bool:
        """Whether HIP's macros settle the condition, or else translating nvcc's would change nothing."""
        nvcc, port = self._compilation(stage, False), Compilation(self.assumptions, stage, amd=True, is_mi300x=True)
        original, translated = self._value(nvcc), self._value(port)
        untouched = self._value(port.without_cuda_macros())
        if translated == untouched or translated != original:
            return True
        return untouched != self._value(nvcc.without_cuda_macros()) and (untouched is not None or original is False)

    @property
    def _is_hip_only(self) -> bool:
        tests_hip = any(arm.mentions_hip for arm in self._through_self())
        return tests_hip and all(self._chosen(self._compilation(stage, False)) is False for stage in Pass)

    def _through_self(self) -> "list[Arm]":
        return self.chain[: self.chain.index(self) + 1] if self.chain else []

    def _compilation(self, stage: Pass, amd: bool, switches: MacroState = MacroState.UNKNOWN) -> Compilation:
        return Compilation(self.assumptions, stage, amd, hip_switches=switches)

    def _built_by(self, *stages: Pass, amd: bool, switches: MacroState = MacroState.UNKNOWN) -> bool:
        return any(self.is_built(stage, amd, switches) is not False for stage in stages)

    def _holds(self, compilation: Compilation) -> bool | None:
        if not self.condition:
            return True
        if compilation.amd and self.keeps_cuda_macros:
            compilation = compilation.without_cuda_macros()
        return self._value(compilation)

    def _value(self, compilation: Compilation) -> bool | None:
        value = evaluate(self.condition, compilation)
        return None if value is None else bool(value)

    def _chosen(self, compilation: Compilation) -> bool | None:
        chosen = self._holds(compilation)
        for earlier in self._through_self()[:-1]:
            holds = earlier._holds(compilation)
            chosen = both(chosen, None if holds is None else not holds)
        return chosen

    def _active(self, compilation: Compilation) -> bool | None:
        key = compilation.stage, compilation.amd, compilation.hip_switches
        if key not in self._activity:
            self._activity[key] = both(
                self._chosen(compilation), self.parent._active(compilation) if self.parent else True
            )
        return self._activity[key]


class Arms:
    def __init__(self, directives: list[Directive], length: int, assumptions: Assumptions) -> None:
        self.whole_file = current = Arm(assumptions, end=length)
        self.all: list[Arm] = []
        self._directives = directives
        self._starts, self._arms = [0], [current]
        for directive, following in zip(directives, [*directives[1:], None], strict=False):
            keyword = directive.keyword
            if keyword in CONDITIONALS and keyword.startswith("if"):
                current = self._open(Arm(assumptions, directive, current, [], length, _is_guard(directive, following)))
            elif current.parent and (keyword in CONDITIONALS or keyword == "else"):
                current.end, current.is_guard = directive.start, False
                current = self._open(Arm(assumptions, directive, current.parent, current.chain, length))
            elif current.parent and keyword == "endif":
                current.end, current = directive.start, current.parent
            else:
                continue
            self._starts.append(directive.start)
            self._arms.append(current)

    def at(self, offset: int) -> Arm:
        """The innermost arm at `offset`. A condition belongs to the arm that it opens."""
        return self._arms[bisect_right(self._starts, offset) - 1]

    def changes_between(self, start: int, end: int) -> bool:
        return bisect_right(self._starts, start) != bisect_right(self._starts, end)

    def mark_hip_twins(self, code_starts: list[int]) -> None:
        """Finds configuration blocks that come in pairs, one chain for nvcc and one for hipcc, as Eigen's do.

        `code_starts` are the offsets of all that is more than configuration.
        """

        def is_configuration(arm: Arm) -> bool:
            return len(arm.chain) == 1 and bisect_right(code_starts, arm.start) == bisect_right(code_starts, arm.end)

        blocks = list(filter(is_configuration, self.all))
        hip_blocks = [arm for arm in blocks if arm._is_hip_only]
        for arm in blocks:
            tested = CUDA_COMPILER_MACROS.intersection(arm.condition) if arm.condition[:1] == ("defined",) else ()
            wanted = {name for each in tested for name in _HIP_COUNTERPARTS.get(each, ("__HIPCC__", "__HIP__"))}
            twins = [other for other in hip_blocks if other is not arm and wanted.intersection(other.condition)]
            if twins:
                hip = [directive for other in twins for directive in self._within(other)]
                arm.has_hip_twin = does_same_job(self._within(arm), hip)

    def _within(self, arm: Arm) -> list[Directive]:
        return [directive for directive in self._directives if arm.start <= directive.start < arm.end]

    def _open(self, arm: Arm) -> Arm:
        arm.chain.append(arm)
        self.all.append(arm)
        return arm


def _is_guard(directive: Directive, following: Directive | None) -> bool:
    words = [token.text for token in directive.operands if token.text not in "()"]
    if directive.keyword == "if" and words[:2] == ["!", "defined"]:
        words = words[2:]
    elif directive.keyword != "ifndef":
        return False
    if following is None or following.keyword != "define":
        return False
    if is_hip_predefined(following.subject.text) or following.subject.text in CUDA_COMPILER_MACROS:
        return False
    return [token.text for token in following.operands] in (words, [*words, "1"])
