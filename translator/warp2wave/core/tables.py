"""The tables in `rules/`: what each CUDA name and header becomes."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from warp2wave.core.resources import RULES
from warp2wave.core.targets import DEFAULT_ARCH, HIP_VERSIONS, has_feature, naming_target

_KINDS = ("functions", "types", "constants", "statuses", "macros", "namespaces")
_MEMBER_LIBRARIES = {"cub": "CUB", "thrust": "Thrust"}
# Some sources name a header by its whole path, to spare their build an -I flag.
_TOOLKIT_FOLDER = re.compile(r"(?i)^(?:/usr|(?:[a-z]:)?/.*cuda.*?)/include/+(?:cccl/)?")
_RESERVED = re.compile(
    r"(?i)_|(?:make_)?(?:cu|nv|nccl|cccl_)|.*cuda|warpSize$|thrust|cooperative_groups|(?:tex|surf)(?:\dD|Cube)|atomic"
    r"|\w+4_\d+a$|make_bfloat162$|h2?tanh"
)


class Row(NamedTuple):
    name: str
    kind: str
    library: str
    rule: str = "api-name"  # the rule that renames it
    hip: str | None = None  # None: no counterpart
    include: str | None = None
    by_arity: Mapping[str, str] | None = None
    hardware_width: str | None = None  # the spelling for code that keeps the hardware's warp size
    beside_thrust: str | None = None  # the spelling in a program that uses Thrust
    when_tested: str | None = None  # the spelling in `#ifdef` and `defined`
    only_beside: str | None = None  # a pattern for the names of which a file must spell one, to mean this one
    defines: tuple[str, ...] = ()  # for a header: macros to set before it
    brings: tuple[str, ...] = ()  # for a header: toolkit headers that CUDA's includes and ROCm's does not
    feature: str | None = None
    note: str | None = None
    warning: str | None = None
    help: str | None = None
    since: str | None = None  # the first release of HIP that can build it, unless the oldest can

    @property
    def shown(self) -> str:
        return f"<{self.name}>" if self.kind == "headers" else f"`{self.name}`"

    @property
    def is_common_word(self) -> bool:
        """Whether a project could well use the name for something else, as with `saturate` or `texture`."""
        return self.library != USER_ROWS and not _RESERVED.match(self.name)


USER_ROWS = "the settings"
STANDARD_NAMESPACE = "cuda::std"


@dataclass(frozen=True)
class ForeignLibrary:
    """An NVIDIA library with no drop-in replacement."""

    name: str
    headers: list[str]  # glob patterns
    help: str
    names: str | None = None  # a regular expression
    is_source: bool = False  # a copy in the tree is ported like any other code

    @property
    def problem(self) -> str:
        if self.is_source:
            return f"{self.name} is ported with the code that uses it, but these headers are not in the tree"
        return f"{self.name} has no drop-in replacement on ROCm"

    def has_header(self, name: str) -> bool:
        return bool(_any_of(tuple(self.headers)).match(name))


@dataclass
class Tables:
    names: dict[str, Row] = field(default_factory=dict)
    fields: dict[str, Row] = field(default_factory=dict)
    members: dict[str, dict[str, Row]] = field(default_factory=dict)
    headers: dict[str, Row] = field(default_factory=dict)
    unchanged: dict[str, str] = field(default_factory=dict)  # name: library
    hip_macros: set[str] = field(default_factory=set)
    hip_only: set[str] = field(default_factory=set)  # HIP's headers have them, and no CUDA name becomes one
    hip_only_beside: dict[str, str] = field(default_factory=dict)  # some of those, each with the library that has it
    device_pointer_fields: set[str] = field(default_factory=set)
    reordered_types: set[str] = field(default_factory=set)
    renumbered: set[str] = field(default_factory=set)  # enumerators with another value in HIP, and their types
    moved_zero: set[str] = field(default_factory=set)  # types whose enumerator 0 is one of those
    since: dict[str, str] = field(default_factory=dict)  # by HIP name or header, and by `cub::member`
    hip_version: str = HIP_VERSIONS[-1]
    arch: str = DEFAULT_ARCH

    def is_too_new(self, row: Row) -> bool:
        return self._is_later(row.since)

    def _is_later(self, release: str | None) -> bool:
        return release in HIP_VERSIONS[HIP_VERSIONS.index(self.hip_version) + 1 :]

    def hold_to(self, hip_version: str) -> None:
        """Takes the fallbacks for later releases' names, and gives a row to those that needed none."""
        self.hip_version = hip_version
        for name, release in self.since.items():
            namespace, _, member = name.rpartition("::")
            if self._is_later(release) and namespace:
                row = Row(member, "members", _MEMBER_LIBRARIES[namespace], hip=member, since=release)
                self.members[namespace].setdefault(member, row)
            elif self._is_later(release) and name in self.unchanged and name not in self.names:
                self.names[name] = Row(name, "functions", self.unchanged[name], hip=name, since=release)
        for section, rows in (("names", self.names), ("headers", self.headers)):
            fallbacks = read_table("older.toml")[section]
            self.add({section: {name: row for name, row in fallbacks.items() if self.is_too_new(rows[name])}})

    @cached_property
    def hip_names(self) -> frozenset[str]:
        """The names that renaming can bring in."""
        targets = {
            row.hip for row in self.names.values() if row.hip and not row.hip.startswith(("__HIP", "HIP_VERSION"))
        }
        targets |= {name for row in self.names.values() for name in (row.by_arity or {}).values()}
        return frozenset(name for name in targets if "hip" in name.lower() and name not in self.names)

    @cached_property
    def contested(self) -> frozenset[str]:
        """The names for which it matters whether a project declares them."""
        members = (
            name for space, rows in self.members.items() if not space.startswith(STANDARD_NAMESPACE) for name in rows
        )
        return frozenset(
            {*self.names, *self.hip_names, *self.hip_only, *self.fields, *self.device_pointer_fields, *members}
        )

    @cached_property
    def missing_members(self) -> frozenset[str]:
        return frozenset(name for rows in self.members.values() for name, row in rows.items() if row.hip is None)

    def header(self, name: str) -> Row | None:
        name = _TOOLKIT_FOLDER.sub("", name)
        if row := self.headers.get(name):
            return row
        return next((row for pattern, row in self._header_patterns if fnmatchcase(name, pattern)), None)

    @cached_property
    def _header_patterns(self) -> list[tuple[str, Row]]:
        return [(name, row) for name, row in self.headers.items() if "*" in name]

    def _supply(self, include: str, names: str, hip: str | None = None) -> None:
        for match in filter(None, map(re.compile(names).fullmatch, [*self.names, *self.unchanged])):
            name = match[0]
            row = self.names.get(name) or Row(name, "functions", self.unchanged[name])
            self.unchanged.pop(name, None)
            rule, target = ("api-name", match.expand(hip)) if hip else ("device-function", name)
            self.names[name] = Row(name, row.kind, row.library, rule, target, include)

    def add(self, table: Mapping[str, Any]) -> None:
        library = table.get("library", "")
        shared = {"rule": table["rule"]} if "rule" in table else {}

        self.since |= {name: release for release, names in table.get("since", {}).items() for name in names}

        def rows(kind: str, section: Mapping[str, Any], earlier: Mapping[str, Row], scope: str = "") -> dict[str, Row]:
            built = {}
            for name, value in section.items():
                own = earlier[name].library if name in earlier else library
                values = {"library": own, **shared, **(value if isinstance(value, dict) else {"hip": value})}
                if library != USER_ROWS:
                    values.setdefault("since", self.since.get(f"{scope}{values.get('hip')}"))
                built[name] = Row(name, kind or (earlier[name].kind if name in earlier else "functions"), **values)
            return built

        for kind in _KINDS:
            self.names |= rows(kind, table.get(kind, {}), self.names)
        self.names |= rows("", table.get("names", {}), self.names)
        self.fields |= rows("fields", table.get("fields", {}), self.fields)
        self.headers |= rows("headers", table.get("headers", {}), self.headers)
        for namespace, section in table.get("members", {}).items():
            self.members.setdefault(namespace, {}).update(rows("members", section, {}, f"{namespace}::"))
        for group in table.get("groups", ()):
            namespace = group["namespace"]
            self.members.setdefault(namespace, {}).update(rows("members", _group_rows(group), {}, f"{namespace}::"))
        for name in table.get("unchanged", ()):
            self.unchanged[name] = library
        for name in table.get("provided", ()):
            self.names.pop(name, None)
            self.unchanged[name] = library
        for supplied in table.get("supplied", ()):
            self._supply(**supplied)
        self.reordered_types.update(table.get("reordered_types", ()))
        self.renumbered.update(table.get("renumbered", ()))
        self.moved_zero.update(table.get("moved_zero", ()))
        self.hip_macros.update(table.get("hip_macros", ()), table.get("hip_only_macros", ()))
        self.hip_only.update(table.get("hip_only_macros", ()), table.get("hip_only_globals", ()))
        for library, names in table.get("hip_only_beside", {}).items():
            self.hip_only_beside |= dict.fromkeys(names, library)
            self.hip_only.update(names)
        self.device_pointer_fields.update(table.get("device_pointer_fields", ()))


