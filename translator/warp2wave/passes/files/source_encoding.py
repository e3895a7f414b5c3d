"""A file's encoding keeps clang from reading it as its author meant.

clang reads UTF-8 and single bytes. It rejects UTF-16 and UTF-32. In Shift-JIS, GBK and Big5, the second byte of a
character can be that of a backslash, so a `//` comment that ends in one swallows the next line. The file is translated
in its own encoding, that line included; convert it to UTF-8 before building.
"""

from collections.abc import Iterator

from warp2wave.core.edits import Edit
from warp2wave.core.outcomes import Problem, warning
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Problem]:
    source, help = unit.source, "convert the file to UTF-8"
    if source.wide_encoding:
        message = f"this file is {source.wide_encoding.upper()}, which is kept, but which clang cannot read"
        yield warning(Edit(source.start, source.start, ""), message, help)
    for splice in source.doubtful_splices:
        message = "this comment's last character may end in a backslash byte, so clang joins the next line to it"
        yield warning(Edit(splice - 1, splice, ""), message, help)
