"""The figures of `report --json`, from recordings whose contents are known."""
import json
import random

import pytest
from pytest import approx

from harness import TESTS, glheap, named, refusal, report
from made import ACCESSES, HITM, LOAD, SECOND, STORE, TICK, TLB_MISS, Made, glh, simulated, warnings


def test_the_rows_partition_the_cost_and_the_costliest_come_first():
    made = Made().spend("small", 100).spend("large", 300)
    made.block("idle")
    made.samples([glh.Sample(target=glh.NOWHERE, recovery=glh.NO_ACCESS)] * 60)
    made.samples([glh.Sample(target=glh.NOWHERE, recovery=glh.AFTER_BRANCH)] * 30)
    made.spend("small", 10, target=glh.ALLOCATOR)
    profile = report(made.write("a.glh"))
    assert (profile["source"], profile["unit"], profile["samples"]) == ("timer", "seconds", 500)
    assert [(item["name"], item["kind"], item["share"]) for item in profile["objects"]] == [
        ("large", "heap", approx(0.6)), ("small", "heap", approx(0.2)),
        ("no memory access", "other", approx(0.12)),
        ("address not recovered", "other", approx(0.06)), ("allocator", "other", approx(0.02)),
        ("idle", "heap", 0)]
    assert named(profile, "large")["cost"] == approx(1.2)
    assert named(profile, "small")["allocator_cost"] == approx(0.04)
    assert profile["addresses"]["after_branch"] == 30
    for by in ("type", "field", "line", "function", "thread"):
        assert sum(row["share"] for row in profile["by"][by]) == approx(1)


def test_the_margin_is_wilsons_for_equal_samples_and_grows_with_unequal_ones():
    even = report(Made().spend("a", 100).spend("b", 300).write("even.glh"))
    assert named(even, "a")["margin"] == approx(0.04230, abs=1e-4)
    lumpy = Made().spend("a", 4, period=25 * TICK).spend("b", 300).write("lumpy.glh")
    assert named(report(lumpy), "a")["share"] == approx(0.25)
    assert named(report(lumpy), "a")["margin"] > 0.15


def test_probes_are_levels_and_an_object_without_any_has_none():
    made = Made().spend("a", 3, residency=1).spend("a", 7, residency=2).spend("b", 5)
    profile = report(made.write("a.glh"))
    assert named(profile, "a")["levels"] == {"cache": 3, "dram": 7}
    assert named(profile, "b")["levels"] == {}


def test_thinned_samples_stand_for_those_dropped():
    made = Made().spend("dropped", 50)
    made.thinning = 2
    profile = report(made.spend("kept", 100).write("a.glh"))
    assert named(profile, "kept")["cost"] == approx(1.6)
    assert named(profile, "dropped")["samples"] == 0
    assert "1 in 4" in warnings(profile)["thinned"]


def test_pebs_weighs_loads_by_latency_and_period_and_lists_stores_apart():
    made = Made(source="pebs")
    made.spend("a", 90, source=glh.PEBS, data_source=LOAD["l1"], latency=0, period=100)
    made.spend("a", 9, source=glh.PEBS, data_source=LOAD["l3"] | HITM, latency=80, period=100)
    made.spend("a", 1, source=glh.PEBS, data_source=LOAD["remote"] | TLB_MISS, latency=900,
               period=100)
    made.spend("a", 5, source=glh.PEBS, data_source=STORE["missed_l1"], latency=7, period=100)
    made.spend("b", 1, source=glh.PEBS, data_source=LOAD["dram"], latency=300, period=1710)
    profile = report(made.write("a.glh"))
    a = named(profile, "a")
    assert (a["cost"], a["share"]) == (171000, approx(0.25))
    assert a["levels"] == {"l1": 90, "lfb": 0, "l2": 0, "l3": 9, "dram": 0, "remote": 1,
                           "unknown": 0}
    assert (a["store_levels"]["missed_l1"], a["hitm"], a["tlb_misses"]) == (5, 9, 1)
    assert a["latency"] == a["lines"][0]["latency"] == {
        "mean": approx(16.2), "p95": 80, "by_level": {"l1": 1, "l3": 80, "remote": 900}}
    assert profile["latency"]["p95"] == 300
    assert profile["sample_levels"]["load"]["dram"] == 1


