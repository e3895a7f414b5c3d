"""Every overload of the toolkit's device functions builds with its own result type, or is an error finding."""

import re
from pathlib import Path

import pytest

SIGNATURES = Path(__file__).with_name("device_functions.txt").read_text().splitlines()
HEAD = "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n#include <type_traits>\n"


def program(signatures):
    lines = []
    for at, signature in enumerate(signatures):
        result, name, listed = re.fullmatch(r"(.+) (\w+)\((.*)\)", signature).groups()
        types = [each for each in listed.split(", ") if each]
        call = f"{name}({', '.join(f'a{number}' for number in range(len(types)))})"
        parameters = ", ".join(f"{each} a{number}" for number, each in enumerate(types))
        is_same = f"static_assert(std::is_same_v<decltype({call}), {result}>);"
        lines.append(f"__device__ void f{at}({parameters}) {{ {is_same} {call}; }}\n")
    return HEAD + "".join(lines)


@pytest.mark.long
def test_each_builds_or_is_an_error(port, builds):
    problems = port(program(SIGNATURES), "--cuda-arch", "90").problems
    refused = {line - HEAD.count("\n") - 1 for severity, _, line in problems if severity == "error"}
    assert len(SIGNATURES) > 1400
    assert len(refused) < 50
    kept = [each for at, each in enumerate(SIGNATURES) if at not in refused]
    builds(port(program(kept), "--cuda-arch", "90"), "-w", "-ferror-limit=0", "-fno-caret-diagnostics")
