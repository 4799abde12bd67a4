"""Callgrind's and Cachegrind's workflows, held against those tools through callgrind_annotate."""
import re
import shutil

import pytest

from harness import build, glheap, named, need, refusal, report, run
from simulated import CACHES, accesses, levels, simulate


@pytest.fixture
def regions():
    return build("sim/regions.c", "-D_GNU_SOURCE", "-pthread", "-Wl,-z,lazy")


def annotated(path, event="Ir", *options):
    """An event by function, and in all, as callgrind_annotate reads a file."""
    need("callgrind_annotate", "perl")
    text = run("callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no",
               f"--show={event}", f"--sort={event}", *options, path).stdout
    counts = {}
    for count, name in re.findall(r"^ *([\d,]+) +(?:\S*:)?(PROGRAM TOTALS|[\w']+)", text, re.M):
        name = name.split("'")[0]
        counts[name] = counts.get(name, 0) + int(count.replace(",", ""))
    return counts


def theirs(tool, *arguments):
    need("valgrind")
    # Debian's script adds variables and a library path, which the loader would be charged for.
    valgrind = shutil.which("valgrind.bin") or "valgrind"
    run(valgrind, f"--tool={tool}", f"--{tool}-out-file=theirs.out", *arguments)
    return "theirs.out"


def ours(options, *command):
    profile = simulate(*command, options=[*CACHES, *options])
    glheap("export", "--format=callgrind", "-o", "ours.out", "sim.glh")
    return profile


def writes(profile):
    return {item["name"]: accesses(item) for item in profile["objects"]
            if item["name"] in ("before", "inside", "after")}


@pytest.mark.parametrize("program", ["true", "regions"])
def test_a_tiny_programs_instructions_are_within_two_percent(program, regions):
    program = regions if program == "regions" else shutil.which("true")
    profile = ours(["--calls"], program)
    assert annotated("ours.out")["PROGRAM TOTALS"] == pytest.approx(
        annotated(theirs("callgrind", program))["PROGRAM TOTALS"], rel=0.02)
    names = [item["name"] for item in profile["objects"] + profile["simulation"]["functions"]]
    assert not [name for name in names if re.search("Zydis|unwind|lzma|gcc_s|glheap", name)]


def test_a_lazily_bound_call_has_its_own_name(regions):
    calls = ours(["--calls"], regions)["simulation"]["calls"]
    callees = [call["callee"]["function"] for call in calls if call["site"]["function"] == "main"]
    for function in ("strncat", "write"):
        assert any(function in callee for callee in callees), callees


@pytest.mark.parametrize("options, mode, inside", [
    (["--toggle-collect=solve"], "-", 30000), (["--toggle-collect=so?v*"], "jump", 10000),
    (["--collect-atstart=no"], "toggle", 30000), (["--instr-atstart=no"], "instrument", 30000)])
def test_only_the_chosen_part_is_counted(options, mode, inside, regions):
    assert writes(ours(["--calls", *options], regions, mode)) == {"inside": inside}
    expected = annotated(theirs("callgrind", *options, regions, mode))
    counted = annotated("ours.out")
    assert counted["fill"] == expected["fill"]
    assert counted["PROGRAM TOTALS"] == pytest.approx(expected["PROGRAM TOTALS"], rel=0.02)


@pytest.mark.parametrize("more", [[], ["--explain"]])
def test_the_caches_stay_warm_outside_the_function(more, regions):
    profile = simulate(regions, options=[*CACHES, "--toggle-collect=solve", *more])
    assert levels(named(profile, "inside"))[2:] == [0, 0]


def test_a_function_that_never_runs_is_named(regions):
    simulate(regions, options=["--toggle-collect=slove"])
    assert "no function named slove ran" in glheap("report", "sim.glh").stdout


def test_zeroing_forgets_what_came_before(regions):
    assert writes(ours(["--calls"], regions, "zero")) == {"inside": 30000, "after": 7000}
    assert annotated("ours.out")["fill"] == annotated(theirs("callgrind", regions, "zero"))["fill"]