def test_ibs_charges_nothing_for_a_hit():
    made = Made(source="ibs").spend("hits", 50, source=glh.IBS, data_source=LOAD["l1"], period=10)
    made.spend("misses", 2, source=glh.IBS, data_source=LOAD["l2"], latency=12, period=10)
    profile = report(made.write("a.glh"))
    assert [(item["name"], item["cost"]) for item in profile["objects"]] == [("misses", 240),
                                                                             ("hits", 0)]


def test_samples_from_before_a_fallback_are_not_added():
    made = Made().spend("a", 200).spend("b", 3, source=glh.PEBS, latency=50, period=1000)
    profile = report(made.write("a.glh"))
    assert (profile["cost"], named(profile, "b")["cost"]) == (approx(0.8), 0)
    assert "pebs" in warnings(profile)["other-source"]


def test_a_simulation_is_exact_whatever_its_samples_say():
    made = simulated({"a": (1000, 100, 10, 1, 3), "b": (0, 0, 0, 2, 0)})
    made.table("accesses", ACCESSES, 8,
               [(glh.BLOCK, made.block("a"), 0, 0, 0x2000, 0, 1, glh.WRITE, 5, 0, 0, 0, 1)])
    made.spend("b", 30, source=glh.SIM, data_source=LOAD["l1"], latency=4, period=1000)
    profile = report(made.write("a.glh"))
    a = named(profile, "a")
    assert (profile["exact"], profile["cost"], profile["warnings"]) == (True, 6670, [])
    assert a["levels"] == {"l1": 1005, "l2": 100, "l3": 10, "dram": 1}
    assert (a["cost"], a["margin"], a["writes"], a["tlb_misses"]) == (6170, 0, 5, 4)
    estimated = report("--to=1", "a.glh")
    assert (estimated["exact"], estimated["cost"]) == (False, 120000)
    assert "estimated" in warnings(estimated)


def test_a_simulations_samples_divide_its_exact_cost_among_fields():
    real = glh.Recording.read(TESTS / "recordings/v1-packed.glh")
    like = next(sample for sample in map(glh.Sample._make, real.records(glh.SAMPLES))
                if sample.target == glh.BLOCK and sample.recovery == glh.EXACT)
    real.drop(glh.SAMPLES)
    real.metadata("source", "sim")
    real.metadata("sim.cycles.l1", 4)
    real.samples(like._replace(source=glh.SIM, offset=offset) for offset in (0, 8, 24))
    real.table("accesses", ACCESSES, 8, [
        (glh.BLOCK, like.owner, 0, like.module, like.instruction + step, 0, 1, glh.READ, count,
         0, 0, 0, 0) for step, count in [(0, 1000), (1, 7)]])
    fields = named(report(real.write("a.glh")), "table")["fields"]
    counts = {field["name"]: field["levels"]["l1"] for field in fields}
    assert counts == approx({"key": 333, "value": 667, "(unknown offset)": 7}, abs=1)
    assert sum(counts.values()) == 1007


def test_heap_counts_add_over_threads_and_owners():
    made = Made()
    made.peak_epoch = 5
    first, second = made.owner("a"), made.owner("a", glh.REALLOC)
    # owner, epoch, allocations, bytes, frees, freed, at the peak, most, largest
    made.add(glh.COUNTERS, first, 5, 10, 1000, 0, 0, 700, 1000, 100)
    made.add(glh.COUNTERS, first, 5, 0, 0, 9, 900, 2**64 - 200, 0, 0)
    made.add(glh.COUNTERS, second, 4, 3, 90, 1, 30, 9999, 60, 30)
    made.block("mapped", glh.MMAP, 1 << 20)
    made.owner("never used")
    profile = report(made.write("a.glh"))
    wanted = {"allocations": 13, "bytes": 1090, "frees": 10, "live_bytes": 160, "reallocations": 3,
              "bytes_at_peak": 560, "peak_bytes": 560, "largest_block": 100}
    assert wanted.items() <= named(profile, "a").items()
    assert wanted.items() <= profile["heap"].items()
    assert [(item["kind"], item["peak_bytes"]) for item in profile["objects"]] == [
        ("mmap", 1 << 20), ("heap", 560)]
    for owner, live in [(first, 600), (second, 50), (0, 650)]:
        made.add(glh.HEAP, 1, owner, SECOND, live)
    made.add(glh.HEAP, 2, first, 2 * SECOND, 5000)  # unfinished
    assert named(report(made.write("a.glh")), "a")["peak_bytes"] == 650


