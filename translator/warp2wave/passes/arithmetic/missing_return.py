"""A function that returns a value can reach its end without a `return`.

g++ and nvcc warn, and such a call returns as long as its result is not used. clang takes the end for unreachable, so
the program crashes, or runs on into other code. `return {};` is added where the type is known to allow it,
and takes the place of a bare `return;` in device code.
"""

from collections.abc import Iterator
from dataclasses import replace

from warp2wave.core.edits import COPIED, Copy, Edit, insert
from warp2wave.core.outcomes import Change, Problem, error, warning
from warp2wave.engine.unit import Unit
from warp2wave.meaning.intervals import UNKNOWN, Sort
from warp2wave.meaning.ranges import ranges
from warp2wave.meaning.written_types import result_type
from warp2wave.syntax.bodies import Body, descendants, text_of
from warp2wave.syntax.brackets import arguments, closing, enclosing, statement_start, top_level
from warp2wave.syntax.endings import Endings
from warp2wave.syntax.expressions import ASSIGNMENTS, STEPS, words
from warp2wave.syntax.functions import lambda_around
from warp2wave.syntax.tokens import Token

_NEVER_RETURN = frozenset(
    {"exit", "_exit", "_Exit", "quick_exit", "abort", "terminate", "longjmp", "pthread_exit", "rethrow_exception"}
    | {"unreachable", "__builtin_unreachable", "__builtin_trap", "__trap", "trap", "__assert_fail"}
    | {"W2W_NOT_PORTED"}
)
_MARKS_NO_RETURN = frozenset({"noreturn", "__noreturn__", "_Noreturn"})
_NO_RESULT = frozenset({"void", "__global__", "naked"}) | _MARKS_NO_RETURN
_MOST_ARMS = 3


def check(unit: Unit) -> Iterator[Change | Problem]:
    for written, body in _bodies(unit):
        last = closing(body)
        if words(written) in ([], ["void"]) or not last or not unit.is_translated(last) or unit.file.arm(last).is_dead:
            continue
        yield from _bare_returns(unit, written, body)
        if _ends_in_return(unit, body, last) or not _has_result(unit, written) or not _can_end(unit, body, last):
            continue
        has_return = bool(unit.file.between("return", body, last))
        if _has_empty_value(unit, written):
            yield _added(unit, last, *_empty_value(unit, written))
        elif _is_assignment(unit, written, body):
            yield _added(unit, last, "*this")
        elif not has_return and _is_class_or_reference(unit, written):
            # A host's template may have no instance, as in much of a vendored library.
            is_optional = unit.templates.parameters_around(body) and not unit.in_device_code(last)
            problem = (warning if is_optional else error)(
                last, "this function returns no value, so clang deletes its end", "return one, or make it void"
            )
            yield replace(problem, is_unused=bool(unit.unused_part(last)))
        elif not _ends_in_choice(last) and (has_return or words(written) != ["auto"]):
            message = "this function can end without a `return`, and clang deletes the code that leads there"
            problem = warning(last, message, "return a value, or call `abort()` if the end cannot be reached")
            yield replace(problem, is_unused=bool(unit.unused_part(last)))


def _bare_returns(unit: Unit, written: list[Token], body: Token) -> Iterator[Change | Problem]:
    """nvcc allows `return;` in a device function that has a result."""
    function = unit.file.function_of(body)
    if not function or function.body is not body or not unit.is_device_function(function):
        return
    for word in unit.file.between("return", body, function.last):
        is_bare = word.next.text == ";" and not lambda_around(word, function) and not unit.file.arm(word).is_dead
        if is_bare and unit.is_translated(word) and _has_result(unit, written) and "auto" not in words(written):
            if _has_empty_value(unit, written):
                yield Change(word, [insert(word.end, " {}")])
            elif _is_class_or_reference(unit, written):  # a template's type may be void
                yield error(word, "this `return` gives no value, which clang refuses", "return one")


def _bodies(unit: Unit) -> Iterator[tuple[list[Token], Token]]:
    """Each with its result's type. A lambda counts if it states that."""
    for function in unit.file.blocks.functions:
        is_special = function.name.text in ("main", function.owner) or function.name.previous.text in ("~", "operator")
        is_class = closing(function.parameters).next.text in (">", ",")  # with brackets among its base's arguments
        if not (is_special or is_class) and _NO_RESULT.isdisjoint(set(words(function.specifiers)) - {"void"}):
            yield result_type(function), function.body
    for arrow in unit.file.spellings.get("->", ()):
        parameters = enclosing(arrow.previous) if arrow.previous.text == ")" else arrow
        if parameters.previous.text in ("]", "__device__") and parameters.text == "(" and arrow.run is unit.file.code:
            body = next((token for token in arrow.following() if token.text in "{;()="), arrow)
            if body.text == "{":
                yield arrow.until(body), body


def _ends_in_return(unit: Unit, body: Token, last: Token) -> bool:
    """As nearly all do, which spares them a parse."""
    final = last.previous.previous
    while final.index > body.index and final.text != ";" and (final.text, final.previous.text) != ("return", ";"):
        if final.text == "return":
            break
        final = (enclosing(final) if final.text in ")]}" else final).previous
    is_plain = final.text == "return" and final.previous.text in ";{}" and last.previous.text == ";"
    return is_plain and not unit.file.arms.changes_between(final.previous.start, last.start)


