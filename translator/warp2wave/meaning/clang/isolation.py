"""Running native code in a process of its own, so that a crash or a hang there costs only one result."""

import os
import resource
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from multiprocessing.util import Finalize
from typing import Any

TIME_LIMIT_SECONDS = 60
_MORE_MEMORY = 2 << 30


class IsolatedError(Exception):
    """Tells how the process ended, as "crashed"."""


class Isolated:
    """Calls one function in a child, which lives from call to call: a fork costs as much as a small parse."""

    def __init__(self, serve: Callable[..., Any]) -> None:
        self._parent = os.getpid()
        self._connection, other_end = Pipe()
        if (child := os.fork()) == 0:
            try:
                self._connection.close()
                _serve(other_end, serve)
            finally:
                os._exit(0)
        other_end.close()
        self._stop = Finalize(self, _kill, [child], exitpriority=0)  # unlike `atexit`, it runs in a worker too

    @property
    def is_usable(self) -> bool:
        return self._parent == os.getpid() and self._stop.still_active()

    def __call__(self, *arguments: object) -> Any:
        try:
            self._connection.send(arguments)
            if self._connection.poll(TIME_LIMIT_SECONDS):
                return self._connection.recv()
            raise IsolatedError(f"took more than {TIME_LIMIT_SECONDS} s")
        except BaseException as error:
            self._stop()
            raise IsolatedError("crashed") if isinstance(error, EOFError | OSError) else error from None


def _kill(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _serve(connection: Connection, serve: Callable[..., Any]) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        resource.setrlimit(resource.RLIMIT_DATA, (used + _MORE_MEMORY, resource.RLIM_INFINITY))
    while True:
        arguments = connection.recv()
        signal.alarm(TIME_LIMIT_SECONDS + 5)  # should the parent be killed
        connection.send(serve(*arguments))
        signal.alarm(0)
