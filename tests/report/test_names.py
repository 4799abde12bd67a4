"""Blocks get their authors' names and types, at their authors' lines."""
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, build, glheap, line_of, named, preloaded, record, report
from made import glh
from simulated import need_simulator

pytestmark = pytest.mark.sampled
COMPILERS = ["gcc", "clang"]
LEVELS = ["-O0", "-O2"]
SOURCES = [("destinations.c", "gcc"), ("destinations.c", "clang"), ("owners.cpp", "gcc"),
           ("owners.cpp", "clang"), ("arrays.f90", "gcc")]


def copied(source):
    return Path(shutil.copy(PROGRAMS / "names" / source, source)).resolve()


def wrong_names(profile, source):
    """The lines marked `@ NAMES TYPE` whose objects are not just those."""
    wrong = {}
    lines = (PROGRAMS / "names" / source).read_text().splitlines()
    marks = [(number, mark) for number, text in enumerate(lines, 1)
             if (mark := re.search(r" @ (\S+) (\S+)", text))]
    assert marks
    for number, mark in marks:
        found = sorted((item["name"].split(" (")[0], item["type"]) for item in profile["objects"]
                       if item["kind"] != "global" and item["site"]
                       and (item["site"]["file"], item["site"]["line"]) == (source, number))
        if ([name for name, _ in found] != mark[1].split(",")
                or not all(mark[2] in ["-", *re.findall(r"\w+", kind)] for _, kind in found)):
            wrong[mark[1]] = found
    return wrong


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("source, compiler", SOURCES)
def test_names_and_types_come_from_dwarf_alone(source, compiler, level):
    program = build(copied(source), level, compiler=compiler)
    os.remove(source)
    assert wrong_names(report(record(program)), source) == {}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_block_in_a_results_second_register_is_not_taken_for_the_first(compiler):
    program = build(copied("destinations.c"), compiler=compiler)
    os.remove("destinations.c")
    assert {item["name"] for item in report(record(program))["objects"] if item["kind"] == "heap"
            and item["stacks"][0]["frames"][0].startswith("new_slice")} == {
        "odd.items", "even.items"}


@pytest.mark.full
@pytest.mark.parametrize("flags", ["-O1", "-O3", "-gdwarf-4 -fno-pie -no-pie", "-gsplit-dwarf",
                                   "-fPIC -fno-plt -gz"])
@pytest.mark.parametrize("source, compiler", SOURCES)
def test_other_ways_to_build(source, compiler, flags):
    program = build(copied(source), *flags.split(), compiler=compiler)
    assert wrong_names(report(record(program)), source) == {}


def test_source_text_fills_in_unless_it_changed_after_the_build():
    program = build(copied("owners.cpp"))
    assert wrong_names(report(record(program)), "owners.cpp") == {}
    text = Path("owners.cpp").read_text()
    Path("owners.cpp").write_text(text.replace("rows[i]", "edited[i]"))
    assert not any("edited" in item["name"] for item in report(record(program))["objects"])


@pytest.mark.parametrize("flags", ["-O0", "-O2 -gdwarf-4"])
@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("source", ["layouts.c", "classes.cpp"])
def test_offsets_become_fields(source, compiler, flags):
    program = build(f"names/{source}", *flags.split(), compiler=compiler)
    probes = [line.split() for line in
              preloaded(program, env={"GLHEAP_OUTPUT": "run.glh"}).stdout.splitlines()]
    recording = glh.Recording.read(Path("run.glh"))
    recording.drop(glh.SAMPLES)
    owners = {counters[3]: counters[0] for counters in recording.records(glh.COUNTERS)}
    recording.samples(glh.Sample(owner=owners[int(size)], block_bytes=int(size), offset=int(offset))
                      for size, offset, _ in probes)
    objects = report(recording.write("probed.glh"))["objects"]
    found = {(str(item["largest_block"]), field["name"]) for item in objects
             for field in item["fields"] if field["share"]}
    assert probes and found == {(size, field) for size, _, field in probes}


def hottest_field(item):
    return max(item["fields"], key=lambda field: field["share"])["name"]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_samples_give_types_and_variables(compiler, level):
    profile = report(record(build("names/uses.c", level, compiler=compiler)))
    for name, kind in [("untyped", "heap"), ("lasting", "global"), ("mine", "global"),
                       ("ledger", "stack")]:
        item = named(profile, name)
        assert (item["kind"], hottest_field(item)) == (kind, "visits")
        assert "struct account" in item["type"]
    assert named(profile, "twofold")["type"] == "unknown"
    assert named(profile, "misdeclared")["type"] == "unknown"
    assert named(profile, "ledger")["site"]["function"] == "with_variables"
    assert named(profile, "sensors")["site"]["line"] == line_of("names/uses.c", "sensors")
    assert hottest_field(named(profile, "sensors")) == "readings[]"


@pytest.mark.parametrize("level", LEVELS)
def test_fortran_statics_have_their_fortran_names(level):
    profile = report(record(build("names/statics.f90", level)))
    assert "integer" in named(profile, "successors")["type"]
    assert named(profile, "routes")["site"]["function"] == "/network/"
    assert "spare" not in [item["name"] for item in profile["objects"] if item["samples"]]


def test_an_allocatable_and_its_descriptor_have_different_names():
    need_simulator()
    glheap("sim", "-o", "run.glh", "--", build("names/arrays.f90"))
    profile = report("run.glh")
    assert named(profile, "pressure")["kind"] == "heap"
    assert named(profile, "descriptor of pressure")["kind"] == "global"


@pytest.mark.parametrize("compiler", COMPILERS)
def test_blocks_are_followed_into_containers_and_pools(compiler):
    need_simulator()
    glheap("sim", "-o", "run.glh", "--", build("names/containers.c", compiler=compiler))
    profile = report("run.glh")
    counts = {item["name"].replace("store.", "store->"): item["allocations"]
              for item in profile["objects"] if item["kind"] == "heap"}
    assert {"store->users->buckets": 1, "store->users->buckets[]": 300,
            "store->groups->buckets[]": 100}.items() <= counts.items()
    assert not {"entry", "fresh", "made", "points[]", "labels[]", "page_ranks"} & counts.keys()
    assert hottest_field(named(profile, "towers[]")) == "level[].span"

    pool = next(item for item in profile["objects"]
                if (item["name"], item["kind"]) == ("arena_next", "heap"))
    assert pool["type"].startswith("pool of")
    assert {"struct point", "struct label"} <= {kind["name"] for kind in pool["types"]}
    assert {"point.y", "label.uses"} <= {field["name"] for field in pool["fields"]}
    assert "struct label" in [row["name"] for row in profile["by"]["type"]]

    # The function that works on a block names it; the caller's name for it still selects it.
    assert "page_ranks" in named(profile, "scores")["naming"]["aliases"]
    assert "scores" in glheap("report", "--object=page_ranks", "run.glh").stdout


def test_a_name_says_how_sure_it_is():
    program = build(copied("destinations.c"))
    with_source = report(record(program))
    os.remove("destinations.c")
    assert named(with_source, "totals")["naming"]["confidence"] == "certain"
    assert named(report(record(program)), "totals")["naming"]["confidence"] == "likely"
    unkept = next(item for item in with_source["objects"] if item["bytes"] == 16)
    assert unkept["name"].startswith("main (") and unkept["naming"]["confidence"] == "neutral"
