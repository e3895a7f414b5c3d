"""The instances of a template that are better off with no bound, told by the numbers among their arguments."""

import re
from collections.abc import Iterator

from warp2wave.tuning.choices import Arguments
from warp2wave.tuning.kernels import Kernel

_NUMBER = re.compile(r"(?:\([^()]*\))?(-?\d{1,18})[ul]*|(true|false)")


def arguments_of(kernel: Kernel, instance: str) -> Arguments:
    """From its demangled name."""
    found = []
    for parameter, text in zip(kernel.parameters, _listed(instance.partition(f"{kernel.name}<")[2]), strict=False):
        if parameter.is_pack:
            break
        if parameter.name and not parameter.is_type and (number := _NUMBER.fullmatch(text)):
            found.append((parameter.name, int(number[1] or number[2] == "true")))
    return tuple(found)


def condition(kernel: Kernel, exempt: tuple[Arguments, ...]) -> str:
    """In C++. An instance is left out if the template no longer has its parameters."""
    names = {each.name for each in kernel.parameters if not each.is_type and not each.is_pack}
    kept = (arguments for arguments in exempt if arguments and names.issuperset(dict(arguments)))
    return " || ".join(
        "(" + " && ".join(f"(long long){name} == {value}" for name, value in each) + ")" for each in kept
    )


def _listed(text: str) -> Iterator[str]:
    """Up to the bracket that ends the list."""
    depth = start = 0
    for at, character in enumerate(text):
        if not depth and character in ",>":
            yield text[start:at].strip()
            start = at + 1
        depth += (character in "<(") - (character in ">)")
        if depth < 0:
            return
