"""What the tests of sim, trace and replay share."""
from pathlib import Path

from harness import BUILD, glheap, need, report

CACHES = ["--l1=12K,4,64", "--l2=96K,8,64", "--l3=768K,12,64", "--tlb=16,4,4K"]  # 48 sets in L1


def need_simulator():
    need(BUILD / "sim" / "glheap-launcher")


def simulate(*command, options=CACHES, output="sim.glh", **more):
    """Simulates a command and returns the report."""
    need_simulator()
    glheap("sim", *options, "-o", output, "--", *command, **more)
    return report(output)


def trace(*command, options=(), output="run.trace", **more):
    need_simulator()
    glheap("trace", *options, "-o", output, "--", *command, **more)
    return Path(output)


def levels(item):
    return [item["levels"].get(level, 0) for level in ("l1", "l2", "l3", "dram")]


def accesses(item):
    return sum(levels(item))


def total_levels(profile):
    return [sum(column) for column in zip(*(levels(item) for item in profile["objects"]))]
