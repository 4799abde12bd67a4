"""Which cache lines count as contended: on made-up samples, then on real threads."""
import random

import pytest

from harness import build, glheap, line_of, named, record, report
from made import HITM, LOAD, SECOND, TICK, Made, glh, warnings

pytestmark = pytest.mark.sampled
LINE = 0x10000


def work(made, tid, offset, access=glh.WRITE, name="data", count=250, start_ns=0, **fields):
    fields = {"cpu": tid, "instruction": 0x1000 + tid, **fields}
    return made.spend(name, count, start_ns + tid * 1000, tid=tid, address=LINE + offset,
                      offset=offset, access=access, **fields)


def verdict(made, name="data"):
    return named(report(made.write("a.glh")), name)["sharing"]


@pytest.mark.parametrize("first, second, wanted", [
    ((0, glh.WRITE), (8, glh.WRITE), "false"), ((0, glh.WRITE), (56, glh.READ), "false"),
    ((8, glh.WRITE), (8, glh.READ), "true"), ((8, glh.WRITE), (12, glh.WRITE), "true"),
    ((8, glh.READ), (8, glh.READ), "none"), ((56, glh.WRITE), (64, glh.WRITE), "none")])
def test_bytes_and_writes_decide(first, second, wanted):
    assert verdict(work(work(Made(), 1, *first), 2, *second)) == wanted


@pytest.mark.parametrize("turn_ms", [60, 100, 500])
def test_a_line_that_threads_take_in_turns_is_not_shared(turn_ms):
    made = Made()
    for turn in range(20):
        work(made, 1 + turn % 2, 0, count=turn_ms // 4, start_ns=turn * turn_ms * 10**6)
    assert verdict(made) == "none"


@pytest.mark.parametrize("start_ns, offset, words", [(SECOND, 8, "hardly overlapped"),
                                                     (0, 64, "not seen")])
def test_threads_that_hardly_overlapped_are_not_cleared(start_ns, offset, words):
    path = work(work(Made(), 1, 0), 2, offset, start_ns=start_ns).write("a.glh")
    for options in [], ["--object=data"]:
        text = glheap("report", *options, path).stdout
        assert [said for said in ("hardly overlapped", "not seen") if said in text] == [words]
    assert named(report(path), "data").get("threads_hardly_overlapped", False) == (start_ns > 0)


def test_neighbouring_blocks_are_each_to_be_aligned():
    made = Made()
    for tid in 1, 2:
        made.spend("data", 250, tid * 1000, tid=tid, address=LINE + 32 * tid - 32, access=glh.WRITE)
    assert "aligned_alloc(64," in report(made.write("a.glh"))["findings"][0]["change"]


def test_a_line_that_passes_through_short_lived_threads_is_not_shared():
    made = Made()
    for tid in range(1, 100):
        work(made, tid, 0, count=2, start_ns=tid * 2 * TICK)
    assert verdict(made) == "none"


def test_threads_that_meet_by_chance_in_a_large_array_do_not_share():
    made, chance = Made(), random.Random(1)
    made.samples(glh.Sample(tid=1 + i % 8, time_ns=i * TICK // 8, owner=made.block("data"),
                            address=LINE + chance.randrange(1 << 18), access=glh.WRITE)
                 for i in range(8000))
    assert verdict(made) == "none"


def test_one_contended_line_shows_in_an_object_that_is_mostly_private():
    made = work(work(Made(), 1, 0, count=30), 2, 8, count=30)
    assert verdict(work(made, 1, 640, count=2000, start_ns=SECOND)) == "false"


def test_processes_with_equal_addresses_share_nothing():
    files = [work(Made(tid), tid, 0).write(f"{tid}.glh") for tid in (1, 2)]
    assert named(report(*files), "data")["sharing"] == "none"


def test_guessed_addresses_are_no_evidence():
    made = work(work(Made(), 1, 0, recovery=glh.OBJECT_ONLY), 2, 0, recovery=glh.OBJECT_ONLY)
    assert verdict(made) == "none"


def test_thinning_does_not_hide_sharing():
    made, chance = Made(rate=250), random.Random(1)
    made.thinning = 7
    made.samples(glh.Sample(tid=tid, time_ns=i * TICK + tid, owner=made.block("data"),
                            address=LINE + 8 * tid, access=glh.WRITE)
                 for tid in (1, 2) for i in range(100000) if chance.randrange(128) == 0)
    assert verdict(made) == "false"


def test_two_blocks_on_one_line_name_each_other_with_their_threads():
    made = work(work(Made(), 1, 0, name="left", cpu=3), 2, 32, glh.READ, name="right", cpu=3)
    profile = report(made.write("a.glh"))
    assert named(profile, "left")["sharing"] == named(profile, "right")["sharing"] == "false"
    contention = named(profile, "right")["contention"]
    assert (contention["on_one_cpu"], contention["cache_lines"]) == (True, 1)
    assert [(side["object"], side["byte_in_line"], side["writes"], side["threads"][0]["tid"])
            for side in contention["conflicts"][0]["sides"]] == [("right", 32, False, 2),
                                                                 ("left", 0, True, 1)]


def test_hitm_decides_where_the_hardware_gives_it():
    made = Made(source="pebs")
    hit, hitm = ({"source": glh.PEBS, "data_source": source, "latency": 70, "period": 1}
                 for source in (LOAD["l1"], LOAD["l3"] | HITM))
    work(work(made, 1, 0, glh.READ, **hitm), 2, 8, glh.READ, **hit)
    work(work(made, 3, 64, name="quiet", **hit), 4, 72, name="quiet", **hit)
    work(made, 5, 128, glh.READ, name="lonely", **hitm)
    profile = report(made.write("a.glh"))
    assert named(profile, "data")["sharing"] == "false"
    assert named(profile, "data")["contention"]["evidence"] == "hitm"
    assert named(profile, "quiet")["sharing"] == named(profile, "lonely")["sharing"] == "none"
    assert "lonely" in warnings(profile)["unseen-writer"]


def test_real_threads():
    source = "profile/contend.c"
    profile = report(record(build(source)))
    found = {name: named(profile, name)["sharing"]
             for name in ("counters", "total", "constants", "left", "right", "apart")}
    assert found == {"counters": "false", "total": "true", "constants": "none", "left": "false",
                     "right": "false", "apart": "none"}
    sides = named(profile, "counters")["contention"]["conflicts"][0]["sides"]
    assert [(side["field"], side["site"]["line"]) for side in sides] == [
        ("sent", line_of(source, "count")), ("received", line_of(source, "count"))]
    assert sides[0]["threads"] != sides[1]["threads"]
    assert "not seen" in glheap("report", "--object=apart", "run.glh").stdout
