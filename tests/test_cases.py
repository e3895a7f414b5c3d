"""The programs in cases/, which check themselves against the CPU. Each stands for a kind of fault.

Line 2 is `// expect: port`, or `// expect: refuse` if an error on a line that ends in `// <- here` will do as well.
Line 3 may be `// link: FLAGS` for hipcc, or `// tune: FLAGS`. A folder is a project whose Makefile builds `program`.
"""

import os
import subprocess
from pathlib import Path

import pytest
from porting import read_tree, run

CASES = sorted((Path(__file__).parent / "cases").iterdir())


def flags(line, key):
    return line.split()[2:] if line.startswith(f"// {key}:") else []


def assert_matches_cpu(done):
    assert (done.returncode, done.stdout) == (0, "matches cpu: yes\n"), done.stderr


@pytest.mark.sampled
@pytest.mark.parametrize("case", [path for path in CASES if path.is_file()], ids=lambda path: path.stem)
def test_a_program(case, port, hipcc, emulate, tmp_path):
    lines, result = case.read_text().splitlines(), port({case.name: case.read_bytes()})
    if errors := [line for severity, _, line in result.problems if severity == "error"]:
        assert lines[1] == "// expect: refuse", result.findings
        assert any(lines[line - 1].endswith("// <- here") for line in errors)
        return
    if flags(lines[2], "tune"):
        assert run("tune", result.out, "--in-place", *flags(lines[2], "tune")).exit_code == 0
    hipcc(result.path, "-o", tmp_path / "program", *flags(lines[2], "link"))
    assert_matches_cpu(emulate(tmp_path / "program"))


@pytest.mark.sampled
@pytest.mark.parametrize("case", [path for path in CASES if path.is_dir()], ids=lambda path: path.name)
def test_a_project(case, port, rocm, emulate):
    result, environment = port(read_tree(case)), {**os.environ, "ROCM_PATH": str(rocm.root)}
    assert [problem for problem in result.problems if problem[0] == "error"] == []
    built = subprocess.run(["make"], cwd=result.out, env=environment, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert_matches_cpu(emulate(result.out / "program"))
