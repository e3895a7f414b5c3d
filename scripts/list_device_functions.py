"""Lists the signatures of the toolkit's public device functions, for the test that tries each. Needs nvcc."""

import re
import subprocess
import tempfile
from pathlib import Path

from warp2wave.workspace.settings import Settings
from warp2wave.workspace.tables import load_tables

TARGET = Path(__file__).resolve().parent.parent / "tests/support/numerics/device_functions.txt"
_HEADERS = ("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h")
_ATTRIBUTE = re.compile(r"__attribute__ ?\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
_DECLARATION = re.compile(r"(?<=[;{}])([^;{}()]*?)\b(\w+) ?\(([^;{}()]*)\)[^;{}]*(?=[;{])")
_SPECIFIERS = re.compile(r'\b(?:extern|static|inline|__inline__|constexpr|enum|DEVICE)\b|"C"')
_CLASSES = re.compile(r"__half2?|__nv_(?:bfloat162?|fp\w+)|dim3")
_TYPE_WORDS = {"int", "long", "short", "char", "unsigned", "float", "double", "void"}


def _type(parameter: str) -> str:
    words = re.findall(r"\w+|\*|&", _SPECIFIERS.sub("", parameter.partition("=")[0]))
    typed = [word for word in words if word != "const"]
    is_named = len(typed) > 1 and words[-1] not in {*_TYPE_WORDS, "*", "&", "const"}
    words = [word for word in words[: len(words) - is_named] if word != "&"]
    star = words.index("*") if "*" in words else 0
    return " ".join(word for at, word in enumerate(words) if word != "const" or at < star)


def signatures() -> set[str]:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "all.cu")
        source.write_text("".join(f"#include <{name}>\n" for name in _HEADERS))
        text = subprocess.check_output(["nvcc", "-E", "-arch=sm_90", source], text=True)
    text = re.sub(r"\s+", " ", re.sub(r"(?m)^#.*", "", text))
    text = _ATTRIBUTE.sub(lambda match: " DEVICE " if "((device))" in match[0] else "", text)
    tables, found = load_tables(Settings()), set()
    for before, name, parameters in _DECLARATION.findall(text):
        is_public = (name in tables.names or name in tables.unchanged) and not _CLASSES.fullmatch(name)
        if "DEVICE" in before and is_public and not re.search("operator|template|<|\\.\\.\\.", before + parameters):
            types = [_type(each) for each in parameters.split(",") if each.strip() not in ("", "void")]
            if result := _type(f"{before} result"):
                found.add(f"{result} {name}({', '.join(types)})")
    return {each for each in found if not re.search(r" cuda[A-Z]\w*\(", each)}  # the runtime on the device


if __name__ == "__main__":
    TARGET.write_text(
        "".join(f"{each}\n" for each in sorted(signatures(), key=lambda each: each.split("(")[0].split()[-1] + each))
    )