def _has_result(unit: Unit, written: list[Token]) -> bool:
    """A name that is out of view may stand for `void`, or be no type at all."""
    if written[-1].text in ("*", "&"):
        return True
    spelled = unit.words_of(written)
    aliased = {word for name in spelled for target in unit.visible.aliased(name) for word in target}
    is_known = ranges(unit).types.spelled(words(written)) != UNKNOWN or _is_scalar_name(unit, written[-1].text)
    is_named = is_known or written[0].text in ("std", "auto")
    return is_named and _NO_RESULT.isdisjoint(spelled | aliased) and not any("enable_if" in word for word in spelled)


def _can_end(unit: Unit, body: Token, last: Token) -> bool:
    def never_returns(name: str) -> bool:
        declared = (
            statement_start(use).until(closing(use.next).next.next) for use in unit.visible.outside_bodies(name)
        )
        return name in _NEVER_RETURN or any(not _MARKS_NO_RETURN.isdisjoint(unit.words_of(each)) for each in declared)

    for parsed in _readings(unit, body.through(last)):
        block = next((node for node in descendants(parsed.root) if node.type == "compound_statement"), None)
        if block is None or block.end_byte < len(parsed.text):
            continue
        final = block.named_children[-1:]
        # A macro that is out of view may hold the `return`, or throw.
        is_hidden = final and any(word in text_of(final[0]).partition("(")[0] for word in ("RETURN", "THROW", "ERROR"))
        if not is_hidden and Endings(never_returns).can_end(block):
            return True
    return False


def _readings(unit: Unit, tokens: list[Token]) -> Iterator[Body]:
    """With each arm of its `#if` chains, and without those that have no `#else`."""
    yield (first := Body(unit.file, tokens, unit.visible.macro))
    if first.undecided:
        yield from (Body(unit.file, tokens, unit.visible.macro, choice) for choice in range(1, _MOST_ARMS))
        optional = {token for token in first.undecided if unit.file.arm(token).chain[-1].condition}
        yield Body(unit.file, [token for token in tokens if token not in optional], unit.visible.macro)


def _ends_in_choice(last: Token) -> bool:
    """Whether it is a `switch` or an assertion that stands last, by which its author holds the end unreachable."""
    statements = [t for t in top_level(enclosing(last).next) if t.index < last.index and t.is_name]
    final = next((t for t in reversed(statements) if t.previous.text in ";{}"), last)
    return final.text == "switch" or "assert" in final.text.lower() or final.text.isupper()


def _is_scalar_name(unit: Unit, name: str) -> bool:
    row = unit.tables.names.get(name)
    is_enum = any("enum" in words(statement_start(use).through(use)) for use in unit.visible.outside_bodies(name))
    return is_enum or bool(row and row.kind == "types") or name in ("hipError_t", "ssize_t")


def _has_empty_value(unit: Unit, written: list[Token]) -> bool:
    if written[-1].text in ("&", "&&"):
        return False
    result, name = ranges(unit).types.spelled(words(written)), written[-1].text
    if result.sort in (Sort.INTEGER, Sort.FLOATING) or result.element or _is_scalar_name(unit, name):
        return True
    is_container = written[0].text == "std" and written[2].text in ("string", "vector")
    return is_container or (result.sort is Sort.OTHER and ranges(unit).types.is_plain_class(result.type_name))


def _empty_value(unit: Unit, written: list[Token]) -> tuple[str, Copy | None]:
    """C has no `return {};`, so what it reads gets a spelling that both languages take."""
    is_read_by_c = unit.project.is_c_source(unit.path) or unit.project.is_reached_from_c(unit.path)
    if not is_read_by_c or "::" in words(written):
        return "{}", None
    result = ranges(unit).types.spelled(words(written))
    if result.sort in (Sort.INTEGER, Sort.FLOATING) or (result.element and not result.type_name):
        return "0", None
    first = written[0].previous if written[0].previous.text in ("struct", "union", "enum") else written[0]
    zero = "0" if _is_scalar_name(unit, written[-1].text) and result.sort is not Sort.OTHER else "{0}"
    return f"({COPIED}){zero}", Copy(first.start, written[-1].end)


def _is_assignment(unit: Unit, written: list[Token], body: Token) -> bool:
    """Whether it is a class's `=`, `+=` or `++`, or their kin, which gives a reference to the class."""
    function = unit.file.function_of(body)
    if not function or function.body is not body or words(written) != [function.owner, "&"]:
        return False
    symbol, count = (
        function.title.removeprefix("operator"),
        len(list(filter(None, arguments(function.parameters) or ()))),
    )
    return (symbol in ASSIGNMENTS and count == 1) or (symbol in STEPS and not count)


def _is_class_or_reference(unit: Unit, written: list[Token]) -> bool:
    return written[-1].text in ("&", "&&") or ranges(unit).types.spelled(words(written)).sort is Sort.OTHER


def _added(unit: Unit, last: Token, value: str, copy: Copy | None = None) -> Change:
    source = unit.source
    start = source.line_start(last.start)
    indent = source.text[start : last.start]
    if indent.strip():
        text = " " * (not indent[-1].isspace()) + f"return {value}; "
        return Change(last, [Edit(last.start, last.start, text, copy=copy)])
    first = enclosing(last).next
    inner = source.text[source.line_start(first.start) : first.start]
    inner = inner if first is not last and inner.isspace() else indent + "    "
    return Change(last, [Edit(start, start, f"{inner}return {value};{source.newline}", copy=copy)])