def two_phases():
    made = Made()
    made.spend("input", 250, phase=made.string("read"))
    return made.spend("matrix", 500, SECOND, phase=made.string("solve")).write("a.glh")


@pytest.mark.parametrize("options, samples", [
    (["--to=1s"], (250, 0)), (["--from", "1"], (0, 500)), (["--from=500ms", "--to=2"], (125, 250)),
    (["--phase=solve"], (0, 500)), (["--phase", "read", "--to=0.1"], (25, 0)),
    (["--phase"], (250, 500))])
def test_a_window_or_phase_selects_samples(options, samples):
    profile = report(*options, two_phases())
    assert (named(profile, "input")["samples"], named(profile, "matrix")["samples"]) == samples
    assert sum(item["share"] for item in profile["objects"]) == approx(1)


def test_phases_are_listed_in_order_with_their_objects():
    phases = report(two_phases())["by"]["phase"]
    assert [(phase["name"], phase["objects"][0]["name"], phase["cost"]) for phase in phases] == [
        ("read", "input", approx(1)), ("solve", "matrix", approx(2))]


@pytest.mark.parametrize("options, cause", [
    (["--phase=slove"], "read, solve"), (["--from=9"], "ended after 3 s"),
    (["--from=2", "--to=1"], "not after"), (["--to=soon"], "'soon'")])
def test_a_window_with_nothing_in_it_is_refused(options, cause):
    assert cause in refusal("report", *options, two_phases())


@pytest.mark.parametrize("metadata, kind, words", [
    ({"user_ns": 2 * SECOND}, "missed-samples", "0.80 s of 2.00 s"),
    ({"rate": 2000}, "rate", "250 samples a second, not 2000"),
    ({"own_malloc": 1}, "own-malloc", "malloc of its own"),
    ({"min_block": 64}, "min-block", "under 64 bytes"),
    ({"lost.samples": 17}, "lost", "17"),
    ({"lost.novelties": 3}, "lost", "lost.novelties"),
    ({"misuse.release": 2}, "misuse", "never declared: 2"),
    ({"note.x": "Something changed."}, "note", "Something changed."),
    ({"flags": 0}, "unfinished", "killed")])
def test_each_doubt_gets_its_warning_and_no_other(metadata, kind, words):
    found = warnings(report(Made(**metadata).spend("a", 200).write("a.glh")))
    assert list(found) == [kind] and words in found[kind]


def test_time_while_paused_is_not_missed_and_few_samples_are_told():
    made = Made(user_ns=2 * SECOND, paused_period=19 * SECOND // 10, system_ns=6 * SECOND)
    profile = report(made.spend("a", 20).write("a.glh"))
    assert list(warnings(profile)) == ["few-samples"]
    assert profile["kernel_share"] == approx(0.75)


def test_json_is_valid_for_any_bytes_in_names():
    chance = random.Random(1)
    names = [b'"\\\n\x1b</script>', b"\xff\xfe", "größe".encode(), b"\xed\xa0\x80"]
    names += [bytes(chance.randrange(1, 256) for _ in range(20)) for _ in range(20)]
    made = Made(command=names[1], **{"counter.cycles": 2**64 - 1})
    made.add(glh.METADATA, made.string(b"counter.\xff"), 0, 1)
    made.add(glh.THREADS, 1, 0, b"\xff" * 16)
    for name in names:
        made.spend(name, 1, phase=made.string(name))
    text = glheap("report", "--json", made.write("a.glh")).stdout
    found = [item["name"] for item in json.loads(text)["objects"]]
    assert len(found) == len(names) and {'"\\\n\x1b</script>', "größe"} <= set(found)
