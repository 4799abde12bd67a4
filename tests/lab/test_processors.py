"""Known answers under the kernel's own PEBS and IBS drivers, on each emulated processor."""
import re
from collections import Counter

import pytest
from lab import PEBS_FOLLOWS_ONE_LOAD_IN, machine

from harness import GLHEAP, allocated_at, build, glheap, line_of, named, report
from short_lives import PROGRAM as SHORT_LIVES
from short_lives import check_short_lives

pytestmark = pytest.mark.timeout(3000)

QUICK = ["--cpu=skylake --nodes=2 --user", "--cpu=zen4"]
OTHERS = ["--cpu=skylake --kernel=6.1", "--cpu=icelake --nodes=2",
          "--cpu=icelake --kernel=6.1 --user", "--cpu=sapphirerapids --user",
          "--cpu=sapphirerapids --kernel=6.1 --nodes=2", "--cpu=zen3 --nodes=2 --user --paranoid=1"]


def every(quick, others):
    return [*quick, *(pytest.param(options, marks=pytest.mark.full) for options in others)]


@pytest.fixture(scope="module", params=every(QUICK, OTHERS))
def boot(request):
    with machine(request.param) as boot:
        boot.record("known", boot.program("lab/known.c"))
        boot.preload("family", boot.program("lab/family.c"))
        boot.preload("lives", boot.program(SHORT_LIVES), 0.6)
        boot.preload("sharing", boot.program("lab/neighbours.c"), stores=1)
        yield boot.run()


def fractions(counts):
    return {key: count / sum(counts.values()) for key, count in counts.items()}


def heap_object(profile, name):
    """A global that points to a table has its name too."""
    return named({"objects": [item for item in profile["objects"] if item["kind"] == "heap"]}, name)


@pytest.mark.sampled
def test_shares_levels_and_total_latency(boot):
    profile, (true_costs, true_levels) = boot.report("known"), boot.truth("known")
    assert profile["source"] == boot.source
    costs = {table: heap_object(profile, table)["cost"] for table in true_costs}
    # IBS has fewer samples here, and its total reads a few percent high: see Boot.record.
    points, followed, margin = ((0.03, PEBS_FOLLOWS_ONE_LOAD_IN, 0.1) if boot.source == "pebs"
                                else (0.05, 1, 0.15))
    assert fractions(costs) == pytest.approx(fractions(true_costs), abs=points)
    for table, counts in true_levels.items():
        level, levels = counts.most_common(1)[0][0], heap_object(profile, table)["levels"]
        assert fractions(levels)[level] == pytest.approx(fractions(counts)[level], abs=0.03)
    assert followed * sum(costs.values()) == pytest.approx(true_costs.total(), rel=margin)


def test_callers(boot):
    stack = heap_object(boot.report("known"), "in_dram")["access_stacks"][0]
    assert [frame.split()[0] for frame in stack["frames"][:2]] == ["walk", "main"]


def test_totals(boot):
    counters = boot.report("known")["counters"]
    levels = sum(boot.truth("known")[1].values(), Counter())
    assert counters["cycles"] > counters["instructions"] > levels.total()
    assert counters["l1_misses"] == pytest.approx(levels.total() - levels["l1"], rel=0.25)
    assert all(0 < count < 10**12 for count in counters.values()), counters


@pytest.mark.sampled
def test_only_the_far_table_is_remote(boot):
    profile = boot.report("known")
    if "--nodes=2" not in boot.options:
        assert "numa" not in profile and "numa" not in heap_object(profile, "far")
        assert "NUMA" not in boot.text("known")
        return
    assert heap_object(profile, "far")["numa"]["remote_share"] > 0.97
    assert named(profile, "in_dram")["numa"]["remote_share"] < 0.03
    finding, = (item for item in profile["findings"] if item["kind"] == "remote-memory")
    assert finding["object"] == "far" and "first touched" in finding["title"]


