"""A gate never passes on what it did not see, and every view says what a run lacks."""
import json
import os
from pathlib import Path

import pytest

from harness import build, glheap, preloaded, record, report
from made import LOAD, SECOND, Made, glh, warnings


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("profile/endings.c", name=tmp_path_factory.mktemp("gates") / "endings")


def gate(*arguments, status):
    return glheap("diff", "--fail-above=1000", *arguments, status=status).stderr


def timed(path, user, kernel, **more):
    made = Made(user_ns=int(user * SECOND), system_ns=int(kernel * SECOND), **more)
    return made.spend("table", int(user * 250)).write(path)


@pytest.mark.parametrize("how, cause", [
    ("crash", "killed by signal 6"), ("kill", "killed by signal 9"), ("seccomp", "seccomp"),
    ("fail", "exited with status 3"), ("child-killed", "did not reach exit")])
def test_a_broken_run_gets_no_verdict(program, how, cause):
    whole, broken = record(program, output="whole.glh"), record(program, how, status=None)
    for side, files in ("new", (whole, broken)), ("old", (broken, whole)):
        line = gate(*files, status=2)
        assert f"no verdict: in the {side} run" in line and cause in line
    changes = json.loads(glheap("diff", "--json", "--fail-above=1000", whole, broken,
                                status=2).stdout)
    assert changes["gate"] is None and cause in changes["no_verdict"]
    glheap("diff", whole, broken)


def test_a_crash_is_seen_without_the_launcher(program):
    preloaded(program, env={"GLHEAP_OUTPUT": "whole.glh"})
    preloaded(program, "crash", env={"GLHEAP_OUTPUT": "crash.glh"}, status=None)
    assert "did not reach exit" in gate("whole.glh", "crash.glh", status=2)


@pytest.mark.parametrize("how, status", [("exec", 0), ("child", 0), ("fail", 3)])
def test_whole_runs_are_judged(program, how, status):
    old, new = (record(program, how, output=name, status=status) for name in ("a.glh", "b.glh"))
    assert report(new)["gaps"] == [] and "passed" in gate(old, new, status=0)


def test_a_killed_child_is_named_everywhere_though_its_parent_ended_well(program):
    path = record(program, "child-killed")
    profile = report(path)
    gap, = profile["gaps"]
    words = f"endings (process {profile['processes'][gap['process']]['pid']}) did not reach exit"
    assert gap["process"] == 1 and words in warnings(profile)["unfinished"]
    for command in ["report"], ["heap"], ["annotate"], ["diff", path]:
        assert words in " ".join(glheap(*command, path).stdout.split())
    for name in "csv", "folded", "callgrind", "cachegrind":
        assert words in glheap("export", f"--format={name}", path).stderr
    assert "--alone" in gate(path, path, status=2)
    gate("--alone", path, path, status=0)


@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(b""), Path.unlink])
def test_the_leak_gate_misses_a_childs_file(program, harm):
    path = record(program, "child", options=["--leaks"])
    glheap("report", "--fail-on-leak", path, status=1)
    child, = Path().glob("run.*.glh")
    harm(child)
    line, = glheap("report", "--fail-on-leak", path, status=2).stderr.splitlines()
    assert child.name in line
    glheap("report", "--fail-on-leak", "--alone", path)


def test_the_leak_gate_misses_a_child_with_an_environment_of_its_own(program):
    path = record(program, "spawn", options=["--leaks"])
    assert "given an environment without" in glheap("report", "--fail-on-leak", path,
                                                    status=2).stderr


def test_estimated_counts_stop_only_a_gate_on_the_heap():
    old, new = timed("old.glh", 4, 0), timed("new.glh", 4, 0, light=128)
    assert "--light" in gate("--on=peak", old, new, status=2)
    gate(old, new, status=0)


def test_an_empty_file_counts_by_its_name_and_time(program):
    preloaded(program, env={"GLHEAP_OUTPUT": "run.glh"})
    for name in "other.12.0.glh", "run.backup.glh", "run.12.0.glh":
        Path(name).touch()
    assert "run.12.0.glh is empty" in glheap("report", "run.glh", status=2).stderr
    os.utime("run.12.0.glh", (1, 1))
    assert report("run.glh")["gaps"] == []


