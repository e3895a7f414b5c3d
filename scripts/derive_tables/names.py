"""Building the name table of each library."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .declarations import Declaration, Declarations, Kind, by_name
from .exceptions import Exceptions, Library, Row, matches, rewritten
from .matching import Matcher, Matches, kinds
from .releases import first_releases
from .rocm import Rocm
from .toolkit import Toolkit

SECTIONS = ("functions", "types", "constants", "statuses", "macros", "fields")
_REMEDIES = ("help",)  # remarks that make sense only where there is no counterpart
_CAVEATS = ("include", "note", "warning")  # and those that make sense only where there is one


@dataclass
class NameTable:
    library: Library
    unchanged: set[str] = field(default_factory=set)
    hip_macros: set[str] = field(default_factory=set)
    renumbered: set[str] = field(default_factory=set)  # enumerators with another value in HIP, and their types
    moved_zero: set[str] = field(default_factory=set)  # types whose enumerator 0 is one of those
    since: dict[str, list[str]] = field(default_factory=dict)  # by release: the targets that older ones lack
    sections: dict[str, dict[str, Row]] = field(default_factory=lambda: {section: {} for section in SECTIONS})


def derive_names(
    exceptions: Exceptions, toolkits: Sequence[Toolkit], rocm: Rocm, older: Sequence[Rocm] = ()
) -> Iterator[NameTable]:
    """A name that several libraries declare goes to the first."""
    shared_headers = [header for library in exceptions.libraries if not library.separate for header in library.cuda]
    shared = _read_cuda(toolkits, shared_headers)
    found, taken = Matches(), set[str]()
    for library in exceptions.libraries:
        cuda = _read_cuda(toolkits, library.cuda) if library.separate else shared
        releases = {
            release.release: _Scopes.of(release.declarations(library.hip, library.defines))
            for release in (*older, rocm)
            if release.has(library.hip)
        }
        hip = releases[rocm.release]
        targets = {name: each for name, each in hip.top.items() if not matches(exceptions.avoided_targets, name)}
        public = _public_names(library, exceptions, cuda.top) | _undeclared_names(library)
        public = _retired_names(library, targets) | public
        public = {name: each for name, each in public.items() if name not in taken}
        taken |= public.keys()
        Matcher(library, public, targets, found).run()

        table = NameTable(library)
        table.sections["fields"] = {name: {"hip": target} for name, target in library.fields.items()}
        for name, declarations in public.items():
            row = _row(name, found.targets.get(name), library, exceptions)
            if not row and name in found.lookalikes:
                row = {"help": f"{found.lookalikes[name]} is the nearest, and takes other parameters"}
            if row == {"hip": name}:
                table.unchanged.add(name)
            else:
                table.sections[_section(declarations, exceptions)][name] = row
            if row.get("hip", name) != name and any(row["hip"] in scopes.macros for scopes in releases.values()):
                table.hip_macros.add(row["hip"])
            table.sections["fields"] |= _renamed_fields(declarations, targets.get(row.get("hip", ""), []))
        for scopes in releases.values():
            _note_renumbering(table, public, scopes.top, found, exceptions)
        for ours, theirs in library.members.items():
            members = _members(ours, cuda.namespaces[ours], hip.namespaces[theirs], library, exceptions)
            table.sections[f"members.{ours}"] = members
        declared = {release: scopes.names(library) for release, scopes in releases.items()}
        public_targets = (name for name in _targets(table, cuda) if not _is_private_member(name, exceptions))
        table.since = first_releases(public_targets, declared, exceptions.appeared)
        yield table


def _targets(table: NameTable, cuda: "_Scopes") -> Iterator[str]:
    """Every HIP name that a port can use. A member is qualified by CUDA's namespace."""
    yield from table.unchanged
    for section in SECTIONS:
        yield from (row["hip"] for row in table.sections[section].values() if "hip" in row and section != "fields")
    for namespace in table.library.members:
        rows = table.sections[f"members.{namespace}"]
        for name in cuda.namespaces[namespace]:
            if target := rows.get(name, {"hip": name}).get("hip"):
                yield f"{namespace}::{target}"


@dataclass
class _Scopes:
    top: Declarations
    macros: set[str]
    namespaces: dict[str, set[str]]

    @classmethod
    def of(cls, declarations: Sequence[Declaration]) -> "_Scopes":
        namespaces: dict[str, set[str]] = {}
        for declaration in declarations:
            namespaces.setdefault(declaration.namespace, set()).add(declaration.name)
        top = by_name(each for each in declarations if not each.namespace and each.kind != Kind.NAMESPACE)
        return cls(top, {each.name for each in declarations if each.kind == Kind.MACRO}, namespaces)

    def names(self, library: Library) -> set[str]:
        members = (f"{ours}::{name}" for ours, theirs in library.members.items() for name in self.namespaces[theirs])
        return {*self.top, *members}


