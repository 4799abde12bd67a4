"""Several recordings as one profile: a run's processes, and ranks."""
import json
import os
import shutil
from pathlib import Path

import pytest
from pytest import approx

from harness import allocated_at, build, glheap, named, record, refusal, report
from made import SECOND, Made, glh, simulated, warnings

CHILD = glh.ENDED | glh.DESCENDANT


def ranks(*counts):
    return [Made(rank + 1, rank=rank).spend("even", 100).spend("uneven", count)
            .write(f"rank{rank}.glh") for rank, count in enumerate(counts)]


def test_the_threads_of_several_processes_are_told_apart():
    files = [Made(pid=pid).spend("table", 50).write(Path(f"{pid}.glh")) for pid in (41, 42)]
    text = glheap("report", "--by=thread", *files).stdout
    assert " [41] " in text and " [42] " in text


def test_ranks_add_up_and_show_their_imbalance():
    profile = report(*ranks(100, 400, 0, 300))
    uneven = named(profile, "uneven")
    assert (uneven["samples"], uneven["allocations"], uneven["peak_bytes"]) == (800, 4, 16384)
    assert uneven["imbalance"] == {"ratio": approx(2), "least": 0, "mean": approx(0.8),
                                   "most": approx(1.6), "lightest_rank": 2, "heaviest_rank": 1}
    assert named(profile, "even")["imbalance"]["ratio"] == approx(1)
    assert [row["samples"] for row in profile["by"]["rank"]] == [200, 500, 100, 400]


def test_real_ranks_merge_by_site_whatever_their_addresses():
    program = build("profile/uneven.c")
    for rank in range(3):
        record(program, rank + 1, output="%r.glh", env={"SLURM_PROCID": str(rank)})
    files = ["0.glh", "1.glh", "2.glh"]
    program.unlink()
    profile = report(*files)
    table = allocated_at(profile, "profile/uneven.c", "table")
    assert (table["allocations"], table["bytes"]) == (3, 6 << 20)
    assert table["imbalance"]["heaviest_rank"] > table["imbalance"]["lightest_rank"]
    assert table["samples"] == sum(named(report(file), "table")["samples"] for file in files)


@pytest.mark.parametrize("content", [b"", b"not a recording"])
def test_a_damaged_file_is_named_and_the_rest_are_merged(content):
    files = ranks(100, 100, 100)
    files[0].write_bytes(content)
    done = glheap("report", "--json", *files, status=2)
    assert len(done.stderr.splitlines()) == 1 and "rank0.glh" in done.stderr
    profile = json.loads(done.stdout)
    assert profile["samples"] == 400 and "rank0.glh" in warnings(profile)["left-out"]


def test_with_no_readable_file_there_is_one_line():
    assert "a.glh" in refusal("report", "a.glh", "b.glh")


def test_different_programs_units_and_caches_are_refused():
    first = Made(1).spend("a", 1).write("first.glh")
    other = Made(2, program="/bin/other").spend("a", 1).write("other.glh")
    assert "different programs (/bin/prog and /bin/other)" in refusal("report", first, other)
    small = simulated({"a": (1, 0, 0, 0, 0)}).write("small.glh")
    assert "different units" in refusal("report", first, small)
    large = simulated({"a": (1, 0, 0, 0, 0)}, "64K,8,64", run_id=3).write("large.glh")
    assert "different caches" in refusal("report", small, large)


def test_two_programs_with_one_name_are_different():
    first = record(build("profile/uneven.c"), 0, output="first.glh")
    second = record(build("profile/uneven.c", "-O0"), 0, output="second.glh")
    assert "another build" in refusal("report", first, second)


def family():
    Made(7, program="/bin/sh").spend("parent", 100).write("run.glh")
    Made(7, CHILD, pid=8, start_ns=3 * SECOND).spend("child", 200).write("run.8.1.glh")
    Made(6, CHILD, pid=9).spend("stale", 50).write("run.9.1.glh")


def test_a_run_covers_its_descendants_once_each():
    family()
    shutil.copy("run.8.1.glh", "backup.glh")
    shutil.copy("run.glh", "copy.glh")
    for files in (["run.glh"], ["run.glh", "./run.glh"], ["run.8.1.glh", "run.glh"],
                  ["run.glh", "run.8.1.glh"]):
        profile = report(*files)
        assert [item["name"] for item in profile["objects"]] == ["child", "parent"]
        assert (profile["samples"], profile["program"]) == (300, "/bin/sh")
    assert report("--alone", "run.glh")["samples"] == 100
    assert report("run.8.1.glh")["samples"] == 200


def test_a_missing_binary_is_told_once_and_only_for_processes_that_matter():
    for pid, count in [(1, 5), (2, 200), (3, 200)]:
        made = Made(7, CHILD if pid > 1 else glh.ENDED, pid=pid)
        made.add(glh.MODULES, 1, made.string(f"/absent/{pid}"), 0, 0x9000, 0, 0, 1, 0, b"", 0, 0)
        made.spend("a", count, module=1).write(f"{pid}.glh")
    told = [item["text"] for item in report("1.glh")["warnings"] if item["kind"] == "symbols"]
    assert len(told) == 1 and "/absent/2" in told[0]


def test_times_count_from_the_start_of_the_run():
    family()
    assert report("--from=2", "run.glh")["samples"] == 200


def test_no_file_means_the_newest_run():
    assert "no recording" in refusal("report")
    family()
    for age, name in enumerate(["run.8.1.glh", "run.9.1.glh", "run.glh"]):
        os.utime(name, (1000 - age, 1000 - age))
    assert report()["samples"] == 300
    Path("run.9.1.glh").touch()
    assert report()["samples"] == 50


def test_one_rank_alone_says_so():
    files = ranks(100, 100)
    assert "Rank 0 is missing" in warnings(report(files[1]))["missing-ranks"]
    assert "missing-ranks" not in warnings(report(*files))
