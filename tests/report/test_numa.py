"""Remote memory: its share and its causes on made-up samples, and what the library records."""
import errno
import random
from pathlib import Path

import pytest

from harness import GLHEAP, allocated_at, build, glheap, named, record, report, run
from made import LOAD, TICK, Made, glh, warnings

pytestmark = pytest.mark.sampled
BYTES, BASE = 256 << 20, 1 << 32


def used(node_of_thread, node_of_page, shared=False, size=BYTES, filling=0, **fields):
    """Two threads scan their halves of a table, or all of it. Nodes are functions of the thread and
    the turn, and of the offset. The first thread has filled it in `filling` turns."""
    made, chance = Made(source="pebs" if fields else "timer"), random.Random(1)
    owner = made.block("table", size=size)
    made.samples(glh.Sample(
        tid=1 + thread, time_ns=turn * TICK, owner=owner, offset=offset, address=BASE + offset,
        block_bytes=size, cpu_node=1 + node_of_thread(thread, turn),
        page_node=1 + node_of_page(offset / size), **fields)
        for turn in range(filling + 400) for thread in ((0,) if turn < filling else (0, 1))
        for offset in [chance.randrange(size) if shared or turn < filling
                       else chance.randrange(size // 2) + thread * size // 2])
    profile = report(made.write("a.glh"))
    found = [item for item in profile["findings"] if item["kind"] == "remote-memory"]
    return named(profile, "table")["numa"], found


def bound(thread, _):
    return thread


def halves(place):
    return int(place * 2)


@pytest.mark.parametrize("threads, pages, shared, share, cause, advice", [
    (bound, lambda _: 0, False, 0.5, "first-touch", "Initialise it in parallel"),
    (bound, lambda place: 1 - halves(place), False, 1, "first-touch", "Initialise it in parallel"),
    (lambda thread, turn: (thread + turn // 50) % 2, lambda _: 0, False, 0.5, "first-touch",
     "keep each thread on one node"),
    (bound, lambda _: 0, True, 0.5, "shared", "Interleave"),
    (bound, halves, True, 0.5, "shared", "give each node a copy"),
    (lambda thread, turn: thread ^ (turn >= 100), halves, False, 0.75, "migration", "Bind"),
])
def test_each_cause_has_its_own_fix(threads, pages, shared, share, cause, advice):
    numa, (finding,) = used(threads, pages, shared)
    assert numa["remote_share"] == pytest.approx(share, abs=0.05) == finding["share"]
    assert numa["cause"] == cause and advice in finding["change"]


@pytest.mark.parametrize("shared, cause", [(False, "first-touch"), (True, "shared")])
def test_a_long_serial_start_is_no_sharing(shared, cause):
    assert used(bound, lambda _: 0, shared, filling=800)[0]["cause"] == cause


def test_a_trifle_of_remote_cost_has_no_cause():
    numa, _ = used(bound, lambda place: int(place > 0.53))
    assert 0.01 < numa["remote_share"] < 0.05 and "cause" not in numa


def test_the_fixed_forms_have_no_finding():
    numa, findings = used(bound, halves)
    assert (numa["remote_share"], findings) == (0, [])
    assert not used(bound, lambda place: int(place * 128) % 2, shared=True)[1]


def test_remote_pages_that_a_cache_serves_have_no_finding():
    for level, count in [("l3", 0), ("remote", 1)]:
        _, findings = used(bound, lambda _: 0, source=glh.PEBS, latency=60, data_source=LOAD[level])
        assert len(findings) == count
    assert not used(bound, lambda _: 0, size=64 << 10)[1]


def test_which_nodes_used_which():
    numa, _ = used(bound, lambda _: 0)
    assert {(pair["cpu_node"], pair["page_node"], pair["samples"]) for pair in numa["nodes"]} == {
        (0, 0, 400), (1, 0, 400)}
    text = glheap("report", "a.glh").stdout
    assert "NUMA: 50" in text and "1>0 50%" in text
    assert "Page's node" in glheap("report", "--object=table", "a.glh").stdout


def nodes(**cpulists):
    """A sysfs with these nodes, and no PMU."""
    folder = Path("sys/devices/system/node")
    for node, cpus in cpulists.items():
        (folder / node).mkdir(parents=True)
        (folder / node / "cpulist").write_text(f"{cpus}\n")
    (folder / "online").write_text(",".join(node[4:] for node in cpulists) + "\n")
    return {"GLHEAP_SYSFS": str(Path("sys").resolve())}


def test_the_library_records_both_nodes():
    recording = record(build("sources/chase.c"), 0.3, env=nodes(node0="", node900="0-8191"))
    numa = allocated_at(report(recording), "sources/chase.c", "table")["numa"]
    assert numa["remote_share"] == 1 and {pair["cpu_node"] for pair in numa["nodes"]} == {900}


def forbidding_move_pages(answer, env):
    run(build("sources/without_move_pages.c"), answer, GLHEAP, "record", "-o", "run.glh", "--",
        build("sources/chase.c"), 0.3, env=env)
    return report("run.glh")


def test_one_node_makes_no_call_and_prints_nothing():
    profile = forbidding_move_pages("kill", nodes(node0="0-8191"))
    assert "numa" not in profile and "NUMA" not in glheap("report", "run.glh").stdout
    assert "move_pages" not in str(warnings(profile))


@pytest.mark.parametrize("answer", [errno.EPERM, "kill"])
def test_a_forbidden_call_is_told_once(answer):
    profile = forbidding_move_pages(answer, nodes(node0="0-8191", node1=""))
    assert allocated_at(profile, "sources/chase.c", "table")["numa"]["remote_share"] is None
    assert glheap("report", "run.glh").stdout.count("move_pages") == 1
