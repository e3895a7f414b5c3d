"""rules/exceptions.toml: all that the headers cannot tell. Every key and pattern must match a whole name."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]


class DerivationError(Exception):
    """The exceptions and the headers disagree."""


def matches(patterns: Iterable[str], name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def rewritten(rewrites: dict[str, str], name: str) -> Iterator[str]:
    """The outcome of each rewrite that applies to the name, in order."""
    for pattern, template in rewrites.items():
        if match := re.fullmatch(pattern, name):
            yield match.expand(template)


@dataclass(frozen=True)
class Library:
    key: str
    name: str
    cuda: list[str]
    owns: list[str]
    public: list[str]
    hip: list[str] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    rewrites: dict[str, str] = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    no_counterpart: list[str] = field(default_factory=list)
    undeclared: dict[str, list[str]] = field(default_factory=dict)
    retired: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, Row] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)
    members: dict[str, str] = field(default_factory=dict)
    separate: bool = False


@dataclass(frozen=True)
class Exceptions:
    libraries: list[Library]
    private: list[str]
    status_enums: list[str]
    avoided_targets: list[str]
    appeared: dict[str, list[str]]
    features: dict[str, list[str]]
    skipped_headers: list[str]
    headers: dict[str, Row]

    def feature_of(self, name: str) -> str | None:
        return next((feature for feature, patterns in self.features.items() if matches(patterns, name)), None)


def load_exceptions(path: Path) -> Exceptions:
    document = tomllib.loads(path.read_text(encoding="utf-8"))
    libraries = [Library(key, **settings) for key, settings in document.pop("libraries").items()]
    return Exceptions(libraries, **document)
