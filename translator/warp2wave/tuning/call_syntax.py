"""Lists of arguments and of parameters, and the calls that launch a kernel."""

import re
from itertools import repeat

from warp2wave.syntax.brackets import ANGLE_STEPS, after_template_arguments, closing, inside_of, split
from warp2wave.syntax.c_types import BUILTIN_TYPES
from warp2wave.syntax.expressions import words
from warp2wave.syntax.tokens import NO_TOKEN, Token

# One with a configuration takes that first, and the kernel second.
LAUNCHER = re.compile(r"hip(?:Ext)?LaunchKernelGGL|(?:cuda|hip|w2w)Launch(?:Cooperative)?Kernel(?P<config>ExC?)?")


def listed(opener: Token, is_macro: bool = False) -> list[list[Token]]:
    """The items in brackets or in a template's angles. Only a macro's are also parted inside a template's.

    The last of `k<A<1>>` keeps the `>>`.
    """
    if opener.text == "<":
        closer = after_template_arguments(opener.previous).previous or opener.run[-1]
        closer = closer.next if sum(map(ANGLE_STEPS.get, words(opener.until(closer)), repeat(0))) > 0 else closer
    else:
        closer = closing(opener)
    items: list[list[Token]] = []
    reach = 0  # of the templates' arguments so far
    for part in filter(None, split(opener.until(closer)) if closer else ()):
        if items and part[0].index < reach and not is_macro:
            items[-1] += [part[0].previous, *part]
        else:
            items.append(part)
        ends = (after_template_arguments(token) for token in part if token.is_name and token.next.text == "<")
        reach = max([reach, *(end.index for end in ends if end)])
    return items


def declared_name(parameter: list[Token]) -> Token:
    """NO_TOKEN if it has none."""
    pointer = next((token for token in parameter if token.text == "(" and token.next.text in ("*", "&")), None)
    inner = inside_of(pointer) if pointer else parameter[1:]
    end = next((at for at, token in enumerate(inner) if token.text == "["), len(inner))
    last = inner[end - 1] if end else NO_TOKEN
    return last if last.is_name and last.text not in BUILTIN_TYPES and last.previous.text != "::" else NO_TOKEN
