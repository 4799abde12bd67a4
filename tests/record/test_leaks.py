"""The leak scan: what it calls lost, and that the program comes to no harm."""
import random
import re
import resource

import pytest
from allocators import ALLOCATORS
from harness import (allocated_at, build, glheap, line_of, named, need, preloaded, record, report,
                     run)

KINDS = ("lost", "indirectly_lost", "possibly_lost", "reachable")

# Bytes by the mark on the allocating line, or by a Fortran member's name: lost, indirectly lost,
# possibly lost, reachable.
EXPECTED = {
    "shapes.c": {
        "plain": (300, 0, 0, 0), "large": (1 << 20, 0, 0, 0), "aligned": (512, 0, 0, 0),
        "list": (24, 216, 0, 0), "text": (0, 500, 70, 0), "middle": (0, 0, 200, 0),
        "both": (0, 0, 0, 210), "past_end": (220, 0, 0, 0),
        "counted": (0, 0, 0, 248), "in_mapping": (0, 0, 0, 310), "in_raw_mapping": (0, 0, 0, 320),
        "in_shared_mapping": (0, 0, 0, 330), "in_unmapped": (340, 0, 0, 0),
        "in_freed": (410, 0, 0, 0), "in_recycled": (420, 0, 0, 0), "in_regrown": (430, 0, 0, 0),
        "last": (5000, 0, 0, 0), "over_split": (3000, 0, 0, 0)},
    "threads.c": {
        "local": (0, 0, 0, 220), "key": (0, 0, 0, 240), "late_key": (0, 0, 0, 260),
        "plugin_local": (0, 0, 0, 280), "dead_frame": (150, 0, 0, 0), "on_stack": (0, 0, 0, 160),
        "in_register": (0, 0, 0, 170), "dead_local": (180, 0, 0, 0),
        "dead_plugin_local": (190, 0, 0, 0), "in_arena": (200, 0, 0, 0),
        "argument": (0, 0, 0, 210), "dead_argument": (220, 0, 0, 0)},
    "objects.cpp": {"array": (0, 0, 0, 64), "base": (0, 0, 0, 32), "map": (48, 0, 0, 0)},
    "grid.f90": {
        "kept%cells": (1680, 0, 0, 72), "g%cells": (0, 4880, 0, 0), "g%weights": (0, 240, 0, 0),
        "kept%finer%cells": (0, 0, 0, 3280), "grid": (160, 0, 0, 0), "whole": (0, 0, 800, 0),
        "finer": (0, 0, 0, 160)},
    "clean.c": {},
}
TOTALS = {"shapes.c": (1059272, 756, 270), "threads.c": (940, 0, 0), "objects.cpp": (80, 272, 0),
          "grid.f90": (1840, 5120, 800), "clean.c": (0, 0, 0)}


def split(row, unit="bytes"):
    return tuple(row[f"{kind}_{unit}"] for kind in KINDS)


def command_for(source, *flags, compiler="gcc"):
    if source.endswith(".f90"):
        flags = (*flags, "-O0")  # or the compiler drops the lost grid
    program = build(f"leaks/{source}", *flags, compiler=compiler)
    if source != "threads.c":
        return [program]
    return [program, build("leaks/plugin.c", "-shared", "-fPIC")]


def scanned(*command, options=(), **more):
    return report(record(*command, options=["--leaks", *options], **more))


def memcheck(*command, **more):
    need("valgrind")
    text = run("valgrind", "--fair-sched=yes", *command, status=None, **more).stderr
    assert "HEAP SUMMARY" in text
    return [tuple(int(number.replace(",", "")) for number in found.groups()) if found else (0, 0)
            for kind in ("definitely", "indirectly", "possibly")
            for found in [re.search(rf"{kind} lost: ([\d,]+) bytes in ([\d,]+) blocks", text)]]


def totals(profile):
    return list(zip(split(profile["heap"]), split(profile["heap"], "blocks")))[:3]


def gate(status):
    return glheap("report", "--fail-on-leak", "run.glh", status=status).stderr


def check_program(source, profile):
    found = {mark: split(named(profile, mark) if "%" in mark else
                         allocated_at(profile, f"leaks/{source}", mark))
             for mark in EXPECTED[source]}
    assert found == EXPECTED[source]
    assert split(profile["heap"])[:3] == TOTALS[source]
    assert sum(split(profile["heap"])) == profile["heap"]["live_bytes"]


@pytest.mark.parametrize("compiler, level", [("gcc", "-O2"), ("clang", "-O0")])
@pytest.mark.parametrize("source", EXPECTED)
def test_each_block_gets_its_kind(source, compiler, level):
    check_program(source, scanned(*command_for(source, level, compiler=compiler)))


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("source", ["shapes.c", "threads.c"])
def test_other_allocators_give_the_same(source, allocator):
    library = ALLOCATORS[allocator]
    need(library)
    check_program(source, scanned(*command_for(source), env={"LD_PRELOAD": str(library)}))


@pytest.mark.full
@pytest.mark.parametrize("source", EXPECTED)
def test_totals_equal_memchecks(source):
    command = command_for(source)
    # Memcheck calls the thread-local tables of running threads possibly lost.
    kinds = 2 if source == "threads.c" else 3
    assert totals(scanned(*command))[:kinds] == memcheck(*command)[:kinds]


def test_blocks_of_no_bytes_count():
    profile = scanned(*command_for("shapes.c"))
    assert split(allocated_at(profile, "leaks/shapes.c", "empty"), "blocks") == (1, 0, 0, 0)
    assert split(allocated_at(profile, "leaks/shapes.c", "kept_empty"), "blocks") == (0, 0, 0, 1)


