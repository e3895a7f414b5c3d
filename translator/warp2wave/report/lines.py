"""Lines for a terminal. rich takes long to import and to run, so it is used only where there is one."""

import sys
from collections.abc import Iterable

from warp2wave.report.printable import starts_command

Line = tuple[tuple[str, str], ...]  # pieces of text, each with its style


def line(*pieces: str | tuple[str, str]) -> Line:
    return tuple((each, "") if isinstance(each, str) else each for each in pieces)


def styled(text: str, style: str) -> Line:
    return ((text, style),)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def print_lines(lines: Iterable[Line], to_stderr: bool = False) -> None:
    safe = [line("\\", *each) if starts_command(_plain(each)) else each for each in lines]
    if not (stream := sys.stderr if to_stderr else sys.stdout).isatty():
        print("\n".join(map(_plain, safe)), file=stream)
        return
    from rich.console import Console
    from rich.text import Text

    text = Text("\n").join(Text.assemble(*each) for each in safe)
    Console(stderr=to_stderr, highlight=False).print(text, soft_wrap=True)


def _plain(pieces: Line) -> str:
    return "".join(text for text, _ in pieces)
