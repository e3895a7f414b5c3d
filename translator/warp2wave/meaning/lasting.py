"""Whether the variables that a returned view refers to can be given storage in the function's caller."""

from collections.abc import Iterator

from warp2wave.meaning.addresses import Addresses
from warp2wave.meaning.model import Model
from warp2wave.meaning.written_types import written_before
from warp2wave.syntax.brackets import (
    after_template_arguments,
    arguments,
    closing,
    enclosing,
    last_before,
    statement_start,
    top_level,
)
from warp2wave.syntax.expressions import words
from warp2wave.syntax.functions import Function, lambda_around
from warp2wave.syntax.tokens import Token

FORCING_INLINE = frozenset({"__forceinline__", "always_inline"})
_UNCOPIED = frozenset({"constexpr", "volatile", "alignas", "__align__", "__attribute__"})
_DEEPEST_CALLER = 8


def is_forced_inline(model: Model, function: Function) -> bool:
    return not FORCING_INLINE.isdisjoint(model.words_of(function.specifiers))


def variables_to_keep(model: Model, function: Function, returned: list[Token]) -> list[Token]:
    """With all others that those may refer to. It is empty if some cannot be kept."""
    variables = sorted({*returned, *_addressed(model, function)}, key=lambda each: each.start)
    can_keep = "constexpr" not in words(function.specifiers) and _ends_in_callers(model, function, 0)
    return variables if returned and can_keep and all(_can_copy(model, function, each) for each in variables) else []


def _addressed(model: Model, function: Function) -> Iterator[Token]:
    for use in function.body.until(function.last):
        if (
            use.is_name
            and (declarator := model.variables.declarator(use))
            and declarator.previous.text not in ("&", "&&")
        ):
            is_array = declarator.next.text == "[" and declarator.index > function.body.index
            is_taken = use.previous.text == "&" and use.previous.previous.text in (*"(,={?:", "return")
            if (is_array or is_taken) and {"static", "__shared__"}.isdisjoint(words(_statement(declarator))):
                yield declarator


def _statement(token: Token) -> list[Token]:
    return statement_start(token).through(last_before(token, frozenset(";")))


def _can_copy(model: Model, function: Function, name: Token) -> bool:
    """It is alone in a statement of the body, and nothing could tell it from a reference to a copy of its bytes."""
    if name.index < function.body.index or enclosing(name).text != "{" or lambda_around(name, function):
        return False
    statement, uses = _statement(name), model.file.between(name.text, name.next, function.last)
    return (
        all(each.text != "," for each in top_level(name) if each.index <= statement[-1].index)
        and statement[0].previous.text in ";{}"
        and _UNCOPIED.isdisjoint(words(statement))
        and not any(use.index <= statement[-1].index or use.previous.previous.text == "decltype" for use in uses)
        and not any(_copies_itself(model, each.text) for each in written_before(name) if each.is_name)
    )


def _copies_itself(model: Model, kind: str) -> bool:
    constructors = (each.function for each in model.visible.definitions(kind) if each.function.owner == kind)
    has_own_copy = any(kind in words(part) for each in constructors for part in arguments(each.parameters) or ())
    return has_own_copy or bool(model.visible.definitions(f"~{kind}"))


def _ends_in_callers(model: Model, function: Function, depth: int) -> bool:
    """Whether it has callers in view, and each that may pass the address on in its turn is inlined too."""
    is_called = False
    for user, use in model.uses_in_view(function.name.text):
        holder = user.file.function_of(use)
        if holder and use is holder.name:
            continue
        if not holder or after_template_arguments(use).text != "(" or depth > _DEEPEST_CALLER:
            return False
        is_called, scope = True, lambda_around(use, holder)
        if user.is_kernel(holder) and not scope:
            continue
        may_return = any(lambda_around(each, holder) is scope for each, _ in Addresses(user, holder).returns())
        is_inlined = not scope and is_forced_inline(user, holder)
        if (may_return or _may_store(user, holder, use)) and not (
            is_inlined and _ends_in_callers(user, holder, depth + 1)
        ):
            return False
    return is_called


def _leads_out(model: Model, holder: Function, name: Token) -> bool:
    """Whether it is a parameter through which a callee could store something for the holder's caller."""
    declarator = model.variables.declarator(name)
    written = next((words(part) for part in arguments(holder.parameters) or () if declarator in part), [])
    marks = sum(map(written.count, ("*", "&", "&&")))
    return marks > ("const" in written)


def _may_store(model: Model, holder: Function, call: Token) -> bool:
    """Whether the result, or a local made from it, is assigned, initialises a member, or meets a way out."""
    pending, seen = [(call, closing(after_template_arguments(call)))], set[Token]()
    while pending:
        first, last = pending.pop()
        if first.index < holder.body.index:
            return True
        while last.next.text == "." or (last.next.text, last.next.next.text) == ("(", ")"):
            last = last.next.next
        is_element = last.next.text in ("[", "(", "->") or first.previous.text == "*"
        if is_element and first.previous.text != "&":
            continue
        start = statement_start(first)
        while start.previous.text == "{" and start.previous.previous.text in ("=", "(", ","):  # a list of values
            start = statement_start(start.previous)
        before = start.through(first)
        declared = next((each for each in before if model.variables.declarator(each) is each), None)
        whole = start.through(last_before(start, frozenset(";")))
        if (not declared and "=" in words(before)) or any(_leads_out(model, holder, each) for each in whole):
            return True
        if declared and declared not in seen:
            seen.add(declared)
            uses = model.file.between(declared.text, first, holder.last)
            pending += ((use, use) for use in uses if model.variables.declarator(use) is declared)
    return False
