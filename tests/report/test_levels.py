"""The hardware's levels are parts of the accesses, and not of the samples."""
import pytest

from harness import glheap, named, report
from made import HITM, LOAD, SECOND, STORE, TLB_MISS, Made, glh


@pytest.fixture
def two_phases():
    """A second of L1 hits, then a second in which DRAM serves 99 times fewer loads."""
    made = Made(source="pebs")
    for start_ns, period, load, store, latency in [
            (0, 9900, LOAD["l1"], STORE["l1"], 5),
            (SECOND, 100, LOAD["dram"] | TLB_MISS | HITM, STORE["missed_l1"], 300)]:
        made.spend("table", 100, start_ns, source=glh.PEBS, period=period, data_source=load,
                   latency=latency, access=glh.READ)
        made.spend("table", 50, start_ns, source=glh.PEBS, period=period, data_source=store,
                   access=glh.WRITE)
    return made.write("a.glh")


def test_json_is_weighted_but_for_sample_levels(two_phases):
    profile = report(two_phases)
    table = named(profile, "table")
    assert (table["levels"]["l1"], table["levels"]["dram"]) == (198, 2)
    assert (table["tlb_misses"], table["hitm"], table["store_levels"]["missed_l1"]) == (2, 2, 1)
    assert table["latency"]["by_level"] == {"l1": 5, "dram": 300}
    assert profile["sample_levels"]["load"]["dram"] == 100


def test_the_table_is_weighted(two_phases):
    rows = [line.split() for line in glheap("report", two_phases).stdout.splitlines()]
    assert "table 200 99 - - - 1 - 1 1".split() in [row[:10] for row in rows]


def test_exports_are_weighted(two_phases):
    lines = glheap("export", "--format=callgrind", "-o", "-", two_phases).stdout.splitlines()
    events, totals = (next(line for line in lines if line.startswith(key)).split()[1:]
                      for key in ("events:", ("summary:", "totals:")))
    totals = dict(zip(events, totals))
    assert (totals["Loads"], totals["PastL3"]) == ("200", "2")
