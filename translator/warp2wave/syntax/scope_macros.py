"""Macros that open or close a block, as `LIB_BEGIN_NAMESPACE` does."""

import re
from collections.abc import Callable
from functools import cache

from warp2wave.syntax.directives import Macro

_NAMED_AS = {1: re.compile(r"(?:^|_)(?:BEGIN|START|OPEN)(?:_|$)"), -1: re.compile(r"(?:^|_)(?:END|CLOSE)(?:_|$)")}


def brace_counter(definitions: Callable[[str], list[Macro]]) -> Callable[[str], int]:
    """For a word, how many braces it leaves open. A macro that is out of view is judged by its name."""
    expanding = set[str]()

    @cache
    def opened_by(word: str) -> int:
        if word in "{}":
            return 1 if word == "{" else -1
        if not (macros := definitions(word)):
            is_for_namespace = word.isupper() and ("NAMESPACE" in word or "_NS" in word)
            return sum(step for step, name in _NAMED_AS.items() if is_for_namespace and name.search(word))
        if word in expanding:
            return 0
        expanding.add(word)
        counts = [sum(map(opened_by, macro.body)) for macro in macros if "extern" not in macro.body]
        expanding.discard(word)
        return max(counts, key=abs, default=0)

    return opened_by
