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


def pin_machine(folder):
    """Makes a cache folder whose latencies are round figures, and returns the variable for it."""
    need_simulator()
    env = {"XDG_CACHE_HOME": str(folder)}
    glheap("sim", "--timing", "-o", folder / "true.glh", "--", "true", env=env)
    path = folder / "glheap" / "latencies"
    gaps = {"streamed": (2, 4, 10), "strided": (2, 5, 16), "aliased": (7, 8, 30),
            "random": (2, 6, 25)}
    chases = {"streamed": (6, 7, 11), "strided": (6, 12, 60), "aliased": (12, 15, 60),
              "random": (14, 50, 300)}
    lines = [f"{use}.{order}.{level}={10 * value}"
             for use, cycles in (("chase", chases), ("read", gaps), ("write", gaps))
             for order, values in cycles.items()
             for level, value in zip(("l2", "l3", "dram"), values)]
    lines += ["hit=40", "walk=300", "walk_gap=80", "fault=15000", "l3_life=0", "l3_kib=0",
              "mhz=3000"]
    path.write_text("\n".join([path.read_text().splitlines()[0], *lines]))
    return env
