import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from harness import BUILD, TESTS


def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true",
                     help="fail on a skip that tests/allowed-skips does not list")
    parser.addoption("--one-draw", action="store_true",
                     help="fail a sampled test on its first samples, to find rare faults")


def pytest_sessionstart():
    """A shell's background job, or nohup, starts with signals ignored, which children inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def empty_folder_and_no_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if re.match("GLHEAP_|MAKE|PYTEST_A|DEBUGINFO", name)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BUILD", str(BUILD))


@pytest.fixture(autouse=True)
def children_end_at_the_time_limit():
    """Or else the test's own cleanup would wait for them for ever."""
    fail_test = signal.getsignal(signal.SIGALRM)

    def end_children(number, frame):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        fail_test(number, frame)

    if callable(fail_test):
        signal.signal(signal.SIGALRM, end_children)


def fail_unless_allowed(report, config):
    if not report.skipped or hasattr(report, "wasxfail") or not config.getoption("strict_skips"):
        return
    skip = f"{report.nodeid}: {report.longrepr[2].removeprefix('Skipped: ')}"
    lines = (TESTS / "allowed-skips").read_text().splitlines()
    if not any(re.search(line, skip) for line in lines if line and not line.startswith("#")):
        report.outcome, report.longrepr = "failed", f"not in tests/allowed-skips: {skip}"


def was_outvoted(item, call):
    """Hundreds of tests depend on where samples fall, so in many a run one is unlucky. Such a test
    passes if two runs on fresh samples both do. A wrong exit status, a crash or a hang is final."""
    if (call.when != "call" or not item.get_closest_marker("sampled")
            or item.config.getoption("one_draw") or not call.excinfo.errisinstance(
                (AssertionError, LookupError, StopIteration))):
        return False
    again = [sys.executable, "-m", "pytest", "-c", item.config.inipath, "--one-draw",
             f"{item.path}::{item.name}"]
    return all(subprocess.run(again, capture_output=True).stdout.endswith(
        b"\n1 passed, 0 failed, 0 skipped\n") for _ in range(2))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    if report.failed and call.excinfo and was_outvoted(item, call):
        report.outcome, report.outvoted = "passed", True
    fail_unless_allowed(report, item.config)


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("passed", []):
        if hasattr(report, "outvoted"):
            terminalreporter.section(f"FAILED ONCE, then passed twice: {report.nodeid}")
            terminalreporter.line(report.longreprtext)


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    fail_unless_allowed((yield).get_result(), collector.config)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        outcomes = ("passed", "failed", "error", "skipped")
        passed, failed, errors, skipped = (len(reporter.stats.get(name, [])) for name in outcomes)
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
