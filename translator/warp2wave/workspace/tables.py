"""The tables as a tree's settings leave them."""

import json
from functools import lru_cache

from warp2wave.core.resources import RULES
from warp2wave.core.tables import USER_ROWS, Tables, read_table
from warp2wave.workspace.memo import kept
from warp2wave.workspace.settings import Settings

# Later tables win: derived rows, then the calls and device names that need more than a rename.
_TABLES = ("names/*.toml", "headers.toml", "calls/*.toml", "device/*.toml")


def _read_tables() -> Tables:
    tables = Tables()
    for pattern in _TABLES:
        for path in sorted(RULES.glob(pattern)):
            tables.add(read_table(path))
    return tables


def built_in_tables() -> Tables:
    return kept("tables", _read_tables)


def load_tables(settings: Settings) -> Tables:
    return _tables_for(settings.arch, settings.hip_version, json.dumps([settings.names, settings.headers]))


@lru_cache(4)
def _tables_for(arch: str, hip_version: str, users_rows: str) -> Tables:
    """Shared by the runs of one process, as what is derived from them costs more than a small file does."""
    tables, (names, headers) = built_in_tables(), json.loads(users_rows)
    tables.arch = arch
    if hip_version != tables.hip_version:
        tables.hold_to(hip_version)
    tables.add({"library": USER_ROWS, "names": names, "headers": headers})
    return tables
