"""Which hipcc is found, and where its ROCm is."""

import shlex
import subprocess
from pathlib import Path

import pytest
from porting import run, write_tree

from warp2wave.toolchain.finding import Toolchain, find_toolchain, make_default

ROOT = Path(__file__).parents[2]
without_rocm = pytest.mark.skipif(
    any(Path(root, "bin/hipcc").exists() for root in ("/usr", "/opt/rocm")), reason="ROCm is here"
)


def write_script(path, *lines):
    write_tree(path.parent, {path.name: "\n".join(("#!/bin/sh", *lines))})
    path.chmod(0o755)
    return path


def mock_rocm(root, hip):
    major, minor = hip.split(".")
    header = f"#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n"
    write_tree(root, {"include/hip/hip_version.h": header, ".complete": ""})
    write_script(root / "bin/hipcc", f"touch {shlex.quote(str(root / 'was run'))}")
    return root


@pytest.fixture(params=["script", "link to a cache"])
def launcher(request, rocm, home):
    forward = f'exec {shlex.quote(str(rocm.hipcc))} "$@"'
    if request.param == "script":
        return write_script(home / "bin/hipcc", forward)
    mock_rocm(home / "usr", "5.2")  # as where the cache is in /usr/bin, beside a distribution's HIP
    (home / "bin/hipcc").symlink_to(write_script(home / "usr/bin/ccache", forward))
    return home / "bin/hipcc"


def test_a_launcher_is_run_and_leads_to_its_rocm(launcher, rocm):
    found = find_toolchain()
    assert (found.hipcc, found.root, found.llvm_folder()) == (launcher, rocm.root, rocm.llvm_folder())


@pytest.mark.parametrize("launcher", ["script"], indirect=True)
def test_a_port_is_verified_through_a_launcher(launcher):
    result = run("verify", ROOT / "tests/conformance/warp_ballot_bits.cu", "--runner", "emulator")
    assert (result.exit_code, ": verified" in result.stdout) == (0, True), result.output


def test_a_hipcc_in_its_own_folder_is_not_started(home):
    root = mock_rocm(home / "rocm", "7.2")
    (home / "bin/hipcc").symlink_to(root / "bin/hipcc")
    assert (find_toolchain().root, (root / "was run").exists()) == (root, False)


@without_rocm
@pytest.mark.parametrize(("hip", "wins"), [("5.7", False), ("6.1", False), ("6.2", True), ("7.0", True)])
def test_the_users_own_rocm_wins_unless_it_is_too_old(hip, wins, home, monkeypatch):
    own, fetched = mock_rocm(home / "own", hip), mock_rocm(home / "fetched", "7.2")
    monkeypatch.setenv("ROCM_PATH", str(own))
    assert find_toolchain() == Toolchain(own / "bin/hipcc")
    make_default(fetched)
    assert find_toolchain().root == (own if wins else fetched)


@without_rocm
def test_a_ports_own_make_finds_the_fetched_toolchain(rocm, home, tmp_path):
    if not (rocm.root / ".complete").exists():
        pytest.skip("the toolchain is this machine's own")
    assert run("translate", ROOT / "examples/make_project", "-o", tmp_path / "port").exit_code == 0
    assert subprocess.run(["make"], cwd=tmp_path / "port", capture_output=True).returncode != 0
    make_default(rocm.root)
    done = subprocess.run(["make"], cwd=tmp_path / "port", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@without_rocm
@pytest.mark.parametrize("command", ["doctor", "check --compile a.cu", "emulate -- true", "verify a.cu"])
def test_a_command_that_needs_hipcc_says_how_to_get_it(command, home, monkeypatch):
    monkeypatch.chdir(write_tree(home, {"a.cu": "int main() {}", "a.expected": ""}))
    assert "`warp2wave toolchain`" in run(*command.split()).output
