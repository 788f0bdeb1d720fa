"""The pytest plugin that tells the quick tests from the rest, and forbids skips where TESTS_MUST_RUN is set.

A test is quick unless it is marked `slow`, or asks `tests.support.shared` for something that a bare clone lacks.
"""

import os
from collections import Counter

import pytest

_LEFT_OUT = "left out"
_PREFIX = "The quick tests leave out what "
_PASSED_KEY = "seehear/quick-tests-passed"
_QUICK_VARIABLE = "TESTS_QUICK"


def is_quick_run():
    return bool(os.environ.get(_QUICK_VARIABLE))


def leave_out_of_quick_run(reason):
    """End the test here if this is a quick run. `reason` completes "what ...", as in "needs Xvfb"."""
    if is_quick_run():
        pytest.skip(_PREFIX + reason)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out tests that are slow or need something large")
    parser.addoption("--rest", action="store_true", help="deselect the tests that the last --quick run passed")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds to try a rare case, and so is not among the quick tests")
    os.environ[_QUICK_VARIABLE] = "1" if config.option.quick else ""


def pytest_collection_modifyitems(config, items):
    if config.option.rest:
        passed = set(config.cache.get(_PASSED_KEY, []))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
        items[:] = [item for item in items if item.nodeid not in passed]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("slow"):
        leave_out_of_quick_run("is slow")


def _find_reason_left_out(report):
    return report.longrepr[2].partition(_PREFIX)[2] if report.skipped and isinstance(report.longrepr, tuple) else ""


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    return (_LEFT_OUT, "-", _LEFT_OUT.upper()) if _find_reason_left_out(report) else None


def pytest_terminal_summary(config, terminalreporter):
    if not config.option.quick:
        return
    stats = terminalreporter.stats
    config.cache.set(_PASSED_KEY, [report.nodeid for report in stats.get("passed", [])])
    terminalreporter.section("left out: --all runs these too")
    for reason, count in Counter(map(_find_reason_left_out, stats.get(_LEFT_OUT, []))).most_common():
        terminalreporter.line(f"{count:4}  {reason}")


def _forbid_skipping(report):
    if report.skipped and os.environ.get("TESTS_MUST_RUN") and not _find_reason_left_out(report):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skipping((yield))