def _read_cuda(toolkits: Iterable[Toolkit], headers: Sequence[str]) -> _Scopes:
    return _Scopes.of([declaration for toolkit in toolkits for declaration in toolkit.declarations(headers)])


def _public_names(library: Library, exceptions: Exceptions, cuda: Declarations) -> Declarations:
    return {
        name: declarations
        for name, declarations in cuda.items()
        if matches(library.public, name)
        and any(matches(library.owns, each.header) for each in declarations)
        and not _belongs_to_libc(name, declarations)
        and not matches(exceptions.private, name)
    }


def _belongs_to_libc(name: str, declarations: list[Declaration]) -> bool:
    """True of `sinf`. glibc declares `__sinf` too, but a program that calls it means CUDA's."""
    return not name.startswith("__") and any(each.header.startswith("/") for each in declarations)


def _undeclared_names(library: Library) -> Declarations:
    """Public names that no parsed header declares: compiler built-ins, settings, and some that were retired."""
    return {name: [Declaration(name, Kind(kind), "")] for kind, names in library.undeclared.items() for name in names}


def _retired_names(library: Library, hip: Declarations) -> Declarations:
    """HIP has kept parts of the libraries that NVIDIA dropped before CUDA 11.8."""
    return {name: hip[target] for target in hip for name in rewritten(library.retired, target)}


def _section(declarations: list[Declaration], exceptions: Exceptions) -> str:
    found = kinds(declarations)
    if Kind.FUNCTION in found:
        return "functions"
    if found & {Kind.TAG, Kind.TYPEDEF}:
        return "types"
    if any(each.shape and matches(exceptions.status_enums, each.shape.base) for each in declarations):
        return "statuses"
    return "macros" if found == {Kind.MACRO} else "constants"


def _row(name: str, target: str | None, library: Library, exceptions: Exceptions) -> Row:
    row: Row = {"hip": target} if target else {}
    if feature := exceptions.feature_of(name):
        return row | {"feature": feature}
    for pattern, remarks in library.remarks.items():
        if matches([pattern], name):
            row = {key: remarks[key] for key in (_CAVEATS if target else _REMEDIES) if key in remarks} | row
    return row


def _note_renumbering(
    table: NameTable, cuda: Declarations, hip: Declarations, found: Matches, exceptions: Exceptions
) -> None:
    """Statuses are left out: programs pass them through integers all the time, and success is 0 on both sides."""
    values: dict[str, set[int]] = {}  # by enum: the CUDA values that move
    for name, declarations in cuda.items():
        theirs = {each.value for each in hip.get(found.targets.get(name, ""), ()) if each.value is not None}
        for ours in declarations:
            if ours.value is None or not ours.shape or matches(exceptions.status_enums, ours.shape.base):
                continue
            if theirs and ours.value not in theirs:
                table.renumbered.add(name)
                values.setdefault(ours.shape.base, set()).add(ours.value)
    for name, declarations in cuda.items():
        for ours in declarations:
            is_enum = ours.kind in (Kind.TAG, Kind.TYPEDEF) and ours.shape and not ours.shape.pointers
            if is_enum and ours.shape and ours.shape.base in values:
                table.renumbered.add(name)
                if 0 in values[ours.shape.base]:
                    table.moved_zero.add(name)


def _renamed_fields(ours: list[Declaration], theirs: list[Declaration]) -> dict[str, Row]:
    """Only fields with CUDA in their name: any other could as well be a field of the user's."""
    hip_fields = {name.lower(): name for each in theirs for name in each.fields}
    return {
        name: {"hip": hip_fields[respelled]}
        for each in ours
        for name in each.fields
        if "cuda" in name.lower() and (respelled := name.lower().replace("cuda", "hip")) in hip_fields
    }


def _is_private_member(name: str, exceptions: Exceptions) -> bool:
    return "::_" in name or ("::" in name and matches(exceptions.private, name))


def _members(
    namespace: str, ours: set[str], theirs: set[str], library: Library, exceptions: Exceptions
) -> dict[str, Row]:
    rows = {}
    for name in ours:
        qualified = f"{namespace}::{name}"
        if _is_private_member(qualified, exceptions):
            continue
        spellings = (*rewritten(library.renames, qualified), name)
        row = _row(qualified, next((each for each in spellings if each in theirs), None), library, exceptions)
        if row != {"hip": name}:
            rows[name] = row
    return rows
