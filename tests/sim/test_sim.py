"""glheap sim, on programs whose counts are known by arithmetic."""
import contextlib
import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (GLHEAP, LIBRARY, allocated_at, build, glheap, line_of, named, refusal, report,
                     run)
from simulated import CACHES, accesses, levels, need_simulator, simulate

COUNTS = "sim/counts.c"


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """The plain report and the explained one, and the second's recording."""
    with contextlib.chdir(tmp_path_factory.mktemp("counts")):
        program = build(COUNTS)
        return (simulate(program, output="plain.glh", status=3),
                simulate(program, options=[*CACHES, "--explain", "--calls"], status=3),
                Path("sim.glh").resolve())


def test_each_level_serves_what_fits_it(counted):
    plain = counted[0]
    assert plain["source"] == "sim"
    assert levels(allocated_at(plain, COUNTS, "stream")) == [2 * 7 * 16384, 0, 0, 2 * 16384]
    assert levels(allocated_at(plain, COUNTS, "medium")) == [0, 9 * 512, 0, 512]
    assert allocated_at(plain, COUNTS, "medium")["cost"] == 9 * 512 * 14 + 512 * 250


def test_the_tlb_misses_on_more_pages_than_it_holds(counted):
    pages = allocated_at(counted[0], COUNTS, "pages")
    assert (pages["kind"], accesses(pages), pages["tlb_misses"]) == ("mmap", 200, 200)


@pytest.mark.parametrize("mark, count", [("unused", 4), ("counter", 700), ("even", 3000),
                                         ("odd", 3000), ("heir", 6000)])
def test_each_block_gets_exactly_its_own_accesses(counted, mark, count):
    assert accesses(allocated_at(counted[0], COUNTS, mark)) == count


def test_neighbouring_variables_are_told_apart(counted):
    counts = [accesses(named(counted[0], name)) for name in ("often", "seldom", "per_thread")]
    assert counts == [1400, 700, 700]


def test_the_members_of_a_common_block_are_told_apart():
    profile = simulate(build("sim/common.f90", "-O0"))
    assert accesses(named(profile, "factor")) == 1 + 30000
    assert accesses(named(profile, "left")) == pytest.approx(10000, abs=60)
    assert accesses(named(profile, "right")) == pytest.approx(20000, abs=60)


def test_fields_and_heap_counts_are_there_too(counted):
    particles = named(counted[0], "particles")
    assert [field["name"] for field in particles["fields"]][:2] == ["charge", "mass"]
    assert particles["fields"][0]["share"] == pytest.approx(3 * 120000 / (4 * 120000 + 100 * 246))
    assert allocated_at(counted[0], COUNTS, "heir")["allocations"] == 3000


def test_explaining_and_counting_calls_change_no_count(counted):
    plain, explained, _ = counted
    assert plain["simulation"]["total"]["reads"] == explained["simulation"]["total"]["reads"]
    assert plain["simulation"]["total"]["writes"] == explained["simulation"]["total"]["writes"]


def misses_of(profile, mark):
    name = allocated_at(profile, COUNTS, mark)["name"]
    return next(item for item in profile["simulation"]["misses"] if item["object"]["name"] == name)


def test_misses_are_cold_capacity_or_conflict(counted):
    explained = counted[1]
    assert misses_of(explained, "medium")["l1"] == {"cold": 512, "capacity": 9 * 512, "conflict": 0}
    assert misses_of(explained, "stream")["l3"] == {"cold": 16384, "capacity": 16384, "conflict": 0}
    # Rows a page apart fall in three of 48 sets, but in one of 64.
    assert misses_of(explained, "column")["l1"]["conflict"] == 0
    crowded = simulate(build(COUNTS), options=[*CACHES, "--l1=16K,4,64", "--explain"], status=3)
    assert misses_of(crowded, "column")["l1"] == {"cold": 8, "capacity": 0, "conflict": 8 * 499}
    sets = crowded["simulation"]["set_misses"]["l1"]
    assert len(sets) == 64 and sets[0] > max(sets[1:]) + 3000


def test_line_use_evictions_and_the_timeline(counted):
    explained = counted[1]
    stream, simulation = misses_of(explained, "stream"), explained["simulation"]
    assert (stream["fetched_bytes"], stream["used_bytes"]) == (2 * 16384 * 64, 2 * 16384 * 8)
    evicted = {(item["by"]["name"], item["victim"]["name"], item["level"]): item["lines"]
               for item in simulation["evictions"]}
    assert evicted["medium", "stream", "l2"] == 512
    assert ("stream", "medium", "l2") not in evicted
    total = simulation["total"]
    assert (sum(stretch["dram"] for stretch in simulation["timeline"])
            == total["reads"]["dram"] + total["writes"]["dram"])
    streaming = [part for part in simulation["timeline"] if part["dram"] * 7 == part["l1"]]
    assert len(streaming) >= 10 and simulation["timeline"][-5]["dram"] == 0


