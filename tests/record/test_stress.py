"""Random mixes behave the same with the library, and are counted exactly.

STRESS_SEEDS=FIRST-LAST and STRESS_STEPS make a longer run, as `make stress` does.
"""
import os
from pathlib import Path

import pytest

from allocators import ALLOCATORS
from harness import build, glheap, line_of, report, run

FIRST, LAST = map(int, os.environ.get("STRESS_SEEDS", "1-8").split("-"))
STEPS = os.environ.get("STRESS_STEPS", "400")
PRELOADS = [""] + [str(path) for path in ALLOCATORS.values() if path.exists()]
SETTINGS = [[], ["--light"], ["--depth=3"], ["--rate=20"], ["--max-size=16M", "--depth=40"]]


@pytest.fixture(scope="module")
def mix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stress")
    plugins = [build("stress/plugin.c", "-shared", "-fPIC", level, name=folder / f"{level[1:]}.so")
               for level in ("-O0", "-O1", "-O2")]
    return build("stress/mix.c", "-fno-builtin", "-ldl", name=folder / "mix"), plugins


def totals_at(profile, source, mark):
    place = (source, line_of(f"stress/{source}", mark))
    found = [item for item in profile["objects"] if item["site"] and
             (Path(item["site"]["file"] or "").name, item["site"]["line"]) == place]
    return [sum(item[key] for item in found) for key in ("allocations", "bytes", "live_bytes")]


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_mix(mix, seed):
    program, plugins = mix
    command = [program, seed, STEPS, *plugins]
    allocator = PRELOADS[seed // 2 % len(PRELOADS)] if seed % 2 else ""
    options = SETTINGS[seed % len(SETTINGS)]
    native = run(*command, env={"LD_PRELOAD": allocator})
    profiled = glheap("record", *options, "-o", "run.glh", "--", *command,
                      env={"LD_PRELOAD": allocator})
    assert profiled.stdout == native.stdout
    profile = report("run.glh")
    assert set(profile["lost"]) <= {"threads", "stacks", "samples"}
    for mark, count, size in map(str.split, native.stdout.splitlines()):
        expected = [int(count), int(size), int(size) if mark == "child" else 0]
        source = "plugin.c" if mark == "plugin" else "mix.c"
        assert totals_at(profile, source, mark) == expected, mark


@pytest.mark.parametrize("options", [[], ["--light"]], ids=["exact", "light"])
@pytest.mark.parametrize("allocator", PRELOADS, ids=lambda path: Path(path).name or "glibc")
def test_threads_trade_blocks_of_more_kinds_than_the_short_codes(allocator, options):
    done = glheap("record", *options, "-o", "run.glh", "--", build("stress/many_tags.c"),
                  env={"LD_PRELOAD": allocator})
    profile = report("run.glh")
    expected = {mark: list(map(int, totals))
                for mark, *totals in map(str.split, done.stdout.splitlines())}
    assert {mark: totals_at(profile, "many_tags.c", mark)
            for mark in ("plain", "mixed")} == expected
