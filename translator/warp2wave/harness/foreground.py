"""Running a command as a shell would: on the user's terminal, with its signals and its exit status."""

import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from warp2wave.core.errors import UsageError

_FORWARDED = (signal.SIGTERM, signal.SIGHUP)
_SENT_TO_BOTH = (signal.SIGINT, signal.SIGQUIT)  # by the terminal, so the command decides what they mean
_SIGNALLED = 128
_POLL_SECONDS = 0.2


def run_in_foreground(
    command: Sequence[str], environment: Mapping[str, str], meanwhile: Callable[[], None] | None = None
) -> int:
    """`meanwhile` is called now and then, and once more at the end."""
    try:
        process = subprocess.Popen(command, env=environment, close_fds=False)
    except OSError as error:
        raise UsageError(f"cannot run {command[0]}: {error.strerror}") from error
    earlier = {each: signal.signal(each, lambda number, _: process.send_signal(number)) for each in _FORWARDED}
    earlier |= {each: signal.signal(each, signal.SIG_IGN) for each in _SENT_TO_BOTH}
    try:
        while meanwhile and process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            meanwhile()
        status = process.wait()
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)
    return _SIGNALLED - status if status < 0 else status
