"""The cost of an allocation as threads, live blocks and sizes grow; and the cost of starting."""
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import BENCH, LIBRARY, ROUNDS, Command, compile_program, medians, print_table

PRELOADED = {"LD_PRELOAD": str(LIBRARY)}
MILLION = 1000000
# Threads, live blocks, bytes, pairs.
LOADS = [(1, 0, 48, 16 * MILLION), (8, 0, 48, 16 * MILLION), (64, 0, 48, 16 * MILLION),
         (1, MILLION, 48, 16 * MILLION), (1, 50 * MILLION, 48, 16 * MILLION),
         (1, 0, 4 << 30, 20000)]
SPAWNS = 300


def pair_ns(program: Path, load: tuple[int, ...], settings: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return float(subprocess.check_output([str(program), *map(str, load)], cwd=folder,
                                             env={**os.environ, **settings}))


def allocation_row(program: Path, load: tuple[int, ...]) -> list[str]:
    runs = [(pair_ns(program, load, {}), pair_ns(program, load, PRELOADED))
            for _ in range(min(ROUNDS, 3))]
    native, profiled = (statistics.median(column) for column in zip(*runs))
    return [*(f"{number:,}" for number in load[:3]), f"{native:.0f}", f"{profiled - native:+.0f}"]


def start_up(spawns: Path) -> None:
    words = [str(spawns), str(SPAWNS), "/usr/bin/env"]
    setting = f"LD_PRELOAD={LIBRARY}"
    costs = medians({"native": Command([*words, "/bin/true"]),
                     "A first process, which writes a file": Command([*words, setting, "/bin/true"])})
    costs |= medians({"plain": Command([*words[:2], "/bin/true"]),
                      "A child that takes no sample": Command([*words[:2], "/bin/true"], PRELOADED)})
    native, first, plain, child = costs.items()
    print_table(["Start-up", "Extra CPU ms", "Extra wall ms"],
                [[name, f"{(cost.cpu_seconds - base.cpu_seconds) * 1000 / SPAWNS:.2f}",
                  f"{(cost.wall_seconds - base.wall_seconds) * 1000 / SPAWNS:.2f}"]
                 for (name, cost), (_, base) in ((first, native), (child, plain))])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start_up(compile_program(BENCH / "programs/spawns.c", Path(folder)))
        program = compile_program(BENCH / "programs/pairs.c", Path(folder))
        print_table(["Threads", "Live blocks", "Bytes", "Native ns a pair", "With glheap"],
                    [allocation_row(program, load) for load in LOADS])


if __name__ == "__main__":
    main()