def test_each_dump_is_a_phase(regions):
    assert writes(ours(["--calls"], regions, "dump")) == {
        "before": 5000, "inside": 31000, "after": 7000}
    theirs("callgrind", regions, "dump")
    for number, (phase, expected) in enumerate(
            [("setup", {"before": 5000, "inside": 1000}), ("dump 2", {"inside": 30000})], 1):
        assert writes(report(f"--phase={phase}", "sim.glh")) == expected
        glheap("export", "--format=callgrind", f"--phase={phase}", "-o", "ours.out", "sim.glh")
        assert annotated("ours.out")["fill"] == annotated(f"theirs.out.{number}")["fill"]


@pytest.mark.parametrize("command", [["regions", "spin"], ["gzip", "-kf", "regions"]])
def test_mispredictions_are_within_five_percent(command, regions):
    shutil.copy(regions, "copy")
    command = [regions, "spin"] if command[0] == "regions" else ["gzip", "-kf", "copy"]
    need(command[0])
    ours(["--branches"], *command)
    text = open(theirs("cachegrind", "--branch-sim=yes", "--cache-sim=no", *command)).read()
    events, totals = (re.search(rf"^{key}: (.*)", text, re.M)[1].split()
                      for key in ("events", "summary"))
    expected = dict(zip(events, map(int, totals)))
    counted = {event: annotated("ours.out", event)["PROGRAM TOTALS"] for event in ("Bcm", "Bim")}
    assert counted["Bcm"] == pytest.approx(expected["Bcm"], rel=0.05)
    assert counted["Bim"] == pytest.approx(expected["Bim"], rel=0.05, abs=20)


def test_code_that_touches_no_memory_is_not_hidden(regions):
    functions = ours(["--branches"], regions, "spin")["simulation"]["functions"]
    assert "spin" in [function["name"] for function in functions[:6]]
    for event in ("instructions", "Ir", "mispredictions"):
        assert report(f"--sort={event}", "sim.glh")["simulation"]["functions"][0]["name"] == "spin"
        assert re.search(r"Function.*\n.*% +spin ", glheap("report", f"--sort={event}").stdout)
    assert report("--sort=writes", "sim.glh")["objects"][0]["name"] == "inside"
    assert "expected cycles, accesses" in refusal("report", "--sort=speed")
    assert "only by line" in refusal("report", "--sort=Ir", "--by=field")


def test_annotate_counts_instructions_by_line_and_by_instruction(regions):
    ours(["--calls"], regions, "spin")
    assert re.search(r"[24]00,000 +\d+ +state = ", glheap("annotate", "sim.glh").stdout)
    listing = glheap("annotate", "--asm", "--sort=instructions", "sim.glh").stdout
    assert re.search(r"200,000 .*imul .*0x41c64e6d", listing)
    assert re.search(r"43,000 .*mov .*\n.*inside \d+%", listing)


def test_threads_have_their_names_and_instructions(regions):
    simulation = ours(["--calls"], regions, "named")["simulation"]
    threads = {thread["name"]: thread["instructions"] for thread in simulation["threads"]}
    assert set(threads) == {"regions", "spinner"}
    assert sum(threads.values()) == simulation["total"]["instructions"]
    spin = annotated(theirs("callgrind", regions, "named"))["spin"]
    assert threads["spinner"] == pytest.approx(spin, rel=0.01)


def test_locals_have_their_names_members_and_sets():
    profile = simulate(build("sim/locals.c"), options=[*CACHES, "--explain"])
    grid = named(profile, "grid")
    assert (accesses(grid), grid["fields"][0]["name"]) == (pytest.approx(20 * 16384, abs=1), "heat")
    assert accesses(named(profile, "few")) == pytest.approx(100000, rel=0.1)
    assert accesses(named(profile, "many")) == pytest.approx(300000, rel=0.1)
    misses = profile["simulation"]["misses"][0]
    assert misses["object"]["name"] == "grid"
    assert [index for index, _ in misses["set_misses"]["l1"]] == list(range(48))
    assert sum(count for _, count in misses["set_misses"]["l1"]) == sum(levels(grid)[1:])
    assert "grid misses in 48 of 48 sets" in glheap("report", "--object=grid").stdout
