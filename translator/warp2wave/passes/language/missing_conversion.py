"""A value is converted between `uint3` and `dim3`, or between `__half` and bfloat16.

CUDA's types have these conversions and HIP's do not. The first pair goes through `w2w::coordinates`, and the second
through `float`, which holds both exactly. Where a file gives one template both kinds of 16-bit float, its casts to
template parameters become `w2w::convert`. Where only deduction shows the types, hipcc rejects the line; write the same.
"""

from collections.abc import Iterator
from itertools import takewhile

from warp2wave.core.edits import insert
from warp2wave.core.outcomes import Change
from warp2wave.engine.unit import Unit
from warp2wave.meaning.clang.places import Place
from warp2wave.meaning.conversions import Conversion, ConversionReader
from warp2wave.syntax.functions import holding_class

_TRIPLES = frozenset({"uint3", "dim3"})
_HALF = frozenset({"half", "__half", "nv_half", "__nv_half"})
_BFLOAT16 = frozenset({"nv_bfloat16", "__nv_bfloat16"})
TRIGGERS_IN_VIEW = ("uint3", "make_uint3", *_BFLOAT16)


def check(unit: Unit) -> Iterator[Change]:
    has_triples = unit.visible.mentions("uint3", "make_uint3")
    has_halves = unit.visible.mentions(*_HALF) and unit.visible.mentions(*_BFLOAT16)
    if not unit.is_cuda or not (has_triples or has_halves):
        return
    if _instantiates_with_both(unit):
        yield from _template_casts(unit)
    meanings = _meanings(
        unit, (_TRIPLES if has_triples else frozenset()) | (_HALF | _BFLOAT16 if has_halves else frozenset())
    )
    for conversion in ConversionReader(unit).conversions(meanings.keys()):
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


def _meanings(unit: Unit, types: frozenset[str]) -> dict[str, set[str]]:
    """Those that each name can stand for. An alias has several if `#if` arms define it differently."""
    aliases: dict[str, set[str]] = {}
    meanings, fresh = {name: {name} for name in types | {"float"}}, set(types)
    for name, kind in _computed_aliases(unit, types):
        meanings |= {name: {kind}} if kind in types else {}
    fresh |= meanings.keys() - {"float"}
    while fresh:
        for name in {alias for word in fresh for alias in unit.visible.declared_with(word)}:
            outlines = (unit.index.outlines[path] for path in unit.index.naming(unit.visible.paths, name))
            targets = [each.bases for outline in outlines for each in outline.derived_types if each.name == name]
            aliases[name] = set[str]().union(*targets, *(macro.body for macro in unit.visible.macros(name))) - {"const"}
        fresh = {name for name, words in aliases.items() if name not in meanings and words and words <= meanings.keys()}
        meanings |= {name: {meaning for word in aliases[name] for meaning in meanings[word]} for name in fresh}
    return {name: found for name, found in meanings.items() if name != "float"}


def _computed_aliases(unit: Unit, types: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Those outside classes that only libclang can see through, with what each stands for."""

    def in_tree() -> set[str]:
        derived = (each for outline in unit.index.outlines.values() for each in outline.derived_types)
        return {each.name for each in derived if not each.is_template and each.bases & {"decltype", "type"}}

    for name in sorted(unit.project.remember(__name__, in_tree) & unit.file.names.keys()):
        if any(not types.isdisjoint(words) or words[:1] == ["decltype"] for words in unit.visible.aliased(name)):
            path, token = unit.visible.outer_uses(name)[0]
            if holding_class(token) is None and (found := unit.type_at(Place(path, token.start, name))):
                yield name, found.name


def _convert(unit: Unit, conversion: Conversion, source: set[str], target: set[str]) -> Iterator[Change]:
    first, last = conversion.value[0], conversion.value[-1]
    if source != target and source | target == _TRIPLES:
        edits = [insert(first.start, unit.wrapper("w2w::coordinates") + "("), insert(last.end, ")")]
        yield Change(first, edits, "warp2wave/coordinates.h")
    elif (source & _HALF and target & _BFLOAT16) or (source & _BFLOAT16 and target & _HALF):
        yield Change(first, [insert(first.start, "(float)")])
