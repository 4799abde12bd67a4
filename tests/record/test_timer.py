"""The timer source on whole programs. unit/x86_64/test_recovery.c has a case for each rule."""
import errno

import pytest

from harness import allocated_at, build, glheap, named, record, report
from machines import need_source, record_on_fake_kernel

pytestmark = pytest.mark.sampled
KERNELS = "sources/kernels.c"
CHASE = "sources/chase.c"


@pytest.mark.parametrize("compiler, level", [
    ("gcc", "-O2"), ("clang", "-O2"), ("gcc", "-O0"),
    pytest.param("clang", "-O0", marks=pytest.mark.full),
    pytest.param("gcc", "-Os", marks=pytest.mark.full),
    pytest.param("clang", "-O3", marks=pytest.mark.full)])
def test_each_shape_of_loop_is_blamed_on_its_block(compiler, level):
    profile = report(record(build(KERNELS, level, compiler=compiler), options=["--source=timer"]))
    for mark in ("gathered", "updated", "list", "targets", "cleared"):
        assert 0.06 < allocated_at(profile, KERNELS, mark)["share"] < 0.3, mark
    if level != "-O0":
        assert named(profile, "no memory access")["share"] > 0.1


def test_chase_through_the_first_cache_keeps_its_time():
    profile = report(record(build(CHASE), 0.5, options=["--source=timer"]))
    assert allocated_at(profile, CHASE, "table")["share"] > 0.85


def test_rate_above_the_tick_is_reached_through_perf_event():
    need_source("faults")
    profile = report(record(build(CHASE), 0.5, options=["--source=timer", "--rate=4000"]))
    table = allocated_at(profile, CHASE, "table")
    assert table["samples"] > 1200 and 0.3 < table["cost"] < 0.7


def test_rate_that_cannot_be_reached_is_stated_and_weighted():
    record_on_fake_kernel([f":{errno.EACCES}"], ["--source=timer", "--rate=4000"],
                          build(CHASE), 0.5)
    table = allocated_at(report("run.glh"), CHASE, "table")
    assert table["samples"] < 700 and 0.3 < table["cost"] < 0.7
    text = " ".join(glheap("report", "run.glh").stdout.split())
    assert "Hz and not 4000" in text and "perf_event_paranoid" in text
