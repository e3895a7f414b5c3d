"""`warp2wave toolchain`, against a mock mirror."""

import errno
import os
import platform
import pty
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from porting import run

from warp2wave.toolchain.finding import Toolchain, find_toolchain

COMMAND = (sys.executable, "-c", "from warp2wave.cli.main import main; main()")
pytestmark = [
    pytest.mark.usefixtures("home"),
    pytest.mark.skipif(any(Path(root, "bin/hipcc").exists() for root in ("/usr", "/opt/rocm")), reason="ROCm is here"),
]


def get(mirror, *words):
    result = run("toolchain", *mirror.options, *words)
    assert result.exit_code == 0, result.output
    return Path(result.stdout.removesuffix("\n"))


def refusal(*words):
    result = run("toolchain", *words)
    assert result.exit_code == 2, result.output
    assert find_toolchain() is None
    return result.stderr


def start(mirror, served, **streams):
    words = ["toolchain", *mirror.options, "--mirror", served.url]
    return subprocess.Popen([*COMMAND, *words], **streams)


def test_it_makes_a_rocm_that_later_commands_find(mirror, home):
    root = get(mirror)
    assert root == home / ".local/share/warp2wave/rocm-7.2"
    found = find_toolchain()
    assert (found.root, found.version()) == (root, (7, 2))
    assert subprocess.check_output([found.hipcc], text=True) == f"compiler: {root}/llvm/bin\n"
    wanted = ["bin/hipconfig", "bin/hipify-perl", "amdgcn/bitcode/ocml.bc", "llvm/bin/clang"]
    wanted += ["lib/cmake/hip/hip-config.cmake", "lib/libamdhip64.so.7.2.1"]
    assert [name for name in wanted if not (root / name).exists()] == []
    assert (root / "llvm/lib/libomp.so").read_text() == "for an old libc"
    assert not list(root.rglob("*.deb"))


@pytest.mark.parametrize(("library", "function"), [("amdhip64", "hipInit"), ("rccl", "ncclGroupStart")])
def test_a_stub_links_and_says_what_it_is(library, function, mirror, tmp_path):
    folder = get(mirror) / "lib"
    (tmp_path / "a.c").write_text(f"int {function}(void); int main() {{ return {function}(); }}")
    subprocess.run(["gcc", "a.c", f"-L{folder}", f"-l{library}", f"-Wl,-rpath,{folder}"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.split(":")[0], "link stub" in done.stderr) == (70, function, True)
    assert (b"hip_4.2" in (tmp_path / "a.out").read_bytes()) == (library == "amdhip64")


def test_the_last_one_asked_for_is_used_and_asking_again_needs_no_mirror(mirror):
    get(mirror)
    get(mirror, "--hip", "6.4", "--no-default")
    assert find_toolchain().version() == (7, 2)
    shutil.rmtree(mirror.folder)
    for hip, version in (("6.4", (6, 4)), ("7.2", (7, 2))):
        assert run("toolchain", "--hip", hip).exit_code == 0
        assert find_toolchain().version() == version


def test_a_folder_of_ones_own_keeps_its_other_files(mirror, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for hip in ("7.2", "6.4"):
        assert get(mirror, "--dir", tmp_path, "--hip", hip) == tmp_path == find_toolchain().root
    assert (find_toolchain().version(), (tmp_path / "notes.txt").read_text()) == ((6, 4), "mine")
    assert not (tmp_path / "lib/libamdhip64.so.7").exists()


def test_somebody_elses_folder_is_left_alone(mirror, home):
    assert f"{home}/bin was not made by" in refusal(*mirror.options, "--dir", home)
    assert not (home / ".warp2wave").exists()


def test_a_moved_or_damaged_toolchain_is_made_again(mirror, tmp_path):
    get(mirror).rename(tmp_path / "moved")
    (get(mirror, "--dir", tmp_path / "moved") / "libexec/hipcc").unlink()
    assert find_toolchain().version() is None
    get(mirror, "--dir", tmp_path / "moved")
    assert find_toolchain().version() == (7, 2)


def test_where_clang_takes_a_gcc_that_fails_it_is_given_that_of_gxx(mirror):
    files = mirror.suites["experimental"]["hipcc"]["files"]
    files["bin/hipcc"] += 'grep -q gcc-install-dir "$ROCM_PATH/llvm/bin/clang++.cfg"\n'
    mirror.publish()
    gcc = Path(subprocess.check_output(["g++", "-print-libgcc-file-name"], text=True)).parent
    assert f'--gcc-install-dir="{gcc}"' in (get(mirror) / "llvm/bin/clang++.cfg").read_text()


def test_the_script_get_rocm_leaves_hip_6_in_its_folder(mirror, tmp_path):
    script = shutil.copy(Path(__file__).parents[2] / "scripts/get-rocm", tmp_path)
    (tmp_path / "warp2wave").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"')
    (tmp_path / "warp2wave").chmod(0o755)
    subprocess.run([script, tmp_path / "rocm", *mirror.options], check=True)
    assert (Toolchain(tmp_path / "rocm/bin/hipcc").version(), find_toolchain()) == ((6, 4), None)


def test_a_version_is_followed_to_another_suite_and_missed_when_gone(mirror):
    mirror.suites["sid"] |= mirror.suites["experimental"]
    mirror.suites["experimental"] = {}
    mirror.publish()
    assert "has HIP 7.2, and not 6.4" in refusal(*mirror.options, "--hip", "6.4")
    get(mirror)
    assert find_toolchain().version() == (7, 2)


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("dists/experimental/InRelease", "not signed by a trusted key"),
        ("dists/experimental/main/binary-amd64/Packages.xz", "not the file that the signed index lists"),
        ("pool/hipcc_experimental.deb", "not the file that the signed index lists"),
    ],
)
def test_a_changed_file_is_refused(path, said, mirror):
    content = (mirror.folder / path).read_bytes()
    (mirror.folder / path).write_bytes(content.replace(b"main/", b"mein/") if b"main/" in content else content[:-1])
    assert said in refusal(*mirror.options)


