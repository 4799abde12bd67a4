"""What keeps a long run's recording, and our memory, bounded."""
from pathlib import Path

import pytest

from cases import check_case
from harness import allocated_at, build, need_perf_event, preloaded, record, report

SOURCE = "tagging/two_phases.c"


@pytest.mark.sampled
def test_a_full_file_is_thinned_evenly():
    need_perf_event()
    settings = {"GLHEAP_MAX_SIZE": "1M", "GLHEAP_RATE": "10000", "GLHEAP_OUTPUT": "out.glh"}
    preloaded(build(SOURCE), "3", "1", env=settings)
    profile = report("out.glh")
    assert profile["rate_reached"] >= 5000
    assert Path("out.glh").stat().st_size <= 1 << 20 and profile["processes"][0]["thinning"] > 1
    early, late = (allocated_at(profile, SOURCE, mark)["cost"] for mark in ("early", "late"))
    assert early / (early + late) == pytest.approx(0.75, abs=0.05)
    assert 3 < profile["cost"] < 4.5


def test_stacks_that_overflow_are_counted_and_their_blocks_too():
    profile = report(record(build(SOURCE), "0.2", "0", "30000", options=["--max-size=1M"]))
    assert profile["lost"]["stacks"] > 0 and "blocks" not in profile["lost"]
    assert allocated_at(profile, SOURCE, "leaf")["allocations"] == 30000
    assert allocated_at(profile, SOURCE, "early")["share"] > 0.3


@pytest.mark.sampled
def test_delay_and_duration_choose_when_to_sample():
    program = build(SOURCE)
    profile = report(record(program, "1", "0.1", options=["--duration=500ms"]))
    assert allocated_at(profile, SOURCE, "late")["samples"] == 0 < profile["cost"] < 0.6
    profile = report(record(program, "0.5", "0.5", options=["--delay=0.5"]))
    assert profile["cost"] > 0.3
    assert report("--to=0.45", "run.glh")["samples"] == 0


def test_memory_stays_flat_as_threads_come_and_go():
    done = preloaded(build("tagging/soak.c"), "20000")
    early, late = map(int, done.stdout.split())
    assert late - early < 2048
    profile = report()
    assert allocated_at(profile, "tagging/soak.c", "passing")["allocations"] == 20000 * 9
    assert profile["lost"] == {}


@pytest.mark.full
@pytest.mark.sampled
def test_a_known_profile_keeps_its_shares_in_a_small_file():
    check_case("phases.c", "--max-size=1M", "--rate=10000")
