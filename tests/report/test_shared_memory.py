"""Memory that processes share is one object, and is searched for contention between them."""
import re

import pytest

from harness import build, glheap, line_of, named, record, report
from made import SECOND, Made, glh

pytestmark = pytest.mark.sampled
MIB = 1 << 20
SOURCE = "processes/prefork.c"
FAST = ["--rate=1000"]


@pytest.fixture(scope="module")
def prefork(tmp_path_factory):
    return build(SOURCE, name=tmp_path_factory.mktemp("built") / "prefork")


@pytest.mark.parametrize("kind", ["anonymous", "shm_open", "memfd", "shmat", "file"])
def test_a_preforked_servers_table_is_one_object_with_its_false_sharing(prefork, kind):
    profile = report(record(prefork, kind, "false", options=FAST))
    table = named(profile, "scoreboard")
    assert (table["size"], table["allocations"], table["shared_by"]) == (8 * MIB, 1, 4)
    assert table["share"] > 0.9 and table["type"] == "struct slot"
    assert table["sharing"] == "false" and table["contention"]["between"] == "processes"
    sides = table["contention"]["conflicts"][0]["sides"]
    assert {(side["field"], side["site"]["line"]) for side in sides} == {
        ("requests", line_of(SOURCE, "count"))}
    assert {side["offset"] for side in sides} < {4096, 4112, 4128}
    assert "Pad each element of scoreboard from 16 to 64" in profile["findings"][0]["change"]
    text = glheap("report").stdout
    assert "Sharing between processes\n" in text and "processes contend" in text
    if kind != "anonymous":
        assert report("--object=view")["objects"][0]["name"] == "scoreboard"


@pytest.mark.parametrize("kind, how, sharing, size", [
    ("memfd", "true", "true", 8), ("memfd", "apart", "none", 8), ("private", "false", "none", 8)])
def test_only_shared_lines_are_contended(prefork, kind, how, sharing, size):
    table = named(report(record(prefork, kind, how, options=FAST)), "scoreboard")
    assert (table["sharing"], table["size"]) == (sharing, size * MIB)
    assert ("shared_by" in table) == (kind != "private")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_segment_is_split_by_what_all_its_processes_access(compiler):
    program = build("processes/segment.c", compiler=compiler)
    record(program, options=FAST)
    program.unlink()
    segment = named(report(), "segment")
    assert segment["type"].startswith("pool of struct buffer, struct lock")
    assert segment["size"] == 32 * MIB
    for rows, names in (("types", ["struct buffer", "struct lock"]),
                        ("variables", ["buffers", "locks"]),
                        ("fields", ["buffer.pins", "lock.grants"])):
        assert [row["name"] for row in segment[rows][:2]] == names
        assert sum(row["share"] for row in segment[rows][:2]) > 0.9
    assert re.search(r"struct lock +locks +grants", glheap("report").stdout)


def mapper(pid, name="table", byte=0, start=0x10000000, inode=5, offset=0, size=MIB, begins=0,
           lasts=2, samples=250, listed=True, mapped=(0, 0), **metadata):
    """A process that maps a file, and writes to one byte of it."""
    metadata = {"start_ns": (1 + begins) * SECOND, "wall_ns": lasts * SECOND, "rate": 250,
                **metadata}
    made = Made(pid, **metadata, **({"lost.mappings": 0} if listed else {}))
    owner = made.block(name, glh.MMAP, size)
    if listed:
        made.add(glh.MAPPINGS, 1, owner, start, size, 1, inode, offset,
                 *(time * SECOND for time in mapped))
    made.spend(name, samples, pid * 1000, tid=pid, cpu=pid, address=start + byte, offset=byte,
               access=glh.WRITE)
    return made.write(f"{pid}.glh")


def mappings(*files):
    return {item["name"]: (item["size"], item["sharing"]) for item in report(*files)["objects"]}


@pytest.mark.parametrize("second, wanted", [
    ({}, {"table": (MIB, "false")}),
    ({"name": "view", "start": 0x70000000}, {"table": (MIB, "false")}),
    ({"offset": 4096}, {"table": (MIB + 4096, "none")}),
    ({"inode": 6}, {"table": (2 * MIB, "none")}),
    ({"host": "other"}, {"table": (2 * MIB, "none")}),
    ({"name": "rest", "offset": MIB}, {"table": (MIB, "none"), "rest": (MIB, "none")}),
    ({"name": "later", "begins": 5}, {"table": (MIB, "none"), "later": (MIB, "none")})])
def test_the_same_bytes_of_one_file_on_one_host_at_one_time_are_one_object(second, wanted):
    assert mappings(mapper(1), mapper(2, byte=8, **second)) == wanted


def test_a_file_that_processes_map_in_turn_is_held_once():
    files = [mapper(pid, lasts=9, mapped=(pid * 2, pid * 2 + 1), samples=0) for pid in (1, 2, 3)]
    assert mappings(*files) == {"table": (MIB, "none")}


def test_the_busy_processes_decide_a_type():
    """The parent takes no sample there, and so knows a chunk only by its declared header."""
    record(build("processes/segment.c", "-DPRIVATE"), options=FAST)
    assert named(report("--alone", "run.glh"), "segment")["type"] == "struct header"
    segment = named(report(), "segment")
    assert segment["type"] != "struct header" and segment["share"] > 0.5


def test_runs_that_worked_at_different_times_do_not_contend():
    """Each run's times count from its own start."""
    assert mappings(mapper(1, lasts=9), mapper(2, byte=8, begins=3)) == {"table": (MIB, "none")}


@pytest.mark.parametrize("first, second, words", [
    ({}, {"byte": 64}, "not seen"), ({}, {"samples": 0}, "not judged"),
    ({"lasts": 9}, {"begins": 3}, "not judged"),
    ({"listed": False}, {"listed": False}, "not judged")])
def test_not_seen_is_said_only_of_what_was_checked(first, second, words):
    files = [mapper(1, **first), mapper(2, **second)]
    for options in ([], ["--object=table"]):
        text = glheap("report", *options, *files).stdout
        assert re.findall("Sharing between .*", text) == [f"Sharing between processes: {words}"]
    checked = named(report(*files), "table")["sharing_checked"]
    assert checked == ["processes"] * (words == "not seen")


def test_a_program_with_one_thread_is_not_cleared_of_sharing():
    assert "Sharing" not in glheap("report", "--object=table", mapper(1)).stdout
