import os

import pytest

from harness import BUILD


@pytest.fixture(autouse=True)
def empty_folder_and_no_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("GLHEAP_", "MAKE"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("BUILD", str(BUILD))


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        outcomes = ("passed", "failed", "error", "skipped")
        passed, failed, errors, skipped = (len(reporter.stats.get(name, [])) for name in outcomes)
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
