"""The tables as a tree's settings leave them."""

from pathlib import Path

from warp2wave.core import tables as table_code
from warp2wave.core.resources import RULES
from warp2wave.core.tables import USER_ROWS, Tables, read_table
from warp2wave.workspace.cache import cache_folder
from warp2wave.workspace.memo import digest, load, stamp, store
from warp2wave.workspace.settings import Settings

# Later tables win: derived rows, then the calls and device names that need more than a rename.
_TABLES = ("names/*.toml", "headers.toml", "calls/*.toml", "device/*.toml")


def load_tables(settings: Settings) -> Tables:
    """Reading them takes longer than checking a file does, so they are kept ready."""
    file, version = cache_folder() / "tables" / digest(RULES).hex(), stamp(RULES, Path(table_code.__file__).parent)
    tables: Tables | None = load(file, version)
    if tables is None:
        tables = Tables()
        for pattern in _TABLES:
            for path in sorted(RULES.glob(pattern)):
                tables.add(read_table(path))
        store(file, version, tables)
    if settings.hip_version != tables.hip_version:
        tables.hold_to(settings.hip_version)
    tables.add({"library": USER_ROWS, "names": settings.names, "headers": settings.headers})
    return tables
