"""Which kernels keep their asynchronous copies in a queue, and how that gets to each copy, commit and wait.

A wait that lacked the queue would store nothing. So a kernel has one only if all that it may reach can be handed it.
Each file takes its edits from the kernel's one plan, and so they agree.
"""

from dataclasses import dataclass, field

from warp2wave.core.edits import Edit
from warp2wave.engine.suppressions import is_switched_off
from warp2wave.engine.unit import Unit
from warp2wave.flow.copy_landings import COMMITS, STARTS, WAITS
from warp2wave.meaning.kernel_heads import KERNEL
from warp2wave.meaning.model import Model
from warp2wave.meaning.tree.project import Project
from warp2wave.meaning.unknown import TooLargeError
from warp2wave.meaning.unseen_calls import calls_out_of_view, leads_within_kernel, unseen_way
from warp2wave.meaning.visible import Definition
from warp2wave.passes.adapting import FIRST_RANK, is_opened_with
from warp2wave.passes.added_parameters import (
    appended,
    can_gain_parameter,
    is_plain_call,
    omitted_defaults,
    parameter_added,
)
from warp2wave.passes.inlining import NOT_INLINED
from warp2wave.portable.spelling import ON_NVIDIA
from warp2wave.ptx.statements import brackets
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import after_template_arguments, enclosing, inside_of, statement_start
from warp2wave.syntax.control import lambda_body
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, class_name
from warp2wave.syntax.marks import ASM_KEYWORDS, PTX_COPY_ARRIVAL
from warp2wave.syntax.tokens import Token

OPENER, QUEUE = "W2W_QUEUED_COPIES", "w2w_copies"
HANDED = STARTS | COMMITS | WAITS
# On NVIDIA these commit or complete the same copies. The last three are pieces of PTX that a macro may quote.
_QUEUELESS = frozenset(
    {"memcpy_async", "producer_commit", "consumer_wait", "pipeline_producer_commit", "pipeline_consumer_wait_prior"}
    | {PTX_COPY_ARRIVAL, "__pipeline_arrive_on", "cp_async_mbarrier_arrive", "cp_async_mbarrier_arrive_noinc"}
    | {"commit_group", "wait_group", "wait_all"}
)
_OF_GROUPS = frozenset({"wait", "wait_prior"})
Position = tuple[str, int]  # a file, and an offset in it


class _ObstacleError(Exception):
    """Says why a kernel cannot have a queue."""


@dataclass
class QueuePlan:
    obstacle: str = ""
    functions: set[Position] = field(default_factory=set)  # the kernel and all that it hands the queue, by their bodies
    statements: set[Position] = field(default_factory=set)  # of PTX
    edits: set[tuple[str, Edit]] = field(default_factory=set)  # that add a parameter or an argument


def plans_of(project: Project, path: str) -> dict[int, QueuePlan]:
    """For each kernel of the file that starts copies, by the offset of its body."""

    def find() -> dict[int, QueuePlan]:
        unit = Unit(project, path)  # a new one, so that its limits do not depend on what other rules have asked
        starts = STARTS | {"memcpy_async", OPENER}
        may_copy = unit.is_cuda and not unit.is_of_library and unit.visible.mentions(*starts)
        functions = unit.near_reach.functions(starts) if may_copy else []
        kernels = (each for each in functions if unit.is_kernel(each) and unit.is_translated(each.name))
        return {kernel.body.start: plan for kernel in kernels if (plan := _plan(unit, kernel))}

    return project.remember((plans_of, path), find)


def plans_through(model: Model) -> list[QueuePlan]:
    """Those that may have a part in the file."""

    def find() -> list[QueuePlan]:
        paths = model.index.naming(model.index.compiled_with(model.path), *model.project.standing_for(KERNEL))
        return [plan for path in sorted(paths) for plan in plans_of(model.project, path).values() if not plan.obstacle]

    return model.remember(plans_through, find)


