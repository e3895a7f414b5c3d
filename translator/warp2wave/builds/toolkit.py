"""The folder `warp2wave/toolkit` of a port, which stands in for the CUDA toolkit when the port is built."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from warp2wave.builds.flags import all_flags, libraries
from warp2wave.core.resources import TEMPLATES
from warp2wave.core.tables import Tables, read_table
from warp2wave.meaning.tree.project import Project
from warp2wave.support.headers import render, support_header_name
from warp2wave.workspace.tree import SUPPORT_FOLDER

TOOLKIT = f"{SUPPORT_FOLDER}/toolkit"
DRIVER = "bin/nvcc"
_FOLDER = TEMPLATES / "support/builds/toolkit"
_DRIVERS_FILES = (".git*", "bin/*", "driver/*", "libexec/*")
# What a build may refer to, and the files that this needs.
_ENTRIES = {
    DRIVER: _DRIVERS_FILES,
    "rocm.mk": (*_DRIVERS_FILES, "rocm.mk"),
    "rocm.cmake": (*_DRIVERS_FILES, "rocm.cmake", "cmake/*"),
    "w2w_setup.py": (*_DRIVERS_FILES, "w2w_setup.py"),
    "w2w_torch.py": (*_DRIVERS_FILES, "w2w_setup.py", "w2w_torch.py", "host/*"),
}


@cache
def _templates() -> dict[str, str]:
    """From each file's path in the toolkit to that of its template."""
    files = (path for path in _FOLDER.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {name.removesuffix(".j2"): name for name in (path.relative_to(_FOLDER).as_posix() for path in files)}


def named_in(texts: Iterable[str]) -> frozenset[str]:
    """The toolkit's files that ported build files refer to."""
    return frozenset(name for text in texts for name in _ENTRIES if f"toolkit/{name}" in text)


def toolkit_files(
    entries: Iterable[str], project: Project, probed_names: Iterable[tuple[str, str]] = ()
) -> dict[str, bytes]:
    """With all that they need, by their paths in the port."""
    patterns = {pattern for entry in entries for pattern in _ENTRIES[entry]}
    if not patterns:
        return {}
    switches = read_table("device/switches.toml")["macros"]
    values = {
        "flags": all_flags(),
        "valued": [name for flag in all_flags() if flag.takes_value for name in flag.spellings],
        "libraries": libraries(),
        "macros": {name: hip for name, hip in switches.items() if isinstance(hip, str)},
        "headers": _rocm_headers(project.tables),
        "probed_names": dict(sorted(probed_names)),
        "settings": project.tree.settings,
        "assumptions": project.assumptions,
    }

    def contents(template: str) -> bytes:
        if template.endswith(".j2"):
            return render(f"support/builds/toolkit/{template}", **values).encode()
        return (_FOLDER / template).read_bytes()

    return {
        f"{TOOLKIT}/{name}": contents(template)
        for name, template in sorted(_templates().items())
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def _rocm_headers(tables: Tables) -> dict[str, str]:
    """For each header at the top of the toolkit's folder, the one of ROCm's that stands for it."""
    rows = (row for name, row in sorted(tables.headers.items()) if name.endswith(".h") and "/" not in name)
    derived = read_table("headers.toml")["headers"]  # a support header may have taken the place of ROCm's

    def of_rocm(name: str, hip: str) -> str:
        return str(derived.get(name, {}).get("hip", "hip/hip_runtime.h")) if support_header_name(hip) else hip

    return {row.name: of_rocm(row.name, row.hip) for row in rows if row.hip}
