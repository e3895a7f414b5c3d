"""What the replacement library must export so that any HIP program loads."""

import re

from warp2wave.emulator.host_libraries import ENTRY_POINTS
from warp2wave.emulator.tools import Tools

SONAMES = ("libamdhip64.so.6", "libamdhip64.so.7")
_VERSIONS = [f"hip_{major}.{minor}" for major in range(4, 8) for minor in range(30)]


def version_script() -> str:
    """Declares every version that a program may ask for. A symbol with no version then satisfies any of them."""
    return "".join(f"{version} {{}};\n" for version in _VERSIONS)


def stubs_source(tools: Tools) -> str:
    """A weak definition of each of HIP's functions, which names it in an error. Real definitions take their place."""
    lines = [f"namespace emulator {{ void stop_for_missing_{each}(const char*); }}" for each in ("call", "library")]
    stops = {name: f'call("{name}")' for name in sorted(_function_names(tools))}
    stops |= {name: f'library("{library}")' for library, names in ENTRY_POINTS.items() for name in names}
    for number, (name, stop) in enumerate(stops.items()):
        lines.append(f'[[gnu::weak, gnu::visibility("default")]] void stub{number}() asm("{name}");')
        lines.append(f"void stub{number}() {{ emulator::stop_for_missing_{stop}; }}")
    return "\n".join(lines) + "\n"


def _function_names(tools: Tools) -> set[str]:
    folders = ("lib", "lib64", "lib/x86_64-linux-gnu")
    library = next((path for folder in folders if (path := tools.rocm / folder / "libamdhip64.so").exists()), None)
    listed = tools.run("llvm-nm", "--dynamic", "--defined-only", library).decode() if library else ""
    return set(re.findall(r" T (\w*hip\w+)", listed))
