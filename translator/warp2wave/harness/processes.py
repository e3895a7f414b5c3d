"""Running a command within limits on time and output, and leaving no process behind."""

import os
import re
import secrets
import selectors
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from warp2wave.core.errors import UsageError
from warp2wave.workspace.cases import MEBIBYTE

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2  # for a launcher to cancel what it started elsewhere
_SIGNALLED = 128
_MARK = "W2W_RUN"
_PLAIN_COMMAND = re.compile(r"[\w.+-]*/[\w./+-]+(?: +[\w./+=,:-]+)*")

Watch = Callable[[str], None]  # told, many times a second, what a command is doing


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: bytes
    excess: str = ""  # the limit at which it was stopped

    @property
    def output(self) -> bytes:
        return self.stdout + b"\n" + self.stderr

    @property
    def ending(self) -> str:
        if self.excess:
            return f"was stopped at its {self.excess}"
        with suppress(ValueError):
            return f"was ended by {signal.Signals(self.status - _SIGNALLED).name}"
        return f"ended with status {self.status}"

    @property
    def last_words(self) -> str:
        lines = (self.stderr.strip() or self.stdout.strip())[-400:].decode(errors="replace").splitlines()
        return " | ".join(filter(None, map(str.strip, lines[-3:])))


def shell_words(command: str, folder: Path) -> list[str]:
    """No shell is put in between where none is needed, since a launcher such as a debugger wants the program."""
    if _PLAIN_COMMAND.fullmatch(command) and _is_binary(folder / command.split()[0]):
        return shlex.split(command)
    return ["sh", "-c", command]


def _is_binary(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return stream.read(4) == b"\x7fELF" and os.access(path, os.X_OK)
    return False


def run_limited(
    words: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    mebibytes: float,
    watch: Watch | None = None,
) -> Finished:
    with _started(words, folder, environment) as process, selectors.DefaultSelector() as selector:
        outputs = bytearray(), bytearray()
        for pipe, output in zip((process.stdout, process.stderr), outputs, strict=True):
            assert pipe
            selector.register(pipe, selectors.EVENT_READ, output)
        deadline, excess = time.monotonic() + seconds, ""
        while not excess:
            has_ended = process.poll() is not None
            # Once it has ended, only what is already there is read: a child may hold the pipes open for ever.
            if not _read(selector, 0 if has_ended else _POLL_SECONDS) and has_ended:
                break
            if watch:
                watch(_last_line(outputs[0]))
            if sum(map(len, outputs)) > mebibytes * MEBIBYTE:
                excess = f"output limit of {mebibytes:g} MiB"
            elif time.monotonic() > deadline:
                excess = f"time limit of {seconds:g} s"
    status = _SIGNALLED - process.returncode if process.returncode < 0 else process.returncode
    return Finished(status, bytes(outputs[0]), bytes(outputs[1]), excess)


def _last_line(output: bytearray) -> str:
    return output[-400:].rstrip().rpartition(b"\n")[2].decode(errors="replace")


def _read(selector: selectors.BaseSelector, seconds: float) -> bool:
    ready = selector.select(seconds)
    for key, _ in ready:
        if data := os.read(key.fd, MEBIBYTE):
            key.data.extend(data)
        else:
            selector.unregister(key.fileobj)
    return bool(ready)


@contextmanager
def _started(words: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    mark = f"{_MARK}_{secrets.token_hex(8)}"
    try:
        process = subprocess.Popen(
            list(map(_encoded, words)),
            cwd=folder,
            env={**environment, mark: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise UsageError(f"cannot run {words[0]}: {error.strerror}") from error
    # Its input ends when this process does, so the command is ended even if this process is killed outright.
    guard = ["sh", "-c", f"read nothing; kill -9 -{process.pid} 2>/dev/null"]
    with process, subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True):
        try:
            yield process
        finally:
            _end(process, mark)


def _encoded(word: str) -> bytes:
    """A command from the settings is UTF-8, even where the locale is ASCII."""
    try:
        return os.fsencode(word)
    except UnicodeEncodeError:
        return word.encode(errors="surrogateescape")


def _end(process: subprocess.Popen[bytes], mark: str) -> None:
    with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(_GRACE_SECONDS)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    # A daemon leaves the group, but keeps the environment.
    for path in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark.encode() in path.read_bytes():
                os.kill(int(path.parent.name), signal.SIGKILL)