def test_a_lost_block_is_shown_with_all_that_it_holds():
    stacks = scanned(*command_for("shapes.c"))["leaks"]["stacks"]
    line = line_of("leaks/shapes.c", "list")
    head, = [stack for stack in stacks if stack["site"]["line"] == line]
    assert (head["held_bytes"], head["held_blocks"]) == (716, 19)
    assert head["frames"][0] == f"lose_list (shapes.c:{line})"


def reach(start, edges):
    found = {start}
    while more := {to for origin, to in edges if origin in found} - found:
        found |= more
    return found - {start}


def model(count, pointers):
    """The blocks of each kind. In order of address, a dead block takes all that is not taken."""
    edges = [(origin, to) for origin, to, _ in pointers]
    reachable = reach(-1, [(origin, to) for origin, to, offset in pointers if not offset])
    alive, taken = reach(-1, edges), set()
    for block in range(count):
        if block not in alive | taken:
            taken |= reach(block, [edge for edge in edges if edge[1] not in alive | taken])
    return set(range(count)) - alive - taken, taken, alive - reachable, reachable


def random_graphs(how_many):
    chance = random.Random(8)
    for _ in range(how_many):
        count = chance.randint(6, 16)
        pointers = [(chance.randint(-1, count - 1), chance.randrange(count),
                     chance.choice([0, 0, 0, 100])) for _ in range(chance.randint(4, 2 * count))]
        yield count, pointers, f"{count}\n" + "".join("%d %d %d\n" % row for row in pointers)


def test_random_graphs_match_a_model():
    program = build("leaks/graph.c")
    for count, pointers, text in random_graphs(20):
        blocks = allocated_at(scanned(program, input=text), "leaks/graph.c", "blocks")
        assert split(blocks) == tuple(sum(1024 + (1 << block) for block in kind)
                                      for kind in model(count, pointers)), text


@pytest.mark.full
def test_random_graphs_match_memcheck():
    program = build("leaks/graph.c")
    for _, _, text in random_graphs(10):
        assert totals(scanned(program, input=text)) == memcheck(program, input=text), text


@pytest.mark.parametrize("ending, lost", [
    ("return", 1064), ("exit", 64), ("_exit", 64), ("quick_exit", 64), ("two_exits", 64),
    ("coroutine", 64), ("handler", 64), ("pthread_exit", 1064), ("undumpable", 1064),
    ("harmless_filter", 1064)])
def test_every_orderly_ending_is_scanned(ending, lost):
    profile = scanned(build("leaks/endings.c"), ending)
    assert split(profile["heap"])[:3] == (lost, 0, 0)
    assert profile["leaks"]["complete"] and not profile["leaks"]["loose_threads"]


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


@pytest.mark.parametrize("ending, status, cause", [
    ("kill", -9, "was killed"), ("filter", 0, "seccomp"), ("strict_filter", 0, "seccomp"),
    ("no_descriptors", 0, "no descriptor was free")])
def test_a_missing_scan_is_told_and_never_passes(ending, status, cause):
    said = glheap("record", "--leaks", "-o", "run.glh", "--", build("leaks/endings.c"), ending,
                  status=status, preexec_fn=few_descriptors).stderr
    profile = report("run.glh")
    assert cause in said and cause in gate(2)
    assert not profile["leaks"]["complete"] and "lost_bytes" not in profile["heap"]
    assert "Leaks: not scanned" in glheap("report", "run.glh").stdout


def test_after_exec_the_new_program_is_judged():
    program = build("leaks/endings.c")
    profile = scanned(program, "exec", build("leaks/clean.c"))
    assert "exec" in profile["leaks"]["unscanned"][0]["text"]
    assert "no block was lost" in gate(0)
    scanned(program, "exec", "/usr/bin/env", "-i", "/bin/true")
    assert "exec" in gate(2)
    assert scanned(program, "exec", "/absent")["heap"]["lost_bytes"] == 1064


@pytest.mark.parametrize("ending, files, lost, is_complete", [
    ("clean_child", 1, 1064, True), ("leaking_child", 2, 1069, True),
    ("killed_child", 2, 1064, False)])
def test_a_child_counts_only_its_own_blocks(ending, files, lost, is_complete):
    profile = scanned(build("leaks/endings.c"), ending, options=["--rate=1"])
    assert len(profile["processes"]) == files
    assert (profile["heap"]["lost_bytes"], profile["leaks"]["complete"]) == (lost, is_complete)


def test_awkward_memory_neither_faults_nor_blocks():
    assert totals(scanned(build("leaks/awkward.c"), timeout=60)) == [(64, 1), (0, 0), (0, 0)]


def test_busy_threads_lose_nothing_and_notice_nothing():
    program = build("leaks/busy.c", "-D_GNU_SOURCE")
    for _ in range(6):
        done = preloaded(program, env={"GLHEAP_LEAKS": "1", "GLHEAP_OUTPUT": "run.glh"})
        profile = report("run.glh")
        assert done.stdout == "done\n" and profile["leaks"]["loose_threads"] == 0
        assert split(profile["heap"])[:2] == (0, 0)


def test_a_thread_that_will_not_stop_is_waited_for_briefly_and_told_of():
    profile = scanned(build("leaks/busy.c", "-D_GNU_SOURCE"), "deaf", timeout=60)
    assert profile["leaks"]["loose_threads"] == 1 and split(profile["heap"])[:2] == (0, 0)
    assert "did not stop" in glheap("report", "run.glh").stdout


def test_without_the_option_nothing_is_called_a_leak():
    recording = record(*command_for("shapes.c"))
    folder = str(recording.parent)
    for options in ([], ["--json"]):
        text = glheap("report", *options, recording).stdout.replace(folder, "")
        assert not re.search(r"(?i)leak(?!s/)|lost_|reachable", text)
    assert "--leaks" in gate(2)
