"""What a tree's own `#define` lines tell about the macros that choose between vendors.

A macro that only a HIP arm turns on is a ROCm switch, whatever its name. One that is named like a switch, and that
the tree itself sets, is worth what the tree says. One that only another architecture or toolkit turns on is off,
and a name for an architecture's number is worth that number.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from warp2wave.meaning.tree.index import Index
from warp2wave.meaning.tree.outline import Placed
from warp2wave.syntax.arms import Arm, Arms, Side
from warp2wave.syntax.compilers import (
    Assumptions,
    Compilation,
    OwnMacro,
    Pass,
    is_hip_predefined,
    is_hip_switch,
)
from warp2wave.syntax.conditions import MacroState, evaluate
from warp2wave.syntax.directives import Macro

_Definition = tuple[Arm, int | MacroState]
# `HIP_JOINT` is about something else; `USE_HIP` and `HIP_ENABLED` are not.
_OTHER_SUBJECT = re.compile(r"HIP_(?!.*(?:ENABLE|BUILD|BACKEND|PLATFORM|SUPPORT|FOUND|AVAILABLE|MODE|COMPIL|TARGET))")
# The arms that these select are general CUDA code, which a flag can select on NVIDIA too.
_TURNS_FEATURE_OFF = re.compile(r"(?:^|_)(?:NO|DISABLED?|WITHOUT|FALLBACK|NDEBUG)(?:_|$)")
_TARGET_MACRO = re.compile(r"^(?:__)?(?:CU|CCCL)\w*(?:ARCH|VER)")
_ARCHITECTURE = ("__CUDA_ARCH__", "W2W_CUDA_ARCH")
_NUMBERS_VENDORS = re.compile(r"VENDOR|BACKEND|PLATFORM")


Definitions = dict[str, list[Placed[Macro]]]


def find_tested_macros(index: Index, assumptions: Assumptions) -> Iterator[tuple[str, Definitions]]:
    """Each file that tests macros which may be such, with the definitions that it can see."""
    candidates = {
        name: [*definitions, *index.nvidia_only_macros.get(name, ())]
        for name, definitions in index.macros.items()
        if (is_hip_switch(name) or any(each.side is Side.HIP or each.is_dead for each in definitions))
        and not is_hip_predefined(name)
    }
    for name, unbuilt in index.nvidia_only_macros.items():
        if any(each.is_ignored for each in unbuilt) and not is_hip_predefined(name):
            candidates[name] = [*index.macros.get(name, ()), *unbuilt]
    with_numbers = {name: found for name, found in index.macros.items() if _is_architecture(found)} | candidates
    for path, outline in index.outlines.items():
        wanted = candidates if outline.tested.keys().isdisjoint(_ARCHITECTURE) else with_numbers
        names = sorted((outline.tested.keys() & wanted.keys()) - assumptions.defines.keys())
        visible = index.compiled_with(path) if names else frozenset()
        found = {name: placed for name in names if (placed := [e for e in wanted[name] if e.path in visible])}
        if found:
            yield path, found


def judge_macros(
    index: Index, assumptions: Assumptions, path: str, tested: Definitions, arms_of: Callable[[str], Arms]
) -> Assumptions:
    """Those under which to read the file."""
    own = {}
    for name, placed in tested.items():
        if not all(each.item.parameters is None and name not in index.outlines[each.path].undefined for each in placed):
            continue
        definitions = [(arms_of(each.path).at(each.offset), _value(index, each.item.body, path)) for each in placed]
        if _is_set_under_nvcc(name, definitions, assumptions) or _follows_ignored_arm(name, placed):
            macro: OwnMacro | None = OwnMacro(_states(name, definitions, assumptions), is_switch=False)
        elif any(each.side is Side.HIP for each in placed):
            macro = _derived_switch(name, definitions, assumptions)
        elif _is_architecture(placed):
            is_set = index.precedes(placed[0], path, index.outlines[path].tested[name])
            macro = OwnMacro(_states(name, definitions, assumptions), is_switch=False) if is_set else None
        elif not is_hip_switch(name):
            is_off = _is_for_other_target(definitions)
            macro = OwnMacro(_states(name, definitions, assumptions), is_switch=False) if is_off else None
        else:
            is_set = any(index.precedes(each, path, index.outlines[path].tested[name]) for each in placed)
            macro = _set_by_tree(name, definitions, assumptions) if is_set else None
        if macro:
            own[name] = macro
    return replace(assumptions, own_macros=own) if own else assumptions


def _is_set_under_nvcc(name: str, definitions: list[_Definition], assumptions: Assumptions) -> bool:
    """Then it is no switch to ignore, however it is spelled."""
    values = (value for arm, value in definitions if not arm.is_dead and (value != 0 or not _is_default(name, arm)))
    return assumptions.is_ignored(name) and any(True for _ in values)


def _follows_ignored_arm(name: str, placed: list[Placed[Macro]]) -> bool:
    """Whether only such arms turn it on, so that it stays off."""
    is_off = (each.is_ignored or each.item.body == ("0",) for each in placed)
    is_own = not is_hip_switch(name) and not _TURNS_FEATURE_OFF.search(name)
    return is_own and any(each.is_ignored for each in placed) and all(is_off)


def _is_architecture(definitions: list[Placed[Macro]]) -> bool:
    only, *others = definitions
    return not others and only.is_certain and bool(re.fullmatch(r"(?:[2-9]|1\d)\d0", "".join(only.item.body)))


def _is_for_other_target(definitions: list[_Definition]) -> bool:
    """Whether it is otherwise undefined, or 0."""
    turning_on = [arm for arm, value in definitions if arm.is_dead or value != 0]
    return bool(turning_on) and all(arm.is_dead and _needs_other_target(arm) for arm in turning_on)


def _needs_other_target(arm: Arm) -> bool:
    return any(_TARGET_MACRO.search(word) for each in arm.lineage() for word in each.condition)


def _value(index: Index, body: tuple[str, ...], path: str) -> int | MacroState:
    def literal(name: str) -> int | MacroState:
        bodies = {each.item.body for each in index.macros_seen_by(path, name)}
        inner = evaluate(bodies.pop(), lambda _: MacroState.UNKNOWN) if len(bodies) == 1 else None
        return MacroState.UNKNOWN if inner is None else inner

    value = evaluate(body, literal)
    return MacroState.DEFINED if value is None else value


def _derived_switch(name: str, definitions: list[_Definition], assumptions: Assumptions) -> OwnMacro | None:
    states = _states(name, definitions, assumptions)
    on_nvidia = [state for (_, amd, _), state in states.items() if not amd]
    is_flag = all(state in (0, MacroState.UNDEFINED) for state in on_nvidia)
    is_number = _NUMBERS_VENDORS.search(name) and all(isinstance(state, int) for state in on_nvidia)
    if _TURNS_FEATURE_OFF.search(name) or not (is_flag or is_number):
        return None
    needs = [arm.hip_switch for arm, _ in definitions if arm.side is Side.HIP]
    return OwnMacro(states, is_switch=True, needs=needs[0] if all(needs) else None)


def _set_by_tree(name: str, definitions: list[_Definition], assumptions: Assumptions) -> OwnMacro | None:
    values = {value for _, value in definitions}
    is_switch = not _OTHER_SUBJECT.match(name) and values <= {0, 1, MacroState.DEFINED}
    if all(_is_default(name, arm) for arm, _ in definitions):  # a flag can still set it
        return None if values <= {0, 1, MacroState.DEFINED} else OwnMacro({}, is_switch=False)
    if is_switch and (values != {0} or not any(arm.is_certain for arm, _ in definitions)):
        return None
    return OwnMacro(_states(name, definitions, assumptions), is_switch)


def _is_default(name: str, arm: Arm) -> bool:
    """Whether the arm is that of `#ifndef NAME`."""
    words = [token.text for token in arm.directive.tokens[1:] if token.text not in "()"] if arm.directive else []
    return words in (["ifndef", name], ["if", "!", "defined", name])


def _states(
    name: str, definitions: list[_Definition], assumptions: Assumptions
) -> dict[tuple[Pass, bool, MacroState], int | MacroState]:
    def state(stage: Pass, amd: bool, switches: MacroState) -> int | MacroState:
        possible: set[int | MacroState] = set()
        for arm, value in sorted(definitions, key=lambda each: _is_default(name, each[0])):
            holder = arm.parent if arm.parent and _is_default(name, arm) else arm
            is_built = holder.is_built(stage, amd, switches)
            if is_built is not False:
                possible.add(value)
            if is_built:
                break
        else:
            by_flag = Compilation(assumptions, stage, amd, hip_switches=switches)(name)
            possible.add(by_flag if is_hip_switch(name) else MacroState.UNDEFINED)
        return possible.pop() if len(possible) == 1 else MacroState.UNKNOWN

    return {key: state(*key) for key in product(Pass, (False, True), (MacroState.UNKNOWN, MacroState.DEFINED))}
