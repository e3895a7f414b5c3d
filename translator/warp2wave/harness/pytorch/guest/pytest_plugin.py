"""Fails the test in which the device faulted, and reports one that needs an absent backend as not run."""

from __future__ import annotations

import sys
from collections.abc import Generator
from typing import Any

import pytest

from .absences import NOT_RUN, absent_backend, triton_stood_in
from .library import LAUNCHED, SESSION, take_problems

_LACK = pytest.StashKey[str]()
_MARK = pytest.StashKey[Any]()
_STARTS = SESSION / "starts"


def _mark_not_run(report: Any, node: Any, backend: str) -> None:
    report.outcome = "skipped"
    report.longrepr = (str(node.path), (node.reportinfo()[1] or 0) + 1, f"Skipped: {NOT_RUN}{backend}")


def _backend_behind(report: Any) -> str | None:
    call = getattr(report, "call", None)
    return absent_backend(call.excinfo.value) if report.failed and call and call.excinfo else None


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """A file that merely imports Triton may have other tests too."""
    outcome = yield
    if not isinstance(collector, pytest.Module):
        return
    if _backend_behind(outcome.get_result()) == "Triton":
        runner: Any = collector.config.pluginmanager.get_plugin("runner")
        # With --import-mode=importlib, pytest has left the unfinished module behind.
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__file__") == str(collector.path):
                del sys.modules[name]
        with triton_stood_in():
            outcome.force_result(runner.pytest_make_collect_report(collector))
    if backend := _backend_behind(outcome.get_result()):
        _mark_not_run(outcome.get_result(), collector, backend)


def _launch_mark() -> int | None:
    """It grows with each launch of any process, where the session counts them."""
    return _STARTS.stat().st_size if _STARTS.exists() else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.stash[_MARK] = _launch_mark()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    if call.when == "teardown" and (mark := item.stash.get(_MARK, None)) is not None:
        item.user_properties.append((LAUNCHED, _launch_mark() != mark))
    report = (yield).get_result()
    problems = take_problems().rstrip()
    if problems and report.failed:
        report.sections.append(("on the emulated GPU", problems))
    elif problems:
        report.outcome, report.longrepr = "failed", problems
    elif report.failed and call.excinfo and (backend := absent_backend(call.excinfo.value)):
        item.stash[_LACK] = backend
        _mark_not_run(report, item, backend)
    elif report.passed and call.when == "call" and _LACK in item.stash:  # of one of its subtests
        _mark_not_run(report, item, item.stash[_LACK])


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reasons = [str(report.longrepr[-1]) for report in terminalreporter.stats.get("skipped", ())]
    lacks = [reason.partition(NOT_RUN)[2] for reason in reasons if NOT_RUN in reason]
    for backend in dict.fromkeys(lacks):
        terminalreporter.write_line(f"warp2wave: {lacks.count(backend)} of the skipped were {NOT_RUN}{backend}")
