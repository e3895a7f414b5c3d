"""Starting a kernel with a statement that tells the host how to launch it. See `adapted_kernels.h`."""

from dataclasses import replace

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.model import Model
from warp2wave.syntax.brackets import after_template_arguments, inside_of
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.functions import BOUND_ATTRIBUTES, Function
from warp2wave.syntax.templates import split_parameters
from warp2wave.syntax.tokens import Token

PACKED = "W2W_PACKED_WARPS"
# In the order in which they run. Lanes that the spread map leaves idle must go before anything counts them.
OPENERS = (
    "W2W_LONE_WARPS",
    "W2W_SPREAD_WARPS",
    PACKED,
    "W2W_INTERLEAVED_WARPS",
    "W2W_WARPS_IN_STEP",
    "W2W_NAMED_BARRIERS",
    "W2W_LAUNCHES_KERNELS",
    "W2W_QUEUED_COPIES",
)
FIRST_RANK = -(2**40)  # of edits at the start of a body, and so before any that wraps its first statement


def is_opened_with(kernel: Function, macro: str) -> bool:
    return macro in kernel.body.run.texts[kernel.body.index : kernel.last.index]


def opening(unit: Unit, kernel: Function, macro: str, header: str, *arguments: str) -> Change:
    statement = unit.on_amd(f"{macro}({', '.join(arguments)});")
    edit = Edit(kernel.body.end, kernel.body.end, f" {statement}", FIRST_RANK + 1 + OPENERS.index(macro))
    # A portable tree lists its headers anew in each translation.
    edits = [] if is_opened_with(kernel, macro) else [edit]
    return Change(kernel.body, edits, header, also_includes=unit.on_amd_headers)


def marking(unit: Unit, kernel: Function, attributes: str) -> Edit:
    first = next(token for token in kernel.specifiers if unit.words_of([token]) & {"__global__", *BOUND_ATTRIBUTES})
    return Edit(first.start, first.start, f"{unit.on_amd(attributes)} ", rank=1)  # after any new #include


def opened_with(unit: Unit, kernel: Function, macro: str, header: str, *arguments: str) -> Change:
    """The macro is given the arguments, and last an expression for the kernel's address, to hand to `W2W_ADAPT`."""
    address, naming = address_of(unit, kernel)
    change = opening(unit, kernel, macro, header, *arguments, address)
    return replace(change, edits=[*naming, *change.edits])


def address_of(unit: Model, kernel: Function) -> tuple[str, list[Edit]]:
    """With the edits that name the template's parameters which have no name."""
    given, naming = list[str](), list[Edit]()
    head = next((token for token in kernel.specifiers if token.text == "template"), None)
    listed = head.next.until(after_template_arguments(head).previous) if head else []
    for place, part in enumerate(split_parameters(listed)):
        last = part[-1]
        is_named = len(part) > 1 and last.is_name and last.previous.text != "::" and last.text not in BUILTIN_TYPES
        name = last.text if is_named and last.text not in ("class", "typename") else f"W2WParameter{place}"
        naming += [Edit(last.end, last.end, f" {name}")] * (name != last.text)
        given.append(name + "..." * ("..." in (last.text, last.previous.text)))
    # The first pack would take all that follow, so those are deduced from the kernel's type.
    named = next((place + 1 for place, each in enumerate(given) if each.endswith("...")), len(given))
    given, is_deduced = given[:named], named < len(given)
    name = spelled(kernel.name.through(kernel.parameters.previous)) + (f"<{', '.join(given)}>" if given else "")
    # A prototype that does not match its kernel is an overload too.
    lists = (use.next for use in unit.visible.outside_bodies(kernel.name.text) if use.next.text == "(")
    forms = {tuple(token.text for token in inside_of(opener)) for opener in lists}
    if len(forms) < 2 and len(unit.visible.definitions(kernel.name.text)) < 2 and not is_deduced:
        return name, naming
    # Other rules may rename a parameter's type, and not its name.
    parameters = split_parameters(inside_of(kernel.parameters))
    types = (_type_of(part) for part in parameters)
    return f"static_cast<void (*)({', '.join(types)})>({name})", naming


def _type_of(parameter: list[Token]) -> str:
    last = parameter[-1]
    is_named = len(parameter) > 1 and last.is_name and last.text not in BUILTIN_TYPES and last.previous.text != "::"
    if is_named and last.previous.text not in ("const", "struct", "typename") and not last.text.startswith("__restr"):
        return f"decltype({last.text})" + "..." * (last.previous.text == "...")
    return spelled(parameter)


def spelled(tokens: list[Token]) -> str:
    return "".join(" " * (token.start > token.previous.end) + token.text for token in tokens).strip()
