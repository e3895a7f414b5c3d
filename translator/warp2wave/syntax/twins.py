"""Whether a block of directives for hipcc does the job of one for nvcc."""

import re
from collections.abc import Iterator, Sequence

from warp2wave.syntax.directives import Directive

_VENDOR_WORDS = re.compile(
    r"(?i)cudacc|cuda|nvcc|nvidia|hipcc|hip|rocm|amd|arch|device_compile|(?<![a-z])(?:cu|nv|roc)"
)
_TOOLKIT_HEADER = re.compile(r'[<"](?:hip|roc)|<(?:cu|nv|device_|vector_|cooperative_groups)|"cuda(?:_runtime\w*)?\.h')


def names_vendor(name: str) -> bool:
    return bool(_VENDOR_WORDS.search(name))


def does_same_job(cuda: Sequence[Directive], hip: Sequence[Directive]) -> bool:
    """True if both define one macro, so that only one may be read, or if all in `cuda` has a counterpart in `hip`."""
    return bool(_defined(cuda) & _defined(hip)) or set(_jobs(cuda)) <= set(_jobs(hip))


def _defined(block: Sequence[Directive]) -> set[str]:
    return {directive.subject.text for directive in block if directive.keyword == "define"}


def _jobs(block: Sequence[Directive]) -> Iterator[tuple[str, str]]:
    """What each directive does, with the vendor's name taken out."""
    for directive in block:
        text = "".join(token.text for token in directive.operands)
        if directive.keyword in ("define", "undef"):
            yield directive.keyword, _VENDOR_WORDS.sub("", directive.subject.text).replace("_", "")
        elif directive.keyword == "include":
            yield "include", "" if _TOOLKIT_HEADER.match(text) else _VENDOR_WORDS.sub("", text).partition(".h")[0]
        elif directive.keyword == "pragma" and not text.startswith(("nv_", "diag_")):
            yield "pragma", text
