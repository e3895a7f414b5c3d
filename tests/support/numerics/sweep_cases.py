"""What the sweep runs. The functions are read from CUDA's headers, and g++ tells which conversions those allow."""

import re
import subprocess
from functools import cache
from itertools import product

from samples import ARITHMETIC, CLASSES, VECTORS
from sweeping import HEADERS, HERE, Case, cuda_include, run_with_cuda

from warp2wave.workspace.settings import Settings
from warp2wave.workspace.tables import load_tables

_HALVES = ("__half", "__half2", "__nv_bfloat16", "__nv_bfloat162")
_APPROXIMATE = re.compile(r"h2?(cos|sin|exp\d*|log\d*|rcp|rsqrt|tanh(_approx)?)")
_STATES = ("XORWOW", "Philox4_32_10", "MRG32k3a", "Sobol32", "ScrambledSobol32", "Sobol64", "ScrambledSobol64")
_WORD = "unsigned long long"


@cache
def reachable_functions():
    """By name, the library of each function that translates without an error."""
    tables = load_tables(Settings())
    rows = (row for row in tables.names.values() if row.kind == "functions" and row.hip and not row.feature)
    return tables.unchanged | {row.name: row.library for row in rows}


@cache
def _host_text(headers):
    command = ["g++", "-E", "-P", "-xc++", "-DQUALIFIERS=", f"-I{cuda_include()}", "-"]
    text = subprocess.run(command, input=headers, capture_output=True, text=True, check=True).stdout
    return re.sub(r"\s+", " ", text)


def _plain(spelling):
    spelling = re.sub(r"\b(const|static|inline|__inline__)\b", "", spelling)
    return " ".join(re.sub(r"(?<=short|igned| long) int\b", "", " " + spelling).split())


def _call(name, result, sources, **options):
    arguments = ", ".join("abcd"[: len(sources)])
    return Case(f"{name}({', '.join(sources)})", result, tuple(sources), f"{name}({arguments})", **options)


def half_functions():
    on_host = set(re.findall(r"(\w+) ?\(", _host_text(HEADERS)))
    for line in (HERE / "device_functions.txt").read_text().splitlines():
        result, name, listed = re.fullmatch(r"(.+) (\w+)\((.*)\)", line).groups()
        if re.search("half|bfloat|fp8", line) and name in reachable_functions() and not re.search(r"\*|shfl", line):
            result, *sources = map(_plain, (result, *listed.split(", ")))
            # One step of the result's last digit.
            step, least = (2**-7, 2**-126) if "bfloat" in result else (2**-10, 2**-14)
            tolerance = 1.001 * step if _APPROXIMATE.fullmatch(name) else 0
            yield _call(name, result, sources, is_on_host=name in on_host, tolerance=tolerance, floor=least)
    # The compiler merges these with their operands' arithmetic.
    for name, result in (("__float2half", "__half"), ("__float2half_rn", "__half"), ("__float2half2_rn", "__half2")):
        yield Case(f"{name} of a product", result, ("float", "float"), f"{name}(a * b)")
    for name, result in (("__floats2half2_rn", "__half2"), ("__floats2bfloat162_rn", "__nv_bfloat162")):
        yield Case(f"{name} of products", result, ("float",) * 3, f"{name}(a * b, a * c)")
    yield Case(
        "__float22half2_rn of products", "__half2", ("float",) * 3, "__float22half2_rn(make_float2(a * b, a * c))"
    )
    yield Case("__float2bfloat16 of a product", "__nv_bfloat16", ("float", "float"), "__float2bfloat16(a * b)")
    for name in sorted(set(re.findall(r"CUDART_\w+_[FB][PF]16", " ".join(load_tables(Settings()).names)))):
        yield Case(name, "__half" if name.endswith("FP16") else "__nv_bfloat16", (), name)


def operators():
    for kind in _HALVES:
        for sign in ("==", "!=", "<", "<=", ">", ">="):
            yield Case(f"{kind} {sign}", "bool", (kind, kind), f"a {sign} b")
        for sign in ("+", "-", "*", "/", "+=", "-=", "*=", "/="):
            yield Case(f"{kind} {sign}", kind, (kind, kind), f"a {sign} b")
        for value in ("+a", "-a", "++a", "--a", "a++", "a--", "(a++, a)", "(a--, a)"):
            yield Case(f"{kind} {value}", kind, (kind,), value)
    for kind in ("__half", "__nv_bfloat16"):
        yield Case(f"!{kind}", "bool", (kind,), "!a")
        yield Case(f"{kind} as a condition", "int", (kind,), "a ? 1 : 2")
        yield Case(f"{kind} of a product", kind, ("float", "float"), f"{kind}(a * b)")
        yield Case(f"{kind} = a product", kind, (kind, "float", "float"), "a = b * c")
        for other, sign in product(("float", "int"), ("+=", "*=")):
            yield Case(f"{kind} {sign} {other}", kind, (kind, other), f"a {sign} b")
        setup = f"volatile {kind} r[1]; r[0] = a + b; r[0] = {kind}(r[0]) * b;"
        yield Case(f"volatile {kind} = a sum", kind, (kind, kind), f"{kind}(r[0])", setup)
        raw = f"{kind}_raw{{0x3c01}}"
        yield Case(f"constexpr {kind}", kind, (), "fixed", f"constexpr {kind} fixed = {raw};")
    for kind, result in (("__half", "__half2"), ("__nv_bfloat16", "__nv_bfloat162")):
        for source in (kind, "float", "int"):
            yield Case(f"{result}{{{source}, {source}}}", result, (source, source), f"{result}{{a, b}}")
        yield Case(f"{result}'s members", kind, (result, kind), "(a.y = b, __hadd(a.x, a.y))")
        yield Case(f"{result}_raw of bits", result, ("unsigned short",) * 2, f"{result}({result}_raw{{a, b}})")
        for form in ("e4m3", "e5m2"):
            yield Case(f"{form} of two {result}", f"__nv_fp8x4_{form}", (result, result), f"__nv_fp8x4_{form}(a, b)")


