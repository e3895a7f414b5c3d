"""Making any text safe to print."""

import json
import re

# The runners of GitHub and Azure obey these anywhere in a line of a log.
_LOG_COMMAND = re.compile(r"(?i)#(?=#(?:vso)?\[)")


def printable(text: str) -> str:
    """Text from a repository must not move the cursor, start a line of its own, or command a CI runner."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text.replace("\t", " "))
    return _LOG_COMMAND.sub(r"\\x23", text)


def starts_command(line: str) -> bool:
    """Whether GitHub's runner would obey the line."""
    return line.lstrip().startswith("::")


def printable_json(document: object) -> str:
    """Reads back as `document`, and is as harmless in a log as `printable`'s text."""
    return _LOG_COMMAND.sub(r"\\u0023", json.dumps(document, indent=2))
