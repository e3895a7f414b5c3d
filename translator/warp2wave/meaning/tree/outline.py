"""What other files need to know about a file. Outlines are made for the whole tree before any rule runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from sys import intern
from typing import Any, Generic, NamedTuple, TypeVar

from warp2wave.core.packed import Packed
from warp2wave.core.tables import Tables
from warp2wave.meaning.tree.width import WidthChoice, depends_on_width, find_width_choices
from warp2wave.syntax.arms import Side
from warp2wave.syntax.brackets import arguments, last_before
from warp2wave.syntax.classes import DerivedType, find_constructed_types, find_derived_types
from warp2wave.syntax.compilers import Pass
from warp2wave.syntax.declarations import Declaration, find_declarations
from warp2wave.syntax.directives import ComputedInclude, HeaderName, Macro, computed_include
from warp2wave.syntax.heads import Head, find_heads
from warp2wave.syntax.lexed import LexedFile
from warp2wave.syntax.parts import FilePart, find_parts
from warp2wave.syntax.type_uses import TypeUses, find_type_uses
from warp2wave.syntax.usage import find_outer_names, find_users
from warp2wave.syntax.variables import declared_after

TRANSLATED_SIDES = (Side.SHARED, Side.CUDA_DEFAULT)

_OPENING_FILES = ("include", "include_next", "import", "embed")
Item = TypeVar("Item", covariant=True)


class Placed(NamedTuple, Generic[Item]):
    """Something in a file, with what is known of its `#if` arm."""

    item: Item
    path: str
    offset: int
    line: int
    side: Side
    is_dead: bool
    is_certain: bool
    is_ignored: bool = False
    only_in: Pass | None = None


@dataclass(frozen=True)
class Outline:
    names: frozenset[str] = frozenset()  # spelled outside the arms of one vendor
    shared_names: frozenset[str] = frozenset()  # those of them that a ROCm build of the original reads too
    other_names: frozenset[str] = frozenset()  # spelled only in the arms for AMD or NVIDIA, and the file's marks
    headers: list[Placed[HeaderName]] = field(default_factory=list)
    nested_headers: frozenset[int] = frozenset()  # the offsets of those included inside braces
    macros: list[Placed[Macro]] = field(default_factory=list)
    declarations: list[Placed[Declaration]] = field(default_factory=list)
    width_choices: list[WidthChoice] = field(default_factory=list)
    inclusions: list[tuple[int, int, int]] = field(default_factory=list)  # each line's start, operand and end
    compile_time_names: frozenset[str] = frozenset()  # those that may be constants, and so worth asking libclang about
    packed_outer_names: Packed[frozenset[str]] = field(default_factory=lambda: Packed(frozenset()))
    packed_users: Packed[dict[str, list[str]]] = field(default_factory=lambda: Packed({}))
    namespace_aliases: frozenset[tuple[str, str]] = frozenset()  # alias and namespace; the alias is "" for `using`
    derived_types: list[DerivedType] = field(default_factory=list)
    tested: Mapping[str, int] = field(default_factory=dict)  # the words of `#if` conditions, and where each is last
    undefined: frozenset[str] = frozenset()  # by `#undef`
    token_count: int = 0
    depends_on_width: bool = False
    needs_gpu_compiler: bool = False
    type_uses: Packed[TypeUses] = field(default_factory=lambda: Packed(TypeUses()))
    packed_parts: Packed[list[FilePart]] = field(default_factory=lambda: Packed([]))
    heads: Packed[list[Head]] = field(default_factory=lambda: Packed([]))
    constructed_types: frozenset[str] = frozenset()
    computed_includes: list[Placed[ComputedInclude]] = field(default_factory=list)

    @property
    def parts(self) -> list[FilePart]:
        return self.packed_parts.value

    @property
    def outer_names(self) -> frozenset[str]:
        """Spelled outside the bodies of functions."""
        return self.packed_outer_names.value

    @property
    def users(self) -> dict[str, list[str]]:
        """The functions and macros that spell each word."""
        return self.packed_users.value

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Most names are in many files, and one copy of each will do."""
        names = _interned(state["names"])
        shared = names if state["shared_names"] == names else _interned(state["shared_names"])
        vars(self).update(state, names=names, shared_names=shared)