def _group_rows(group: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Members that share their keys. In a value, `{}` stands for each one's name."""
    shared = {key: value for key, value in group.items() if key not in ("namespace", "names")}
    return {name: {key: value.replace("{}", name) for key, value in shared.items()} for name in group["names"].split()}


@cache
def read_table(path: str | Path) -> dict[str, Any]:
    return tomllib.loads((RULES / path).read_text("utf-8"))


def describe_feature(name: str, arch: str) -> tuple[str, str]:
    """Why it is not ported to that GPU, and the help."""
    row = read_table("features.toml")[name]
    return naming_target(row["untranslated" if has_feature(arch, name) else "problem"], arch), row["help"]


def describe_gap(row: Row, arch: str) -> tuple[str, str]:
    """The message and the help for a name or header that is not translated."""
    if row.feature:
        problem, help = describe_feature(row.feature, arch)
        return f"{row.shown} cannot be ported: {problem}", row.help or help
    section = "headers" if row.kind == "headers" else "names"
    general = f"rewrite the code without it, or give a replacement under `[{section}]` in the settings"
    return f"{row.shown} ({row.library}) has no counterpart in HIP, so this will not build", row.help or general


@cache
def foreign_libraries() -> list[ForeignLibrary]:
    return [ForeignLibrary(name, **row) for name, row in read_table("libraries.toml")["foreign"].items()]


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)")
