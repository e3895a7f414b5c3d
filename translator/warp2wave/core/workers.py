"""Spreading work on files over all cores."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar

from warp2wave.core.errors import UsageError

Context = TypeVar("Context")
Result = TypeVar("Result")

# Told the stage's name, how many files are done, and how many there are.
Progress = Callable[[str, int, int], None]

_FEWEST_FILES_FOR_PROCESSES = 12
_MOST_GARBAGE = 1_200_000  # objects, counting the tokens that are kept
_RUNS_BETWEEN_SEARCHES = 16
_job: Any = None
_runs = count(1)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def no_progress(stage: str, done: int, total: int) -> None:
    """The Progress of a caller that shows none."""


@contextmanager
def collecting_by_hand() -> Iterator[None]:
    """Python's collector would search all live tokens again and again, which takes a third of a run."""
    was_enabled = gc.isenabled()
    if was_enabled and next(_runs) % _RUNS_BETWEEN_SEARCHES == 0:
        gc.collect()  # what earlier runs left counts as old, and Python would never search it
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.freeze()  # and thawed, all counts as old, so that no search of it is due at once
            gc.unfreeze()
            gc.enable()


def map_files(
    work: Callable[[Context, str], Result], context: Context, paths: Sequence[str], stage: str, progress: Progress
) -> dict[str, Result]:
    """`work(context, path)` for each path. The context is sent to each process once."""
    results = {}
    for done, (path, result) in enumerate(zip(paths, _results(work, context, paths), strict=True), 1):
        results[path] = result
        progress(stage, done, len(paths))
    return results


def _results(work: Callable[[Context, str], Result], context: Context, paths: Sequence[str]) -> Iterator[Result]:
    if len(paths) < _FEWEST_FILES_FOR_PROCESSES or _is_daemon():
        yield from (_collected(work(context, path)) for path in paths)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    workers, forking = min(core_count(), len(paths) // 4), multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, forking, initializer=_start_worker, initargs=(work, context, os.getpid()))
    try:
        yield from pool.map(_run_job, paths, chunksize=4)
    except BrokenProcessPool as error:
        raise UsageError("a worker process was killed, perhaps for want of memory; nothing was written") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any, str], Any], context: object, parent: int) -> None:
    global _job
    _job = work, context
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    # A parent that is killed cannot stop its workers.
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)
    gc.disable()
    gc.freeze()


def _run_job(path: str) -> Any:
    work, context = _job
    return _collected(work(context, path))


def _collected(result: Result) -> Result:
    if gc.get_count()[0] > _MOST_GARBAGE:
        gc.collect()
    return result


def _is_daemon() -> bool:
    """A caller's own pool of processes allows its members no children."""
    import multiprocessing

    return multiprocessing.current_process().daemon