def test_only_debians_keys_are_trusted_by_default(mirror):
    assert "not signed by a trusted key" in refusal("--mirror", mirror.folder.as_uri())


def test_a_package_cannot_write_outside_its_folder(mirror, home):
    mirror.suites["sid"]["lld-22"] = {"files": {"../../escaped": "text"}}
    mirror.publish()
    assert "outside its folder" in refusal(*mirror.options)
    assert not list(home.rglob("escaped"))


def test_what_is_wrong_with_a_mirror_is_named(mirror, served):
    assert "give one's address with --mirror" in refusal()
    assert "must start with http://" in refusal("--mirror", "somewhere/debian")
    assert "has no HIP" in refusal("--mirror", f"{served.url}/elsewhere")
    assert "not a file of OpenPGP keys" in refusal(*mirror.options, "--keyring", __file__)
    assert "such as 7.2" in refusal(*mirror.options, "--hip", "7")
    (mirror.folder / "pool/lld-22_sid.deb").unlink()
    assert "lacks pool/lld-22_sid.deb" in refusal(*mirror.options)
    del mirror.suites["sid"]["lld-22"]
    mirror.publish()
    assert "but not the package lld-22" in refusal(*mirror.options)


def test_a_mirror_that_does_not_answer_is_named_without_its_password(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        said = refusal("--mirror", f"http://me:secret@{place}/debian")
    assert said == f"error: cannot reach http://{place}/debian: [Errno 111] Connection refused\n"


def test_what_is_wrong_with_the_machine_is_named(mirror, home, monkeypatch):
    (home / "file").touch()
    assert "cannot write to" in refusal(*mirror.options, "--dir", home / "file/rocm")
    with monkeypatch.context() as patch:
        patch.setattr(platform, "machine", lambda: "aarch64")
        assert "this is Linux on aarch64" in refusal(*mirror.options)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(home))
        assert "g++ must be installed" in refusal(*mirror.options)


def test_a_full_disk_is_named(mirror, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfileobj", fill)
    assert "is full: make room" in refusal(*mirror.options)
    mirror.suites["sid"]["lld-22"] = {"Installed-Size": 10**15}
    mirror.publish()
    assert "MB are free: make room" in refusal(*mirror.options)


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="not Debian")
@pytest.mark.parametrize("is_listed", [False, True])
def test_the_mirror_is_learnt_from_apt(is_listed, mirror, served, home, tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"ID": "debian", "VERSION_CODENAME": "bookworm"})
    (tmp_path / "mirrors").write_text(f"# nearest first\n{served.url}\tpriority:1\n")
    debian = f"mirror+file:{tmp_path}/mirrors" if is_listed else served.url
    (home / "sources.list").write_text(f"deb {served.url}/vendor bookworm main\ndeb {debian} bookworm-updates main\n")
    assert run("toolchain", "--keyring", mirror.keyring).exit_code == 0
    assert find_toolchain().version() == (7, 2)
    assert not [path for path in served.asked if "vendor" in path]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_is_finished_by_the_next(stop, mirror, served):
    def interrupt(path):
        if sum(".deb" in asked for asked in served.asked) == 10:
            process.send_signal(stop)
            process.wait()

    served.before = interrupt
    process = start(mirror, served, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert process.wait(120) != 0
    assert find_toolchain() is None
    served.before, first = lambda path: None, next(path for path in served.asked if ".deb" in path)
    get(mirror, "--mirror", served.url)
    assert (find_toolchain().version(), served.asked.count(first)) == ((7, 2), 1)


def test_a_second_run_waits_for_the_first(mirror, served):
    has_begun, may_go_on = threading.Event(), threading.Event()
    served.before = lambda path: (has_begun.set(), may_go_on.wait(120))
    first = start(mirror, served)
    assert has_begun.wait(120)
    with start(mirror, served, stderr=subprocess.PIPE, text=True) as second:
        said = second.stderr.readline()
        may_go_on.set()
        assert (first.wait(120), second.wait(120), said.split()[:3]) == (0, 0, ["Waiting", "for", "another"])
    assert (find_toolchain().version(), served.asked.count("/pool/hipcc_experimental.deb")) == ((7, 2), 1)


def test_a_terminal_shows_progress(mirror, served, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    process, shown = start(mirror, served, stderr=terminal), b""
    os.close(terminal)
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
        while chunk := stream.read(4096):
            shown += chunk
    assert (process.wait(), b"Downloading" in shown, b"Assembling" in shown) == (0, True, True)
