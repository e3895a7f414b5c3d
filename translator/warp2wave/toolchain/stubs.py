"""Link stubs for ROCm's libraries, which need a GPU and a newer libc. Calling a stub says so, and exits with 70."""

import re
from collections import defaultdict
from pathlib import Path

from warp2wave.toolchain.compiler import LLVM, MULTIARCH
from warp2wave.toolchain.running import run

_PREAMBLE = """\
int dprintf(int, const char*, ...);
void _exit(int);
static void stop(const char* name) {{
  dprintf(2, "%s: {soname} is a link stub: run this under `warp2wave emulate`, or with ROCm's own library\\n", name);
  _exit(70);
}}
"""
_PREFIXES = {"rccl": "p?nccl", "hipblaslt": "hipblasLt"}  # where not the library's name


def write_stubs(real: Path, root: Path, scratch: Path) -> None:
    """Makes one for each library that a link or CMake names. `real` has those that were small enough to fetch."""
    folder = root / MULTIARCH
    targets = "".join(file.read_text("utf-8") for file in folder.glob("cmake/*/*.cmake"))
    versions = dict(re.findall(rf"{MULTIARCH}/(lib[\w-]+\.so)([.\d]+)", targets))
    for name, version in versions.items():
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(name + version)
        elif (soname := (folder / name).readlink()).name != name + version:
            (folder / (name + version)).symlink_to(soname)
    for name in re.findall(rf"{MULTIARCH}/(lib[\w-]+\.a)\b", targets):
        if not (folder / name).exists():  # CMake refuses a package if any of its files is missing
            (folder / name).write_text("!<arch>\n")
    for link in sorted(folder.glob("lib*.so")):
        soname = link.readlink()
        original = real / MULTIARCH / soname
        symbols = _exported(original, root) if original.exists() else _declared(link.stem.removeprefix("lib"), root)
        _build(soname.name, symbols, folder / soname, root, scratch)
    for library in folder.glob("lib*"):
        (root / "lib" / library.name).symlink_to(library.relative_to(root / "lib"))


def _exported(library: Path, root: Path) -> dict[str, str]:
    """Each function, with its symbol version or none."""
    listing = run(root / LLVM / "bin/llvm-nm", "--dynamic", "--defined-only", library)
    return dict(re.findall(r" T (\w+)(?:@@(\S+))?$", listing, re.MULTILINE))


def _declared(library: str, root: Path) -> dict[str, str]:
    headers = b"\n".join(header.read_bytes() for header in (root / "include" / library).rglob("*.h"))
    names = re.findall(rf"\b({_PREFIXES.get(library, library)}\w+)\s*\(".encode(), headers)
    return dict.fromkeys(map(bytes.decode, names), "")


def _build(soname: str, symbols: dict[str, str], target: Path, root: Path, scratch: Path) -> None:
    source, script = scratch / f"{soname}.c", scratch / f"{soname}.map"
    functions = "".join(f'void {name}(void) {{ stop("{name}"); }}\n' for name in symbols)
    source.write_text(_PREAMBLE.format(soname=soname) + functions)
    versions = defaultdict(list)
    for name, version in symbols.items():
        versions[version].append(f"{name};")
    script.write_text(
        "".join(f"{version} {{ {' '.join(names)} }};\n" for version, names in versions.items() if version)
    )
    versioning = ("-Xlinker", f"--version-script={script}") if any(versions) else ()
    flags = ("--no-default-config", "-w", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", f"-Wl,-soname,{soname}")
    run(root / LLVM / "bin/clang", *flags, *versioning, source, "-o", target)