def queue_of(model: Model, keyword: Token) -> str:
    """Its name, if the `asm` statement is handed one."""
    texts, end = (text for mark in HANDED for text in model.file.marks.get(mark, ())), brackets(keyword)[1].start
    plans = plans_through(model) if any(keyword.start < text.start < end for text in texts) else []
    return QUEUE * any((model.path, keyword.start) in plan.statements for plan in plans)


def _plan(unit: Unit, kernel: Function) -> QueuePlan | None:
    """None if it turns out to start no copy."""
    try:
        return _Planner(unit).plan(kernel)
    except (_ObstacleError, TooLargeError) as obstacle:
        return QueuePlan(str(obstacle))


class _Planner:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._plan = unit, QueuePlan()
        self._words = HANDED | _QUEUELESS | {QUEUE}
        self._words |= _OF_GROUPS if unit.visible.mentions("cooperative_groups") else set()
        self._leads = leads_within_kernel(unit, self._words)
        self._found, self._followed = set[str](), set[str]()

    def plan(self, kernel: Function) -> QueuePlan | None:
        unit = self._unit
        self._enter_function(unit, kernel)
        if not is_opened_with(kernel, OPENER):
            if STARTS.isdisjoint(self._found):
                return None
            if WAITS.isdisjoint(self._found):
                raise _ObstacleError("no wait is in view")
            if name := next((each for each in calls_out_of_view(unit, kernel) if self._sounds_like_ours(each)), ""):
                raise _ObstacleError(f"`{name}` is defined outside the tree")
            if not unit.project.ported_files.isdisjoint(unit.visible.paths):
                raise _ObstacleError("code that was ported earlier may hold a wait")
        if name := unseen_way(unit, kernel, self._words - _OF_GROUPS):
            raise _ObstacleError(f"a wait may lie behind `{name}`, which cannot be followed")
        return self._plan

    def _sounds_like_ours(self, name: str) -> bool:
        """A library that is ported by itself may have its own wrappers."""
        return name not in self._words and any(part in name.lower() for part in ("wait", "commit", "async"))

    def _enter_function(self, model: Model, function: Function) -> None:
        if function.body.text != "{" or model.includes_within(function):
            raise _ObstacleError(f"the body of `{function.title}` is not in plain view")
        self._plan.functions.add((model.path, function.body.start))
        self._enter(model, function.name, function.body.through(function.last))

    def _enter_macro(self, name: str) -> None:
        for placed in self._unit.index.macros[name]:
            if placed.path in self._unit.visible.paths:
                model, macro = self._unit.of_file(placed.path), placed.item
                directive = next(each for each, own in model.file.macros.items() if own.start == macro.start)
                body = directive.tokens[len(directive.tokens) - len(macro.body) :]
                self._enter(model, directive.subject, [t for t in body if t.text not in (macro.parameters or ())])

    def _enter(self, model: Model, title: Token, tokens: list[Token]) -> None:
        if model.is_of_library:
            raise _ObstacleError(f"`{title.text}` belongs to a library")
        if is_switched_off(model, title, (tokens or [title])[-1]):
            raise _ObstacleError(f"`{title.text}` is not translated")
        marks = [(token, mark) for mark in self._words for token in model.file.marks.get(mark, ())]
        marked = {token for token, _ in marks}
        for token in (each for each in tokens if each in marked or self._is_lead(model, each)):
            if model.file.side(token) is Side.NVIDIA or enclosing(enclosing(token)).previous.text == ON_NVIDIA:
                continue
            if not model.is_translated(token) and not model.file.arm(token).is_dead:
                raise _ObstacleError(f"`{title.text}` has code for one vendor")
            if _is_out_of_scope(token, title):
                raise _ObstacleError("a local class, or a lambda with no default capture, copies or waits")
            if token in marked:
                self._hand_to_ptx(model, token, {mark for each, mark in marks if each is token})
            else:
                self._hand_to_name(model, token)

    def _is_lead(self, model: Model, name: Token) -> bool:
        if name.text in self._words:
            return name.text != QUEUE and not model.variables.declarator(name)
        is_ours = name.previous.text == "::" and name.previous.previous.text in ("w2w", "ptx")
        is_ours = is_ours and model.path in model.project.ported_files
        return name.text in self._leads and not is_ours and not model.variables.declarator(name)

    def _hand_to_ptx(self, model: Model, text: Token, marks: set[str]) -> None:
        before = enclosing(text).previous
        keyword = before if before.text in ASM_KEYWORDS else before.previous
        if PTX_COPY_ARRIVAL in marks:
            raise _ObstacleError("an `mbarrier` completes them")
        if keyword.text not in ASM_KEYWORDS:
            raise _ObstacleError("a macro assembles their PTX")
        self._found |= marks
        self._plan.statements.add((model.path, keyword.start))

    def _hand_to_name(self, model: Model, name: Token) -> None:
        visible, opener = self._unit.visible, after_template_arguments(name)
        is_new, is_macro = name.text not in self._followed, bool(visible.macros(name.text))
        found = [] if visible.is_common(name.text) else visible.definitions(name.text)
        self._followed.add(name.text)
        if name.text in HANDED and opener.text == "(" and not (is_macro or found):
            self._found.add(name.text)
            has_more = opener.next.text != ")"
            code = self._unit.on_amd(QUEUE + "," * has_more) + " " * has_more
            self._add(model, opener, Edit(opener.end, opener.end, code, FIRST_RANK))
        elif name.text in self._words and not (found and name.text in self._leads):
            raise _ObstacleError(f"`{name.text}` takes no queue")
        elif is_macro and not found:
            if is_new:
                self._enter_macro(name.text)
        elif is_macro or name.text in self._words & (_OF_GROUPS | {"memcpy_async"}) or not is_plain_call(name, found):
            raise _ObstacleError(f"`{name.text}` is not plainly called as a free function")
        else:
            for each in found if is_new else ():
                self._hand_to_function(each)
            self._hand_to_call(model, opener, found)

    def _hand_to_function(self, definition: Definition) -> None:
        model, function = self._unit.of_file(definition.path), definition.function
        if not can_gain_parameter(model, function):
            raise _ObstacleError(f"`{function.title}` is no free device function with fixed parameters")
        if not model.words_of(function.specifiers).isdisjoint(NOT_INLINED):
            raise _ObstacleError(f"`{function.title}` is kept out of line")
        lambdas = map(lambda_body, model.file.between("[", function.body, function.last))
        if "auto" in words(function.specifiers) and any(lambdas):
            raise _ObstacleError(f"`{function.title}` may return a lambda")
        self._add(model, function.parameters, parameter_added(self._unit, function, f"w2w::copy_queue {QUEUE}"))
        self._enter_function(model, function)

    def _hand_to_call(self, model: Model, opener: Token, found: list[Definition]) -> None:
        defaults = [] if _has_queue(opener) else omitted_defaults(model, opener, found)
        if defaults is None:
            raise _ObstacleError(f"a call of `{found[0].function.title}` may leave out an argument")
        self._add(model, opener, appended(self._unit, opener, ", ".join([*defaults, QUEUE])))

    def _add(self, model: Model, opener: Token, edit: Edit) -> None:
        if not _has_queue(opener):
            self._plan.edits.add((model.path, edit))


def _has_queue(opener: Token) -> bool:
    return QUEUE in words(inside_of(opener))


def _is_out_of_scope(token: Token, title: Token) -> bool:
    """Within a function, only lambdas that capture by default let the queue through."""
    while (token := enclosing(token)).start > title.start:
        if token.text == "{" and (start := statement_start(token)).start > title.start:
            captures = next((each for each in start.through(token) if lambda_body(each) is token), None)
            is_closed = captures and not (captures.next.text in ("&", "=") and captures.next.next.text in (",", "]"))
            if is_closed or class_name(start) is not None:
                return True
    return False
