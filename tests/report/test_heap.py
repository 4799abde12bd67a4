"""`glheap heap`."""
import json
import random
import re
from pathlib import Path

import pytest
from harness import ROOT, build, glheap, named, need, record, report
from made import SECOND, Made, glh
from screens import flowed, row, screen, section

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
    growing = section(text, "Sites that grow").splitlines()[2:]
    assert len(growing) == 1 and row(growing[0], "log_entry")[1].endswith("iB/h")
    assert "leak" not in text.replace(str(growth.parent), "")


def test_a_window_has_its_own_highest_point(growth):
    assert "spike" not in section(screen("heap", "--to=0.25", growth), "At the window's")


def test_figures_that_a_window_does_not_narrow_are_marked(growth):
    text = screen("heap", "--to=0.25", growth, columns=200)
    for start in "Peak ", "Blocks ", "At end ", "Allocated most often":
        assert "whole run" in next(line for line in text.splitlines() if line.startswith(start))
    assert "are of the whole run" in flowed(screen("report", "--to=0.25", growth).split("\n\n")[0])


def heap_json(*arguments):
    return json.loads(glheap("heap", "--json", *arguments).stdout)


def test_a_sawtooth_that_climbs_is_found_with_its_live_blocks():
    profile = heap_json(record(build("views/sawtooth.cpp")))
    (grower,), last = profile["growing"], profile["series"][-1]
    assert (grower["name"], grower["live_blocks"]) == ("sessions", 20000)
    hourly = grower["live_bytes"] / last["seconds"] * 3600
    assert hourly / 2 < grower["bytes_per_hour"] < hourly * 2


def with_series(values, start=0, **metadata):
    """A process whose one object has these sizes, a second apart."""
    peak = max(values)
    made = Made(wall_ns=len(values) * SECOND, start_ns=(1 + start) * SECOND,
                **{"heap.peak_bytes": peak, "heap.peak_ns": values.index(peak) * SECOND},
                **metadata)
    owner = made.block("cache", size=peak)
    for number, value in enumerate(values):
        made.add(glh.HEAP, number + 1, owner, number * SECOND, value)
        made.add(glh.HEAP, number + 1, 0, number * SECOND, value)
    return made


@pytest.mark.parametrize("slope, grows", [(1000, True), (0, False), (-1000, False)])
def test_the_trend_of_the_low_marks_decides(slope, grows):
    noise = random.Random(1)
    values = [200_000 + slope * second + noise.randrange(8000) for second in range(100)]
    growing = heap_json(with_series(values).write(Path("run.glh")))["growing"]
    assert [item["bytes_per_hour"] for item in growing] == [pytest.approx(3.6e6, rel=0.1)] * grows


@pytest.mark.parametrize("quiet", [range(65, 100), range(30, 55)])
def test_a_sawtooth_grows_though_its_traffic_pauses(quiet):
    busy = [second not in quiet for second in range(100)]
    values = [1 + 10000 * sum(busy[:second]) + busy[second] * (6 + second % 3) * 10000
              for second in range(100)]
    (grower,) = heap_json(with_series(values).write(Path("run.glh")))["growing"]
    assert 2e7 < grower["bytes_per_hour"] < 4.5e7


@pytest.mark.parametrize("filled_by", [1, 5])
def test_a_level_heap_with_much_noise_does_not_grow(filled_by):
    for seed in range(20):
        noise = random.Random(seed)
        values = [min(second, filled_by) * 50000 + noise.randrange(100_000) for second in range(24)]
        assert heap_json(with_series(values).write(Path("run.glh")))["growing"] == []


def test_a_cache_that_fills_and_levels_off_does_not_grow():
    values = [min(second, 45) * 10000 + second % 3 * 5000 + 1 for second in range(100)]
    assert heap_json(with_series(values).write(Path("run.glh")))["growing"] == []


@pytest.mark.parametrize("start, peak", [(0, 11000), (2, 17000), (20, 9000)])
def test_the_peak_of_processes_is_that_of_their_sum(start, peak):
    first = with_series([1000, 1000, 1000, 9000, 1000, 1000], pid=1).write(Path("a.glh"))
    second = with_series([2000, 8000, 2000, 2000, 2000], start, pid=2).write(Path("b.glh"))
    profile = report(first, second)
    cache = named(profile, "cache")
    assert profile["heap"]["peak_bytes"] == cache["peak_bytes"] == cache["bytes_at_peak"] == peak
    assert max(point["live_bytes"] for point in heap_json(first, second)["series"]) == peak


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