# The test of whether CUDA allows it, and the statement that sets `r` from `a`.
_FORMS = {
    "cast": ("constructible<To, From&>", "To r = static_cast<To>(a);"),
    "initialisation": ("convertible<From&, To>", "To r = a;"),
    "assignment": ("assignable<To&, From&>", "To r; r = a;"),
    "assignment to volatile": ("assignable<volatile To&, From&>", "To r; *static_cast<volatile To*>(&r) = a;"),
    "cast of volatile": (
        "constructible<To, volatile From&>",
        "To r = static_cast<To>(*static_cast<volatile From*>(&a));",
    ),
    "assignment of volatile": ("assignable<To&, volatile From&>", "To r; r = *static_cast<volatile From*>(&a);"),
    "copy of volatile": (
        "assignable<volatile To&, volatile From&>",
        "To r; *static_cast<volatile To*>(&r) = *static_cast<volatile From*>(&a);",
    ),
}


def conversions(folder):
    names = [*ARITHMETIC, *CLASSES, *VECTORS]
    pairs = [pair for pair in product(names, names) if not CLASSES.keys().isdisjoint(pair)]
    tried = [(form, target, source) for target, source in pairs for form in _FORMS]

    def spelled(text, target, source):
        return text.replace("To", target).replace("From", source)

    tests = ",\n".join(f"std::is_{spelled(_FORMS[form][0], *types)}::value" for form, *types in tried)
    probe = f"{HEADERS}#include <cstdio>\nint main() {{ for (bool each : {{{tests}}}) putchar('0' + each); }}"
    for (form, target, source), answer in zip(tried, run_with_cuda(probe, folder), strict=True):
        if answer == "1":
            yield Case(
                f"{form}: {source} to {target}", target, (source,), "r", spelled(_FORMS[form][1], target, source)
            )


def complex_functions():
    text = _host_text("#include <cuComplex.h>\n")
    for result, name, listed in re.findall(r"(\w+) ((?:make_)?cu(?:C|Float|Double)\w*) ?\(([^()]*)\) \{", text):
        yield _call(name, result, [each.split()[0] for each in listed.split(",")])


def _subsequence(state, word):
    """MRG32k3a has 2^51 of them."""
    return f"{word} >> 13" if state == "MRG32k3a" else word


def _start(state, goes_far=False):
    """The statements that set up `s` from three words. Skipping far is slow."""
    if "Sobol" not in state:
        place = f"{_subsequence(state, 'b')}, c" if goes_far else "0, 3"
        return f"curandState{state}_t s; curand_init(a, {place}, &s);"
    word, count = (_WORD, 64) if "64" in state else ("unsigned", 32)
    scramble = "b, " if "Scrambled" in state else ""
    fill = f"{word} v[{count}]; for (int i = 0; i < {count}; ++i) v[i] = a = a * 6364136223846793005ull + 1;"
    return f"{fill} curandState{state}_t s; curand_init(v, {scramble}c, &s);"


def random_functions():
    text = _host_text("#include <cuda_runtime.h>\n#include <curand_kernel.h>\n")
    states, words = "|".join(_STATES), (_WORD,) * 3
    pattern = rf"[;}}] ([\w ]+) (curand\w*)\(curandState({states})_t \* ?state([^()]*)\) \{{"
    for result, name, state, more in re.findall(pattern, re.sub(r"#pragma GCC [\w ]*?(push|pop|\"\S+\")", "", text)):
        if name not in reachable_functions() or "discrete" in name:
            continue
        is_poisson, is_normal = "poisson" in name, "normal" in name
        sources = (*words, "mean count" if is_poisson else "parameter")
        call = f"{name}(&s{', d' * more.count(',')})"
        # The word between the calls unsettles Philox's blocks, and a normal value leaves a spare one.
        setup = f"{_start(state)} {call}; curand(&s);" + " curand_normal(&s);" * (
            "log" in name and "Sobol" not in state
        )
        options = {"misses": 5 * is_poisson, "needs_hipcc": "Sobol" in state and (is_poisson or is_normal)}
        tolerance = is_normal * (1e-13 if "double" in name else 1e-5)
        yield Case(f"{name}({state})", _plain(result), sources, call, setup, tolerance=tolerance, floor=1, **options)
        yield Case(
            f"the word after {name}({state})", _WORD, sources, "0ull + curand(&s)", f"{setup} {call};", **options
        )
    skips = re.findall(rf"void (skipahead\w*)\([\w ]+, curandState({states})_t", text)
    for name, state in [*skips, *(("skipahead", state) for state in _STATES if "Sobol" in state)]:
        count = _subsequence(state, "d") if name == "skipahead_subsequence" else "d"
        setup = f"{_start(state, name == 'skipahead')} curand(&s); {name}({count}, &s);"
        yield Case(f"{name}({state})", _WORD, (_WORD,) * 4, "0ull + curand(&s)", setup)
    for state, body in re.findall(rf"struct curandState({states}) \{{(.*?)\}}", text):
        yield Case(
            f"curand_init({state})", _WORD, (), f"1000ull * sizeof(curandState{state}) + alignof(curandState{state})"
        )
        for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            yield Case(f"{state}.{field}", "unsigned", words, f"from<unsigned>(&s.{field})", _start(state))
    yield _call("curand_Philox4x32_10", "uint4", ["uint4", "uint2"])
