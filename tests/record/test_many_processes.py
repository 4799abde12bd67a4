"""A run of many processes: the bounds on its files, and joining them."""
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import LIBRARY, build, glheap, named, preloaded, record, refusal, report, run
from made import Made, glh, warnings

MIB = 1 << 20


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return build("processes/connections.c", name=tmp_path_factory.mktemp("built") / "server")


def files():
    return sorted(Path().glob("*.glh"))


def turned_away(profile):
    return profile["lost"].get("processes.limit", 0)


def test_by_default_a_run_leaves_a_thousand_small_files_at_most(server):
    preloaded(server, "fork", 1100, 0, env={"GLHEAP_OUTPUT": "run.glh"})
    children = [path.stat().st_size for path in files() if path.name != "run.glh"]
    assert 700 <= len(children) < 1000 and max(children) < MIB
    profile = report("run.glh")
    assert len(children) + turned_away(profile) == 1100
    assert [gap["kind"] for gap in profile["gaps"]] == ["lost"]
    assert f"lacks {turned_away(profile)} of its processes" in glheap("report", "run.glh").stdout


@pytest.mark.parametrize("how", ["fork", "exec"])
def test_a_busy_process_that_comes_late_is_still_recorded(server, how):
    profile = report(record(server, how, 30, 0, 400, options=["--max-files=12"]))
    assert len(files()) == len(profile["processes"]) <= 12
    assert len(files()) - 1 + turned_away(profile) == 31
    assert max(process["cost"] for process in profile["processes"]) > 0.1
    assert "--max-files" in glheap("diff", "--fail-above=5", "run.glh", "run.glh", status=2).stderr


def test_a_server_that_is_killed_has_counted_those_before_its_last_fork(server):
    preloaded(server, "killed", 20, 0, status=-signal.SIGTERM,
              env={"GLHEAP_OUTPUT": "run.glh", "GLHEAP_MAX_FILES": "1"})
    assert files() == [Path("run.glh")] and turned_away(report()) in (19, 20)


def test_a_run_within_its_limits_lacks_nothing(server):
    profile = report(record(server, "exec", 5, 0, options=["--max-files=12"]))
    # A child that is sampled before its exec has a file for each program.
    assert len({process["pid"] for process in profile["processes"]}) == 6 and profile["gaps"] == []


def test_the_childrens_bytes_are_bounded(server):
    preloaded(server, "fork", 5, 0, env={"GLHEAP_OUTPUT": "run.glh", "GLHEAP_MAX_TOTAL": "1M"})
    assert len(files()) - 1 + turned_away(report()) == 5 and len(files()) <= 3
    assert sum(path.stat().st_size for path in files() if path.name != "run.glh") <= MIB


def figures(*arguments):
    profile = report(*arguments)
    for process in profile["processes"]:
        del process["file"]
    return profile


@pytest.mark.parametrize("options, name", [(["--join"], "run.glh"), (["-o", "all.glh"], "all.glh")])
def test_a_joined_file_reads_as_the_run(options, name):
    program = build("processes/connections.c")
    preloaded(program, "fork", 3, 40, env={"GLHEAP_OUTPUT": "run.glh"})
    before, parts = figures("run.glh"), files()
    assert "4 processes" in glheap("pack", *options, "run.glh").stdout
    assert set(files()) == ({Path(name)} if "--join" in options else {*parts, Path(name)})
    assert figures(name) == figures() == figures(*files()) == before
    Path("away").mkdir()
    moved = shutil.move(name, "away/moved.glh")
    program.unlink()
    glheap("pack", moved)
    assert figures(moved) == before and named(before, "request")["allocations"] == 3
    for view in (["heap"], ["export", "--format=csv"], ["diff", moved]):
        assert "request" in glheap(*view, moved).stdout or view[0] == "diff"
    member = report(moved)["processes"][2]
    assert [process["pid"] for process in report(member["file"])["processes"]] == [member["pid"]]


def family():
    Made(pid=1).spend("own", 10).write("run.glh")
    for pid in (2, 3):
        Made(flags=glh.ENDED | glh.DESCENDANT, pid=pid, start_ns=10**9 + pid).spend(
            f"of {pid}", 100).write(f"run.{pid}.0.glh")


def test_a_cut_joined_file_shows_what_it_holds():
    family()
    glheap("pack", "--join", "run.glh")
    os.truncate("run.glh", Path("run.glh").stat().st_size - 5000)
    profile = json.loads(glheap("report", "--json", "run.glh", status=2).stdout)
    assert named(profile, "of 2")["samples"] == 100 and "truncated" in warnings(profile)
    assert "truncated" in refusal("pack", "run.glh")


def test_a_join_that_fails_removes_nothing():
    family()
    Made(7).write("other.glh")
    assert "different runs" in refusal("pack", "--join", "run.glh", "other.glh")
    assert "would be lost" in refusal("pack", "-o", "other.glh", "run.glh")
    assert "no process at" in refusal("report", "run.glh@64")
    os.truncate("run.3.0.glh", 20000)
    before = {path: path.read_bytes() for path in files()}
    assert "run.3.0.glh is truncated" in refusal("pack", "--join", "run.glh")
    assert {path: path.read_bytes() for path in files()} == before


def test_ranks_are_joined_with_their_children():
    for rank in (0, 1):
        Made(rank + 1, rank=rank).spend("grid", 50 + rank).write(f"job.{rank}.glh")
    before = figures(*files())
    glheap("pack", "-o", "job.all", *files())
    assert figures("job.all") == before and len(before["by"]["rank"]) == 2


def test_a_running_service_is_joined_in_a_copy(server):
    settings = {**os.environ, "LD_PRELOAD": str(LIBRARY), "GLHEAP_OUTPUT": "run.glh"}
    with subprocess.Popen([server, "fork", "2", "0", "60000"], env=settings,
                          start_new_session=True) as service:
        try:
            while len(files()) < 4:
                time.sleep(0.01)
            assert "still being written" in refusal("pack", "--join", "run.glh")
            glheap("pack", "-o", "copy.glh", "run.glh")
        finally:
            os.killpg(service.pid, signal.SIGKILL)
    profile = report("copy.glh")
    assert len(profile["processes"]) == 4 and "still running" in warnings(profile)["stopped"]
    assert {gap["kind"] for gap in profile["gaps"]} == {"stopped"}


@pytest.mark.parametrize("blocks", [0, 4_000_000])
def test_the_report_states_the_memory_that_glheap_took(blocks):
    program = build("processes/resident.c")
    native = int(run(program, blocks).stdout)
    added = 1024 * (int(glheap("record", "-o", "run.glh", program, blocks).stdout) - native)
    assert report()["glheap_bytes"] == pytest.approx(added, abs=MIB * 0.75)
    assert "glheap itself took up to" in glheap("report").stdout
