"""Running native code in a process of its own, so that a crash or a hang there costs only its result."""

import os
import pickle
import resource
import select
import signal
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
TIME_LIMIT_SECONDS = 60
_MORE_MEMORY = 2 << 30


class IsolatedError(Exception):
    """Tells how the process ended, as "crashed"."""


def isolated(work: Callable[[], Result]) -> Result:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            _confine()
            with os.fdopen(writing, "wb") as stream:
                pickle.dump(work(), stream)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as stream:
            if not select.select([stream], [], [], TIME_LIMIT_SECONDS)[0]:
                raise IsolatedError(f"took more than {TIME_LIMIT_SECONDS} s")
            result: Result = pickle.load(stream)
            return result
    except (EOFError, pickle.UnpicklingError) as error:
        raise IsolatedError("crashed") from error
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _confine() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(TIME_LIMIT_SECONDS + 5)  # should the parent be killed
    if resource.getrlimit(resource.RLIMIT_DATA)[0] == resource.RLIM_INFINITY:
        used = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        resource.setrlimit(resource.RLIMIT_DATA, (used + _MORE_MEMORY, resource.RLIM_INFINITY))
