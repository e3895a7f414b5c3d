"""What the text of an `asm` statement does, as far as the hazards go."""

import re

_SWAP = re.compile(r"\batom\.[\w.:]*?(cas|exch)[\w.:]*\s+%\d+\s*,\s*\[\s*%(\d+)\s*\]\s*,([^;\"]*)")


def read_swap(code: str) -> tuple[str, list[str]] | None:
    """The function that an atomic swap stands for, and its operands, each a `%N` or a literal."""
    match = _SWAP.search(code)
    if not match:
        return None
    name = "atomicCAS" if match[1] == "cas" else "atomicExch"
    return name, [f"%{match[2]}", *map(str.strip, match[3].split(","))]
