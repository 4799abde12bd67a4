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


def start_up_row(name: str, native: Command, profiled: Command) -> list[str]:
    before, after = medians({"native": native, "profiled": profiled}).values()
    return [name, f"{(after.cpu_seconds - before.cpu_seconds) * 1000 / SPAWNS:.2f}",
            f"{(after.wall_seconds - before.wall_seconds) * 1000 / SPAWNS:.2f}"]


def start_up(spawns: Path) -> None:
    again = [str(spawns), str(SPAWNS)]
    print_table(["Start-up", "Extra CPU ms", "Extra wall ms"], [
        start_up_row("A first process, which writes a file",
                     Command([*again, "/usr/bin/env", "/bin/true"]),
                     Command([*again, "/usr/bin/env", f"LD_PRELOAD={LIBRARY}", "/bin/true"])),
        start_up_row("A child that takes no sample", Command([*again, "/bin/true"]),
                     Command([*again, "/bin/true"], PRELOADED))])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start_up(compile_program(BENCH / "programs/spawns.c", Path(folder), "-D_GNU_SOURCE"))
        program = compile_program(BENCH / "programs/pairs.c", Path(folder))
        print_table(["Threads", "Live blocks", "Bytes", "Native ns a pair", "With glheap"],
                    [allocation_row(program, load) for load in LOADS])


if __name__ == "__main__":
    main()
