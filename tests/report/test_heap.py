"""`glheap heap`."""
import re

import pytest
from harness import ROOT, build, need, record
from screens import row, screen, section

MIB = 1 << 20


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    folder = tmp_path_factory.mktemp("growth")
    return record(build("views/growth.c", name=folder / "growth"), output=folder / "growth.glh")


def peak_in(text):
    return int(re.search(r"Peak .*\(([\d,]+) bytes\)", text)[1].replace(",", ""))


def test_the_peak_and_its_objects(growth):
    text = screen("heap", growth)
    assert peak_in(text) == pytest.approx(32 * MIB + 1000 * 8000 + 60 * 50000, rel=0.02)
    at_peak = section(text, "At the peak")
    assert row(at_peak.splitlines()[2], "spike")[:2] == ["█", "32.0 MiB"]
    assert row(at_peak.splitlines()[3], "table_row")[:2] == ["▓", "7.63 MiB"]
    assert "░ is all but the first three" in at_peak


def test_the_chart_shows_the_spike_in_mid_run(growth):
    rows = [line.split("│")[1] for line in screen("heap", growth).splitlines() if "│" in line]
    assert rows[3].startswith(" " * 5) and 3 <= len(rows[3].strip()) < len(rows[3]) < 85
    assert set(rows[3].strip()) == {"█"}
    assert len(rows[-1]) == 89 and rows[-1].endswith("▓")


def test_allocation_counts_and_sizes(growth):
    counts = section(screen("heap", growth, columns=140), "Allocated most often")
    assert row(counts.splitlines()[2], "scratch")[2:6] == ["64 B", "64 B", "64 B", "0 B"]
    assert row(counts, "log_entry")[:3] == ["100", "4.77 MiB", "48.8 KiB"]


def test_only_the_log_keeps_growing(growth):
    text = screen("heap", growth)
    growing = section(text, "Sites that only grow").splitlines()[2:]
    assert len(growing) == 1 and row(growing[0], "log_entry")[1].endswith("iB/s")
    assert "leak" not in text.replace(str(growth.parent), "")


def test_a_window_has_its_own_highest_point(growth):
    assert "spike" not in section(screen("heap", "--to=0.25", growth), "At the window's")


def test_a_program_that_allocates_nothing():
    assert "no blocks from malloc" in screen("heap", record("true"))


@pytest.mark.full
@pytest.mark.parametrize("name", ["SQLite", "Lua", "Perl"])
def test_the_peak_is_within_2_percent_of_massifs(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    from heap_peak import PROGRAMS, peaks_of
    need("valgrind", PROGRAMS[name][0])
    ours, massifs = peaks_of(PROGRAMS[name])
    assert ours == pytest.approx(massifs, rel=0.02)
