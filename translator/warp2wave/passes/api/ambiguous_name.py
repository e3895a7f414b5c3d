"""A name could mean the toolkit's or the project's own, and neither parser can tell which.

This happens in a macro that is used in scopes of both kinds, in a class whose bases cannot be seen, and where the
project defines a macro of that name in some builds only. The name is translated as the toolkit's. Give the project's
name another spelling to remove the doubt.
"""

from collections.abc import Iterator

from warp2wave.core.outcomes import Problem, warning
from warp2wave.engine.unit import Unit


def check(unit: Unit) -> Iterator[Problem]:
    for use in unit.uses():
        if use.is_doubtful and use.row.hip:
            name = use.row.name
            message = f"`{name}` is translated as CUDA's, but the project has a `{name}` too, which may be meant here"
            yield warning(use.token, message, f"give the project's `{name}` another name")
