"""Each allocation has the very stack that libgcc's unwinder finds for it."""
from collections import Counter
from pathlib import Path

import pytest

from harness import LIBRARY, ROOT, build, need, run
from made import glh

WITNESSED_AFTER_ITS_END = 5  # what the witness allocates to write its file


def recorded_stacks(path):
    recording = glh.Recording.read(path)
    frames = {number: (inner, pc) for number, inner, pc, *_ in recording.records(glh.FRAMES)}
    owners = {number: frame for number, frame, _, origin in recording.records(glh.OWNERS)
              if origin <= glh.REALLOC}
    stacks = Counter()
    for owner, _, allocations, *_ in recording.records(glh.COUNTERS):
        stack, frame = [], owners.get(owner)
        while frame:
            frame, pc = frames[frame]
            stack.insert(0, pc)
        stacks[tuple(stack)] += allocations * (owner in owners)
    return stacks


def assert_same_stacks(*command):
    witness = build("stress/witness.c", "-shared", "-fPIC", name="witness.so")
    run(*command, env={"LD_PRELOAD": f"{LIBRARY} {witness}", "GLHEAP_OUTPUT": "run.glh",
                       "PYTHONMALLOC": "malloc"})
    witnessed = Counter()
    for line in next(Path().glob("witness.[0-9]*")).read_text().splitlines():
        count, *stack = map(int, line.split())
        witnessed[tuple(stack)] = count
    recorded = recorded_stacks(Path("run.glh"))
    assert len(witnessed) > 1000 and not witnessed - recorded
    assert sum((recorded - witnessed).values()) <= WITNESSED_AFTER_ITS_END


def test_an_interpreter():
    need("/usr/bin/python3")
    assert_same_stacks("/usr/bin/python3", ROOT / "bench/workloads/tables.py", "500")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-fno-omit-frame-pointer"]])
def test_threads_that_take_many_paths(flags):
    assert_same_stacks(build("stress/demands.c", "-ldl", *flags), "many_threads", 4, 1500)
