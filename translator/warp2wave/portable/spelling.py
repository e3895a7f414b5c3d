"""Respelling one token so that it keeps its meaning on NVIDIA, and gains another on AMD."""

from warp2wave.core.edits import Composite, Copy, Edit, Part
from warp2wave.core.outcomes import Change
from warp2wave.core.tables import read_table
from warp2wave.support.headers import PICK, PORTABLE, vendor_macros
from warp2wave.syntax.directives import Directive
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.tokens import Token

ON_AMD, ON_NVIDIA, IS_AMD = "W2W_ON_AMD", "W2W_ON_NVIDIA", "W2W_AMD"


def pick(first: Token, last: Token, target: str) -> Edit:
    written = "".join(token.text for token in first.run[first.index : last.index + 1])
    return Edit(first.start, last.end, f"{PICK}({written}, {target})")


def respell(file: LexedFile, token: Token, target: str, include: str | None) -> Change:
    shared = _shared_spelling(token, target)
    directive = file.directive_of(token)
    if directive and directive.keyword in ("define", "undef") and token is directive.subject:
        return _repeat(file, directive, shared or target)
    # The toolkit's headers may be read after ours, so only the compiler's own macros can be tested under a new name.
    if token.is_tested_by_defined and directive and not (shared and token.text.endswith("__")):
        return Change(token, _test_both(directive, token, target), include)
    edit = Edit(token.start, token.end, shared) if shared else pick(token, token, target)
    return Change(token, [edit], include, also_includes=[PORTABLE])


def _shared_spelling(token: Token, target: str) -> str | None:
    if token.previous.text == "::":
        return None
    spelling: str = read_table("portable.toml")["spellings"].get(token.text, target)
    return spelling if spelling in vendor_macros() else None


def _test_both(directive: Directive, token: Token, target: str) -> list[Edit]:
    either = f"defined({token.text}) || defined({target})"
    if directive.keyword.endswith("def"):
        keyword = directive.keyword.removesuffix("ndef").removesuffix("def")
        condition = f"!({either})" if directive.keyword.endswith("ndef") else either
        return [Edit(directive.tokens[1].start, token.end, f"{keyword} {condition}")]
    first, last = (token.previous.previous, token.next) if token.previous.text == "(" else (token.previous, token)
    if [each.text for each in last.run[last.index + 1 : last.index + 5]] == ["||", "defined", "(", target]:
        return []
    stands_free = first.previous.text in ("if", "elif", "(", "||") and last.next.text in ("", ")", "||")
    return [Edit(first.start, last.end, either if stands_free else f"({either})")]


def _repeat(file: LexedFile, directive: Directive, target: str) -> Change:
    """A macro's name cannot be computed, so the line is given under both names."""
    name, position = directive.subject, file.directives.index(directive)
    is_repeated = position and file.directives[position - 1].subject.text == target
    # Editors' hints define `__CUDACC__`. hipcc's own macros would make an NVIDIA build look like AMD's.
    is_hipccs = target.startswith(("__HIPCC", "__HIP__"))
    if is_repeated or is_hipccs or not target.isidentifier() or target in vendor_macros():
        return Change(name)
    source = file.source
    indent = source.text[source.line_start(directive.start) : directive.start]
    parts: list[Part] = [Copy(directive.start, name.start), target, Copy(name.end, directive.end), source.newline]
    parts += [indent * indent.isspace(), Copy(directive.start, directive.end)]
    return Change(name, composite=Composite(directive.start, directive.end + 1, (*parts, _following(file, directive))))


def _following(file: LexedFile, directive: Directive) -> str:
    """A composite takes in only the edits that end before it does, so it reaches one character further."""
    return file.source.text[directive.end : directive.end + 1]
