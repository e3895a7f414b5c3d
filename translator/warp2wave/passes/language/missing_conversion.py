"""A value is converted between `uint3` and `dim3`, or between `__half` and bfloat16.

CUDA's types have these conversions and HIP's do not. The first pair goes through `w2w::coordinates`, and the second
through `float`, which holds both exactly. Where a file gives one template both kinds of 16-bit float, its casts to
template parameters become `w2w::convert`. Where only deduction shows the types, hipcc rejects the line; write the same.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.syntax.conversions import Conversion, ConversionReader, Signature, find_signatures

survey = find_signatures

_TRIPLES = frozenset({"uint3", "dim3"})
_HALF = frozenset({"half", "__half", "nv_half", "__nv_half"})
_BFLOAT16 = frozenset({"nv_bfloat16", "__nv_bfloat16"})
_EXACT_IN_FLOAT = _HALF | _BFLOAT16 | {"float"}


def check(unit: Unit) -> Iterator[Change]:
    if not unit.is_cuda:
        return
    paths = sorted(unit.index.closure(unit.path))
    names = {name for name in _TRIPLES | _HALF | _BFLOAT16 for path in paths if name in unit.index.outlines[path].names}
    if "uint3" not in names and not (names & _HALF and names & _BFLOAT16):
        return
    if _instantiates_with_both(unit):
        yield from _template_casts(unit)
    signatures: dict[str, set[Signature]] = defaultdict(set)
    for _, found in unit.surveys(__name__, paths):
        for name, each in found.items():
            signatures[name] |= each
    meanings = _meanings(unit, paths)
    for conversion in ConversionReader(unit.file, signatures).conversions(meanings.__contains__):
        if conversion.source in meanings and unit.is_translated(conversion.value[0]):
            yield from _convert(unit, conversion, meanings[conversion.source], meanings[conversion.target])


def _instantiates_with_both(unit: Unit) -> bool:
    for token in unit.tokens(*_HALF):
        sides = (
            takewhile(lambda each: each.is_name or each.text == ",", side)
            for side in (token.preceding(), token.following())
        )
        is_argument = token.previous.text in ("<", ",") and token.next.text in (">", ",")
        if is_argument and any(each.text in _BFLOAT16 for side in sides for each in side):
            return True
    return False


def _template_casts(unit: Unit) -> Iterator[Change]:
    parameters = {token.next.text for token in unit.tokens("typename", "class") if token.previous.text in ("<", ",")}
    for cast in unit.tokens("static_cast"):
        target = cast.next.next
        if target.text in parameters and target.next.text == ">" and unit.in_device_code(cast):
            yield unit.rename(cast, "w2w::convert", "warp2wave/convert.h")


def _meanings(unit: Unit, paths: list[str]) -> dict[str, set[str]]:
    """The types that each name can stand for. An alias has several if `#if` arms define it differently."""
    aliases: dict[str, set[str]] = defaultdict(set)
    for _, uses in unit.surveys("vector_types", paths):
        for alias in uses.aliases.keys() - uses.pointers:
            aliases[alias] |= uses.aliases[alias] - {alias, "typedef", "using", "const"}
    meanings = {name: {name} for name in _TRIPLES | _EXACT_IN_FLOAT if name not in aliases}
    while derived := {
        alias: {meaning for word in words for meaning in meanings[word]}
        for alias, words in aliases.items()
        if alias not in meanings and words and words <= meanings.keys()
    }:
        meanings |= derived
    return {name: types for name, types in meanings.items() if types != {"float"}}


def _convert(unit: Unit, conversion: Conversion, source: set[str], target: set[str]) -> Iterator[Change]:
    first, last = conversion.value[0], conversion.value[-1]
    if source != target and source | target == _TRIPLES:
        edits = [insert(first.start, unit.wrapper("w2w::coordinates") + "("), insert(last.end, ")")]
        yield Change(first, edits, "warp2wave/coordinates.h")
    elif (source & _HALF and target & _BFLOAT16) or (source & _BFLOAT16 and target & _HALF):
        yield Change(first, [insert(first.start, "(float)")])
