"""All that libclang is given to read. It comes from memory, so a stranger's file can make it open nothing here."""

import re
from collections.abc import Iterator, Mapping

from warp2wave.core.resources import TEMPLATES
from warp2wave.core.source import Source
from warp2wave.meaning.clang.places import PRELUDE
from warp2wave.meaning.tree.project import Project
from warp2wave.syntax.c_types import VECTOR, size_of

_SIZED = re.compile(r"_*half2?|\w*(?:_bfloat16|_fp8_|Complex)\w*")
_ELEMENTS = {"char": "signed char", "uchar": "unsigned char", "longlong": "long long", "ulonglong": "uint64_t"}
_ELEMENTS |= {f"u{name}": f"unsigned {name}" for name in ("short", "int", "long")}
_ONE_FLOAT = "sqrt|rsqrt|exp2?|log2?|sin|cos|tanh?|fabs|floor|ceil|round|pow|fmin|fmax|fma"
# By the pattern of a name. The first that matches is taken.
_FUNCTIONS = {
    r"atomic[A-Z]\w+": "template <class T, class... Rest> T {}(T*, Rest...);",
    r"__shfl\w*_sync": "template <class T, class... Rest> T {}(unsigned, T, Rest...);",
    r"__ld(?:g|c[agsv])": "template <class T> T {}(const T*);",
    r"__ballot_sync|__activemask|__match_a\w+_sync": "unsigned {}(...);",
    r"min|max": "template <class T, class U> auto {}(T a, U b) -> decltype(a + b);",
    rf"_*(?:{_ONE_FLOAT})f": "float {}(...);",
}
_FUNCTION = re.compile("|".join(f"({pattern})" for pattern in _FUNCTIONS))


def sources(project: Project, names: Mapping[str, str]) -> dict[str, bytes]:
    files = {name: _redirected(project, path, names) for path, name in names.items()}
    own_lines = "\n".join(_declarations(project, list(names))).encode()
    return files | {PRELUDE: (TEMPLATES / "libclang_prelude.h").read_bytes() + own_lines}


def _redirected(project: Project, path: str, names: Mapping[str, str]) -> bytes:
    """Each `#include` leads to one of `names`, or is blanked. Offsets are kept."""
    text = bytearray(Source(project.tree.read(path)).code, "latin-1")
    targets = dict(project.index.includes(path))
    for start, name_start, end in project.index.outlines[path].inclusions:
        line = f'#include"{names[targets[name_start]]}"' if name_start in targets else ""
        text[start:end] = (line if len(line) <= end - start else "").ljust(end - start).encode()
    return bytes(text)


def _declarations(project: Project, paths: list[str]) -> Iterator[str]:
    """Of the toolkit's names that the files spell. A port, or a tree that is partly HIP, has HIP's too."""
    index, tables, assumed = project.index, project.tables, project.assumptions
    spelled = set[str]().union(*(index.outlines[path].names for path in paths))
    own = {placed.item.name for path in paths for placed in index.outlines[path].declarations}
    yield from (f"#define {name} {assumed.version_number}" for name in ("CUDA_VERSION", "CUDART_VERSION"))
    yield f"#define __CUDA_ARCH__ {10 * assumed.cuda_arch}"
    vectors = {name for word in spelled if VECTOR.fullmatch(name := word.removeprefix("make_"))}
    for name in sorted(vectors | {name + size for name in ("int", "uint", "float", "double") for size in "234"}):
        element, count, size = _ELEMENTS.get(name[:-1], name[:-1]), int(name[-1]), size_of(name) or 1
        members = f"{element} {', '.join('xyzw'[:count])};"
        yield f"struct alignas({min(size, 16) if count != 3 else size // 3}) {name} {{ {members} }};"
        yield f"{name} make_{name}({', '.join([element] * count)});"
    kinds = project.remember(__name__, lambda: {row.hip: row.kind for row in tables.names.values()})
    for name in sorted(spelled - vectors):
        is_hips = name in tables.hip_names and name not in own
        kind = tables.names[name].kind if name in tables.names else kinds.get(name) if is_hips else None
        if match := _FUNCTION.fullmatch(name):
            yield list(_FUNCTIONS.values())[(match.lastindex or 0) - 1].format(name)
        elif _SIZED.fullmatch(name) and name not in own and (size := size_of(name) or 0):
            yield f"struct alignas({size}) {name} {{ char bytes[{size}]; }};"
        elif kind not in (None, "macros", "namespaces"):
            yield {"functions": "int {}(...);", "types": "typedef int {};"}.get(kind, "extern const int {};").format(
                name
            )
    # A using-directive sets a library's function beside the project's. This form wins only where none of those fits.
    for namespace, rows in tables.members.items():
        shared = (name for name in sorted(own & rows.keys()) if rows[name].library in project.libraries(paths[0]))
        yield from (f"namespace {namespace} {{ int {name}(...); }}" for name in shared)
    for define in (*project.build.of(index.roots(paths[0])[0]).defines, *project.tree.settings.defines):
        name, equals, value = define.partition("=")
        if (
            define.isprintable()
            and not define.endswith("\\")
            and not project.assumptions_for(paths[0]).is_ignored(name)
        ):
            yield f"#define {name} {value if equals else 1}"