def _interned(names: frozenset[str]) -> frozenset[str]:
    return frozenset(set(map(intern, names)))  # a copy of a set has less room to spare


def make_outline(path: str, file: LexedFile, tables: Tables) -> Outline:
    def placed(item: Item, offset: int) -> Placed[Item]:  # type: ignore[misc]
        arm, line = file.arms.at(offset), file.source.line_number(offset)
        return Placed(item, path, offset, line, arm.side, arm.is_dead, arm.is_certain, arm.is_ignored, arm.only_in)

    names = shared_names = frozenset(file.names)
    if any(arm.side is not Side.SHARED for arm in file.arms.all):
        sides = {name: set(map(file.side, tokens)) for name, tokens in file.names.items()}
        names = frozenset(name for name in names if sides[name].intersection(TRANSLATED_SIDES))
        shared_names = frozenset(name for name in names if Side.SHARED in sides[name])
    derived_types = list(find_derived_types(file))
    declarations = find_declarations(file, tables.contested.intersection(file.names))
    return Outline(
        names,
        shared_names,
        frozenset(file.names.keys() - names | file.marks.keys()),
        [placed(header, header.start) for header in file.headers],
        frozenset(header.start for header in file.headers if not file.is_at_file_scope(header.start)),
        [placed(macro, macro.start) for macro in file.macros.values()],
        [placed(declaration, declaration.offset) for declaration in declarations],
        find_width_choices(file, tables),
        [(line.start, line.subject.start, line.end) for line in file.directives if line.keyword in _OPENING_FILES],
        frozenset(_compile_time_names(file)),
        Packed(find_outer_names(file)),
        Packed(find_users(file, derived_types)),
        frozenset(_namespace_aliases(file)),
        derived_types,
        {word: arm.start for arm in file.arms.all for word in arm.written_condition},
        frozenset(line.subject.text for line in file.directives if line.keyword == "undef"),
        file.token_count,
        depends_on_width(file, tables),
        _needs_gpu_compiler(file),
        Packed(find_type_uses(file)),
        Packed(find_parts(file, tables.missing_members)),
        Packed(list(find_heads(file))),
        frozenset(find_constructed_types(file)),
        [placed(each, each.start) for each in map(computed_include, file.directives) if each],
    )


def _compile_time_names(file: LexedFile) -> Iterator[str]:
    for keyword in file.occurrences(("constexpr", "enum", "const")):
        last = last_before(keyword, frozenset("=;,({" if keyword.text == "const" else "=;({"))
        value = last.next.next
        if keyword.text == "enum" and last.next.text == "{":
            yield from (part[0].text for part in arguments(last.next) or () if part)
        elif last.next.text in ("=", "{") or (keyword.text, last.next.text) == ("constexpr", "("):
            is_computed = value.is_name and not value.text.isupper() and file.function_at(keyword.start)
            if keyword.text != "const" or not is_computed:
                yield from (last.text, *(declared_after(last) if last.next.text == "=" else ()))


def _namespace_aliases(file: LexedFile) -> Iterator[tuple[str, str]]:
    for keyword in file.names.get("namespace", ()):
        is_alias = keyword.next.next.text == "="
        if is_alias or keyword.previous.text == "using":
            before = keyword.next.next if is_alias else keyword
            target = before.until(last_before(keyword, frozenset(";")).next)
            yield keyword.next.text * is_alias, "".join(token.text for token in target).removeprefix("::")


def _needs_gpu_compiler(file: LexedFile) -> bool:
    """Whether a kernel is defined or launched in code that an ordinary compiler would read too."""
    if "__global__" not in file.names and "<<<" not in file.source.text:
        return False
    kernels = (token for token in file.names.get("__global__", ()) if file.function_at(token.start))
    tokens = (*kernels, *(launch.opener[0] for launch in file.launches))
    return any(token.run is file.code and file.arm(token).is_active(Pass.PLAIN) for token in tokens)
