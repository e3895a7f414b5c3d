"""The folder `warp2wave/toolkit` of a port, which stands in for the CUDA toolkit when the port is built."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache

from translator.buildfiles.flags import all_flags, libraries
from translator.engine.support import render
from translator.engine.tables import read_table
from translator.frontend.compilers import Assumptions
from translator.project.settings import Settings
from translator.project.tree import SUPPORT_FOLDER
from translator.resources import TEMPLATES

TOOLKIT = f"{SUPPORT_FOLDER}/toolkit"
DRIVER = "bin/nvcc"
_FOLDER = TEMPLATES / "support/toolkit"
_DRIVERS_FILES = (".git*", "bin/nv*", "bin/rocm-path", "driver/*", "include/*", "libexec/*")
# What a build may refer to, and the files that this needs.
_ENTRIES = {
    DRIVER: _DRIVERS_FILES,
    "rocm.mk": (*_DRIVERS_FILES, "rocm.mk", "bin/*", "installing/*"),
    "rocm.cmake": (*_DRIVERS_FILES, "rocm.cmake", "bin/mend-installed", "cmake/*"),
    "w2w_torch.py": (*_DRIVERS_FILES, "w2w_torch.py"),
}
# Programs that act by the name that they are called by. Links would not survive every way of copying a tree.
_NAMES_OF = {
    "libexec/ld.other": ("libexec/ld.bfd", "libexec/ld.gold", "libexec/ld.lld", "libexec/ld.mold"),
    "installing/copier": ("installing/cp", "installing/install"),
}


@cache
def _templates() -> dict[str, str]:
    """From each file's path in the toolkit to that of its template."""
    files = (path for path in _FOLDER.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    templates = (path.relative_to(_FOLDER).as_posix() for path in files)
    return {
        name: template for template in templates for name in _NAMES_OF.get(template, [template.removesuffix(".j2")])
    }


def named_in(texts: Iterable[str]) -> frozenset[str]:
    """The toolkit's files that ported build files refer to."""
    return frozenset(name for text in texts for name in _ENTRIES if f"toolkit/{name}" in text)


def toolkit_files(entries: Iterable[str], settings: Settings, assumptions: Assumptions) -> dict[str, bytes]:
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
        "settings": settings,
        "assumptions": assumptions,
    }

    def contents(template: str) -> bytes:
        if template.endswith(".j2"):
            return render(f"support/toolkit/{template}", **values).encode()
        return (_FOLDER / template).read_bytes()

    return {
        f"{TOOLKIT}/{name}": contents(template)
        for name, template in sorted(_templates().items())
        if any(fnmatchcase(name, pattern) for pattern in patterns)
    }
