"""Keeping an asm statement for NVIDIA, beside the C++ that takes its place on AMD."""

from warp2wave.core.edits import Composite, Copy, Part
from warp2wave.meaning.model import ORIGINAL
from warp2wave.portable.spelling import IS_AMD, ON_AMD, ON_NVIDIA
from warp2wave.ptx.rewriting import Line
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token, end_of_trivia


def is_kept_for_nvidia(file: LexedFile, keyword: Token) -> bool:
    if keyword.previous.previous.text in (ON_NVIDIA, ORIGINAL):
        return True
    return any((False, (IS_AMD,)) in arm.requirements for arm in file.arm(keyword).lineage())


def for_both(file: LexedFile, keyword: Token, closer: Token, lines: list[Line], is_in_macro: bool) -> Composite:
    """`is_in_macro` is true in a macro's body or argument, where no directive can stand."""
    source, newline = file.source, file.source.newline
    start = source.line_start(keyword.start)
    leading = source.text[start : keyword.start]
    indent = leading[: len(leading) - len(leading.lstrip())]
    end = end_of_trivia(source, closer.next.end) if closer.next.text == ";" else closer.end
    has_own_lines = (
        leading == indent and closer.next.text == ";" and not source.text[end : source.line_end(end)].strip()
    )
    has_directives = any(keyword.start < each.start < closer.start for each in file.directives)
    original = Copy(keyword.start, closer.end)

    def joined(separator: str) -> list[Part]:
        return [part for line in lines for part in (separator, *line)][1:]

    if has_own_lines and not is_in_macro and not _has_directive_before_semicolon(file, closer):
        parts = [f"#if {IS_AMD}{newline}{indent}", *joined(newline + indent), f";{newline}#else{newline}{indent}"]
        return Composite(start, end, (*parts, Copy(keyword.start, end), f"{newline}#endif"))
    if has_directives:
        parts = [f"{newline}#if {IS_AMD}{newline}{indent}", *joined(newline + indent), f"{newline}#else{newline}"]
        return Composite(keyword.start, closer.end, (*parts, indent, original, f"{newline}#endif{newline}{indent}"))
    line_end = ("" if keyword.run is file.code else " \\") + newline + indent + "    " * (leading != indent)
    parts = [f"{ON_NVIDIA}(", original, f"){line_end}{ON_AMD}(", *joined(line_end), ")"]
    return Composite(keyword.start, closer.end, tuple(parts))


def _has_directive_before_semicolon(file: LexedFile, closer: Token) -> bool:
    return "#" in file.source.text[closer.end : closer.next.start]