def test_many_threads_short_threads_fork_and_exec(boot):
    profile = boot.report("family")
    assert len(profile["processes"]) >= 3 and "threads" not in profile["lost"]
    for mark in ("crowd", "brief", "child", "image"):
        assert allocated_at(profile, "lab/family.c", mark)["samples"] > 10, mark


def test_short_lived_blocks_and_frames(boot):
    check_short_lives(boot.report("lives"))


@pytest.mark.sampled
def test_stores_show_false_sharing(boot):
    profile = boot.report("sharing")
    counters = named(profile, "counters")
    assert counters["sharing"] == "false" and sum(counters["store_levels"].values()) > 20
    assert named(profile, "apart")["sharing"] == "none"


@pytest.mark.parametrize("options, reason", every(
    [("--cpu=icelake --hypervisor", "cannot measure the latency of loads")], []) + [
    pytest.param(*case, marks=pytest.mark.full) for case in [
        ("--cpu=zen3 --kernel=6.1", "Linux 6.2"), ("--cpu=zen4 --user", "perf_event_paranoid=1"),
        ("--cpu=skylake --user --paranoid=3", "perf_event_paranoid=2")]])
def test_the_timer_stands_in_and_says_why(options, reason):
    with machine(options) as boot:
        boot.preload("run", boot.program(SHORT_LIVES), 0.1, rate=250)
        assert boot.run().report("run")["source"] == "timer"
        assert reason in boot.text("run")


@pytest.fixture(scope="module", params=every([], ["--cpu=icelake", "--cpu=zen4"]))
def tools(request):
    with machine(request.param) as boot:
        known = boot.program("lab/known.c")
        boot.add("doctor", GLHEAP, "doctor", boot.source)
        boot.add("compare", GLHEAP, "compare", "--", boot.program("lab/nodes.c"), "parallel")
        boot.record("known", known)
        # The emulator is too slow to read more samples from outside.
        boot.add("static", GLHEAP, "record", "--rate=500", "-o", "static.glh", "--",
                 build("lab/known.c", "-D_GNU_SOURCE", "-static", name=boot.folder / "static"))
        # On AMD, `perf mem` would count cycles and not operations.
        perf = (["mem", "-t", "load", "record", "--ldlat=3", "-U", "-F", "1000"]
                if boot.source == "pebs" else
                ["record", "-e", "ibs_op/cnt_ctl=1/", "-dW", "-c", "20000"])
        boot.add("perf", "perf", *perf, "-q", "-N", "-o", "perf.data", "--", known)
        yield boot.run()


def test_doctor(tools):
    assert tools.output("doctor").split()[:2] == [tools.source, "works"]


def test_sampling_from_outside(tools):
    profile, (true_costs, _) = tools.report("static"), tools.truth("static")
    assert profile["source"] == tools.source
    costs = {table: heap_object(profile, table)["cost"] for table in true_costs}
    assert fractions(costs) == pytest.approx(fractions(true_costs), abs=0.07)


def test_compare(tools):
    output = tools.output("compare")
    assert tools.source in output and re.search(r"^ *table .*DRAM \d+%", output, re.M), output


@pytest.mark.sampled
def test_import_of_perf_agrees(tools):
    """perf sees mappings and no blocks, so the costs of the line that reads are compared."""
    tools.output("perf")
    glheap("import", tools.folder / "perf.data", "-o", "perf.glh")
    imported, own = report("perf.glh"), tools.report("known")
    assert imported["source"] == own["source"]

    def level_costs(profile):
        line = line_of("lab/known.c", "walk")
        return sum((Counter(row["level_costs"]) for item in profile["objects"]
                    for row in item["lines"] if row["line"] == line), Counter())

    theirs, ours = level_costs(imported), level_costs(own)
    assert theirs.total() == pytest.approx(ours.total(), rel=0.1)
    for level in ("l1", "l2", "l3", "dram"):
        assert theirs[level] / theirs.total() == pytest.approx(ours[level] / ours.total(), abs=0.04)
