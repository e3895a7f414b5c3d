"""hipFFT, hipRAND and hiprtc. Each case in the programs states its own expected values, or how it is stopped."""

import os
import re
import sys
from functools import cache
from pathlib import Path

import pytest

CASES = [
    pytest.param(source, name, stop, id=f"{source.stem}-{name}", marks=pytest.mark.xdist_group(source.stem))
    for source in sorted(Path(__file__).parent.glob("*.hip"))
    for name, stop in re.findall(r"^CASE\((\w+)\) \{(?:  // stops: (.+))?", source.read_text(), re.MULTILINE)
]


@pytest.fixture(scope="module")
def built(hipcc, tmp_path_factory):
    @cache
    def build(source):
        path = tmp_path_factory.mktemp(source.stem) / "program"
        hipcc("-Xarch_host", "-O0", source, f"-l{source.stem}", "-o", path, std="c++20")
        return path

    return build


@pytest.mark.long
@pytest.mark.both_hips
@pytest.mark.parametrize(("source", "name", "stop"), CASES)
def test_case(source, name, stop, built, emulate):
    done = emulate(built(source), name)
    assert (done.stdout, done.returncode) == (("", 134) if stop else ("done\n", 0)), done.stderr
    assert stop in done.stderr


def test_a_missing_package_is_named(built, emulate, tmp_path):
    (tmp_path / "scipy.py").write_text('raise ModuleNotFoundError(name="scipy")')
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = emulate(built(Path(__file__).with_name("hiprand.hip")), "hostSequences", env={"PYTHONPATH": path})
    assert done.returncode == 134
    assert "builds it on scipy: pip install 'warp2wave[libraries]'" in done.stderr
