"""CUDA's names where a build file spells them: in the values of macros, and in the programs that it probes with."""

import re
from collections.abc import Iterator

from warp2wave.builds.script import Script
from warp2wave.builds.words import Word
from warp2wave.core.findings import Severity
from warp2wave.core.tables import Row

_NAME = re.compile(r"(?<![\w$({])[A-Za-z_]\w*(?![\w./-])")
_DEFINITION = re.compile(r"""(?:^|[\s"',;:=])-D\s?\w+=(?P<value>[^\s"',;]+)""")


def port_macro_values(script: Script, passage: Word) -> None:
    for match in _DEFINITION.finditer(passage.text):
        port_macro_value(script, Word(match["value"], passage.start + match.start("value")))


def port_macro_value(script: Script, value: Word) -> None:
    for word, row in _names_in(script, value):
        if _is_hips_own(row) and not script.is_portable:
            script.replace(word, str(row.hip))
        elif row.hip != row.name:
            message = f"`{word.text}` is the value of a macro that the build defines, so it is not translated"
            script.report(Severity.WARNING, "build-flag", word, message, "define the macro in a header instead")


def note_probed_names(script: Script, passage: Word) -> None:
    for word, row in _names_in(script, passage):
        # A probe asks whether a call is there, so HIP's own can answer for the port's wrapper.
        hip = re.sub(r"^w2w(?=[A-Z])", "hip", row.hip or "")
        if hip.isidentifier() and hip != row.name and not hip.startswith("W2W"):
            script.probed_names[word.text] = hip


def _names_in(script: Script, passage: Word) -> Iterator[tuple[Word, Row]]:
    for match in _NAME.finditer(passage.text):
        if (row := script.tables.names.get(match[0])) and not row.is_common_word and row.kind != "namespaces":
            yield Word(match[0], passage.start + match.start()), row


def _is_hips_own(row: Row) -> bool:
    """Any other target needs a header, which the sources that use the macro would lack."""
    return bool(row.hip) and "w2w" not in str(row.hip).lower()
