#!/usr/bin/env python3
"""What `record -p` costs, and how its shares compare with a preloaded run's."""
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import BENCH, GLHEAP, ROOT, ROUNDS, compile_program, print_table

CASES = ROOT / "tests/programs/cases"
SAMPLING = ["--source=timer", "--rate=1000"]
# Each case, with the variable through which it reaches a block where that has another name.
ALIASES: dict[str, dict[str, str]] = {
    "phases.c": {"nodes[]": "node"}, "wrappers.cpp": {}, "fields.c": {}, "reuse.c": {}}


def held(program: Path) -> "subprocess.Popen[bytes]":
    """It starts when its input is closed. All such programs share one CPU."""
    process = subprocess.Popen(["sh", "-c", 'read line; exec "$0"', program],
                               stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
    return process


def attach(pid: int, output: Path, *options: str) -> "subprocess.Popen[bytes]":
    recorder = subprocess.Popen([GLHEAP, "record", "-p", str(pid), "-o", output, *options],
                                stderr=subprocess.PIPE)
    assert recorder.stderr and b"sampling process" in recorder.stderr.readline()
    return recorder


def cpu_seconds(*processes: "subprocess.Popen[bytes]") -> list[float]:
    for process in processes:
        if process.stdin:
            process.stdin.close()
    usages = [os.wait4(process.pid, 0)[2] for process in processes]
    return [usage.ru_utime + usage.ru_stime for usage in usages]


def shares(recording: Path, aliases: dict[str, str]) -> dict[str, float]:
    found: dict[str, float] = {}
    for item in json.loads(subprocess.check_output([GLHEAP, "report", "--json", recording]))[
            "objects"]:
        name = aliases.get(item["name"], item["name"])
        found[name] = found.get(name, 0) + item["share"]
    return found


def largest_difference(case: str, folder: Path) -> float:
    program, output = compile_program(CASES / case, folder), folder / "run.glh"
    subprocess.run([GLHEAP, "record", *SAMPLING, "-o", output, program], capture_output=True,
                   check=True)
    inside = shares(output, ALIASES[case])
    process = held(program)
    cpu_seconds(process, attach(process.pid, output, *SAMPLING))
    outside = shares(output, {})
    return max(abs(inside.get(name, 0) - outside.get(name, 0)) for name in inside | outside)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_table(["Case", "Largest difference from a preloaded run's share"],
                    [[case, f"{100 * largest_difference(case, folder):.1f} points"]
                     for case in ALIASES])
        program = compile_program(BENCH / "programs/lookups.c", folder)
        runs = []
        for _ in range(ROUNDS):
            native, sampled = held(program), held(program)
            runs.append(cpu_seconds(native, sampled, attach(sampled.pid, folder / "run.glh")))
    process, recorder = (statistics.median(run[i] / run[0] for run in runs) for i in (1, 2))
    print_table(["CPU time against native", "glheap's own, on another CPU"],
                [[f"{process:.3f}×", f"{recorder:.3f}×"]])


if __name__ == "__main__":
    main()
