"""A run that is stopped, starved or raced loses nothing, and the next one finishes its work."""

import errno
import os
import signal
import subprocess
import sys

import pytest
from porting import read_tree, run, write_tree

from warp2wave.workspace import writing

FILES = {f"p{n}/a.cu": f"__global__ void k{n}(int* p) {{ *p = __ballot(1); }} // {'x' * 3000}\n" for n in range(30)}
COMMAND = [sys.executable, "-c", "from warp2wave.cli.main import main; main()"]
# Sends itself the signal just as a file is about to take its place.
STOPPING = """
import itertools, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
calls = itertools.count()
def stop(event, details):
    if event == "os.rename" and "/out/" in str(details[1]) and next(calls) == {step}:
        os.kill(os.getpid(), {signal})
sys.addaudithook(stop)
from warp2wave.cli.main import main
main()
"""


@pytest.fixture
def source(tmp_path):
    return write_tree(tmp_path / "in", FILES)


@pytest.fixture
def wanted(source, tmp_path):
    assert run("translate", source, "-o", tmp_path / "wanted").exit_code == 0
    return read_tree(tmp_path / "wanted")


def is_whole(out, wanted):
    return all(
        wanted[name] == data for name, data in read_tree(out).items() if name in wanted and "manifest" not in name
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stop_while_writing(source, wanted, tmp_path, number):
    script, out = STOPPING.format(step=20, signal=int(number)), tmp_path / "out"
    done = subprocess.run(
        [sys.executable, "-c", script, "translate", source, "-o", out], capture_output=True, text=True
    )
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    assert is_whole(out, wanted)
    assert run("translate", source, "-o", out).exit_code == 0
    assert read_tree(out) == wanted


def test_a_full_disk(source, wanted, tmp_path, monkeypatch):
    def write_some(path, *arguments, write=writing.write_file):
        if path.parent.name > "p2":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(path, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_file", write_some)
        done = run("translate", source, "-o", tmp_path / "out")
    assert (done.exit_code, "No space left" in done.output) == (1, True)
    assert is_whole(tmp_path / "out", wanted)
    assert run("translate", source, "-o", tmp_path / "out").exit_code == 0
    assert read_tree(tmp_path / "out") == wanted


def test_runs_at_once(source, wanted, tmp_path):
    command = [*COMMAND, "translate", source, "-o", tmp_path / "out"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [each.wait() for each in runs] == [0, 0, 0]
    assert read_tree(tmp_path / "out") == wanted


def test_single_files_at_once_share_a_folder(tmp_path):
    source = write_tree(tmp_path / "in", {f"{n}.cu": "void f() { cudaFree(0); }\n" for n in range(4)})
    runs = [subprocess.Popen([*COMMAND, "translate", each, "-o", tmp_path / "out"]) for each in source.iterdir()]
    assert [each.wait() for each in runs] == [0] * 4
    assert all(f'"{n}.cu": {{' in (tmp_path / "out/warp2wave/manifest.json").read_text() for n in range(4))


@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda data: data[:99] + data[99:][::-1]])
def test_a_corrupt_cache(source, wanted, tmp_path, monkeypatch, spoil):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    run("translate", source, "-o", tmp_path / "first")
    kept = read_tree(tmp_path / "cache")
    assert any("trees" in name for name in kept)
    write_tree(tmp_path / "cache", {name: spoil(data) for name, data in kept.items()})
    assert run("translate", source, "-o", tmp_path / "out").exit_code == 0
    assert read_tree(tmp_path / "out") == wanted