def test_the_text_explains_and_states_the_models_limits(counted):
    text = " ".join(glheap("report", counted[2]).stdout.split())
    for phrase in ("Capacity", "Which object evicts which", "Misses per cache set", "over the run",
                   "prefetching", "coherence", "inclusive cost",
                   f"counts.c:{line_of(COUNTS, 'walk')}"):
        assert phrase in text
    assert "Where it misses" in glheap("report", "--object=medium", counted[2]).stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_calls_are_counted_with_their_inclusive_cost(compiler):
    program = build("sim/calls.c", "-Wl,-z,now", compiler=compiler)
    simulation = simulate(program, options=["--calls"])["simulation"]
    functions = {function["name"]: function for function in simulation["functions"]}
    expected = {"leaf": 1000, "twice": 500, "landing": 500, "descend": 1000, "leaves_early": 30,
                "handler": 7, "main": 1}
    assert {name: functions[name]["calls"] for name in expected} == expected
    assert functions["leaf"]["inclusive_instructions"] == 100 * 1000
    twice, descend = functions["twice"], functions["descend"]
    assert twice["inclusive_instructions"] == twice["own"]["instructions"] + 100 * 1000
    assert descend["inclusive_instructions"] == descend["own"]["instructions"]
    assert sum(call["calls"] for call in simulation["calls"]
               if call["site"]["function"] == "main"
               and "malloc" in call["callee"]["function"]) == 500

    loop = next(line["own"] for line in simulation["lines"]
                if line["site"]["line"] == line_of("sim/calls.c", "loop")
                and line["site"]["function"] == "main")
    assert (loop["branches"], loop["branches_taken"]) == (4000, 3999)
    assert 8001 <= loop["instructions"] <= 8003
    assert functions["leaf"]["own"]["i1_misses"] in (1, 2, 3)
    operations = {row["type"]: row for row in simulation["operations"]}
    assert operations["I64"]["stores"] > 2500 and operations["V128"]["arithmetic"] >= 500


def test_threads_fork_and_exec_are_followed():
    profile = simulate(build("sim/processes.c"))
    assert accesses(allocated_at(profile, "sim/processes.c", "inherited")) == 3500
    assert (accesses(named(profile, "shared")), accesses(named(profile, "after_exec"))) == (123, 77)
    assert len(list(Path().glob("sim*.glh"))) == 3


def test_a_fault_handler_resumes_with_the_right_registers():
    assert accesses(named(simulate(build("sim/processes.c"), "fault"), "after_exec")) == 77


def test_names_pools_phases_and_pauses_are_honoured():
    profile = simulate(build("sim/annotated.c"))
    assert accesses(named(profile, "price table")) == 300
    assert accesses(named(profile, "cells")) == 10 + 4500
    assert accesses(allocated_at(profile, "sim/annotated.c", "arena")) == 90 + 5500
    assert accesses(named(report("--phase=first", "sim.glh"), "cells")) == 10


def test_avx512_gets_the_flag_that_avoids_it():
    need_simulator()
    done = glheap("sim", "-o", "sim.glh", "--", build("sim/processes.c"), "avx512",
                  status=-signal.SIGILL)
    assert "AVX-512" in done.stderr and "-mno-avx512f" in done.stderr
    assert accesses(named(report("sim.glh"), "after_exec")) == 77


def test_a_long_run_shows_progress_and_ctrl_c_keeps_its_counts():
    need_simulator()
    ours, theirs = pty.openpty()
    command = [GLHEAP, "sim", "-o", "sim.glh", "--", build("sim/processes.c"), "forever"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, start_new_session=True,
                          env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        said = b""
        while b"million accesses" not in said:
            said += os.read(ours, 1000)
        os.killpg(process.pid, signal.SIGINT)
    os.close(ours)
    assert process.returncode == -signal.SIGINT
    assert accesses(named(report("sim.glh"), "shared")) > 1000


@pytest.mark.parametrize("option, cause", [
    ("--l1=32K", "SIZE,WAYS,LINE"), ("--l1=32K,7,64", "multiple"), ("--l2=1M,0,64", "ways"),
    ("--l1=32K,8,48", "power of two"), ("--l3=0,8,64", "multiple"), ("--l3=900G,16,64", "at most"),
    ("--l2=1K,2,64", "as large"), ("--tlb=10,4,4K", "entries"), ("--l1=-32K,8,64", "expected")])
def test_an_impossible_geometry_is_refused_before_the_program_starts(option, cause):
    assert cause in refusal("sim", *CACHES, option, "--", "touch", "started")
    assert not os.listdir()


def test_the_geometry_comes_from_sysfs():
    caches = [(1, "Instruction", "64K", 4), (1, "Data", "48K", 12), (2, "Unified", "1280K", 20),
              (3, "Unified", "24576K", 16)]
    for index, values in enumerate(caches):
        folder = Path(f"sys/devices/system/cpu/cpu0/cache/index{index}")
        folder.mkdir(parents=True)
        names = ("level", "type", "size", "ways_of_associativity", "coherency_line_size")
        for name, value in zip(names, (*values, 64)):
            (folder / name).write_text(f"{value}\n")
    found = simulate("true", options=[], env={"GLHEAP_SYSFS": "sys"})["simulation"]["caches"]
    shapes = [(found[name]["bytes"] >> 10, found[name]["ways"]) for name in "i1 l1 l2 l3".split()]
    assert shapes == [(64, 4), (48, 12), (1280, 20), (24576, 16)]


def test_without_the_simulator_sim_says_what_to_install():
    shutil.copy(GLHEAP, ".")
    shutil.copy(LIBRARY, ".")
    assert "install valgrind" in run("./glheap", "sim", "--", "true", status=2).stderr


def test_a_write_to_a_part_of_a_vector_register_leaves_the_rest_right():
    need_simulator()
    assert glheap("sim", "-o", "run.glh", "--", build("sim/scalars.c")).stdout == (
        "7 2.5, 9 7, 3 7 7 7, 5 0 3 0 0 0\n")