@pytest.mark.parametrize("key, on, status", [
    ("lost.processes.user", "cost", 2), ("lost.processes.new-cause", "peak", 2),
    ("lost.threads", "cost", 2), ("lost.threads", "peak", 0), ("lost.blocks", "allocations", 2),
    ("lost.blocks", "cost", 0), ("lost.names", "cost", 0)])
def test_a_loss_stops_the_gates_that_it_would_mislead(key, on, status):
    old, new = timed("old.glh", 4, 0), timed("new.glh", 4, 0, **{key: 7})
    assert ("7" in gate(f"--on={on}", old, new, status=status)) == (status == 2)
    assert "7" in warnings(report(new))["lost"]


def test_many_gaps_are_counted_and_all_are_in_the_json():
    Made(1).spend("table", 200).write("run.glh")
    for pid in range(2, 22):
        Made(1, glh.DESCENDANT, pid=pid).write(f"run.{pid}.0.glh")
    profile = report("run.glh")
    assert len(profile["gaps"]) == 20 and "16 more" in warnings(profile)["unfinished"]


def test_the_gate_judges_all_cpu_time():
    churning, reusing = timed("churning.glh", 40, 12), timed("reusing.glh", 42, 0.5)
    assert "CPU time (-18.3%)" in glheap("diff", "--fail-above=2", churning, reusing).stderr
    line = glheap("diff", "--fail-above=2", reusing, churning, status=1).stderr
    assert "CPU time (+22.4%)" in line and "rise is in the kernel (+11.5" in line
    total = json.loads(glheap("diff", "--json", churning, reusing).stdout)["total"]
    assert (total["cpu_seconds"]["change"], total["kernel_seconds"]["change"]) == (-9.5, -11.5)
    assert "kernel time is left out" in gate("--from=1", reusing, churning, status=0)


def test_hardware_runs_are_judged_on_cpu_time_as_well():
    old, new = (Made(source="pebs", user_ns=10 * SECOND, system_ns=kernel * SECOND)
                .spend("table", 500, source=glh.PEBS, data_source=LOAD["l2"], latency=14)
                .write(f"{kernel}.glh") for kernel in (0, 5))
    assert "CPU time (+50.0%)" in glheap("diff", "--fail-above=2", old, new, status=1).stderr


def test_children_that_left_no_file_count_as_cpu_time():
    old, new = (timed(f"{kernel}.glh", 4, 0, **{"run.user_ns": 4 * SECOND,
                                                "run.system_ns": kernel * SECOND})
                for kernel in (0, 4))
    glheap("diff", "--fail-above=50", old, new, status=1)
    glheap("diff", "--fail-above=50", "--alone", old, new)


def test_too_few_samples_excuse_no_rise():
    old, new = timed("old.glh", 0.012, 0), timed("new.glh", 0.028, 0)
    assert "too few" in glheap("diff", "--fail-above=5", old, new, status=2).stderr


@pytest.mark.parametrize("on, statuses", [("peak", (1, 0, 0)), ("live", (0, 1, 0)),
                                          ("allocations", (0, 0, 1))])
def test_a_gate_on_the_heap(on, statuses):
    def heap(path, peak=5000, live=1000, count=10):
        made = Made(**{"heap.peak_bytes": peak})
        made.add(glh.COUNTERS, made.owner("cache"), 0, count, 9000, 5, 9000 - live, peak, peak, 100)
        return made.write(path)

    for change, status in zip(({"peak": 8000}, {"live": 2000}, {"count": 20}), statuses):
        done = glheap("diff", f"--on={on}", "--fail-above=10", heap("old.glh"),
                      heap("new.glh", **change), status=status)
        assert ("rise is in cache" in done.stderr) == (status == 1)
    assert "'size' for --on" in gate("--on=size", "old.glh", "new.glh", status=2)
