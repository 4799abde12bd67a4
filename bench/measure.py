"""What the benchmarks share: interleaved runs, medians, and a table of the results."""
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
BUILD = Path(os.environ.get("BUILD", ROOT / "build")).resolve()
GLHEAP = BUILD / "glheap"
LIBRARY = BUILD / "libglheap.so"
ROUNDS = int(os.environ.get("ROUNDS", "7"))

Word = Union[str, Path]


@dataclass
class Command:
    words: Sequence[Word]
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Cost:
    cpu_seconds: float  # user and system, with the children that it waited for
    wall_seconds: float
    peak_mib: float  # of the largest process


def cost_of(command: Command, folder: Optional[Path] = None) -> Cost:
    """Runs a command once, in an empty folder unless one is given."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as errors:
        # A child of ours would start with our own peak memory; one of GNU time's does not.
        peak = Path(scratch, ".peak")
        settings = [f"{name}={value}" for name, value in command.env.items()]
        words: list[Word] = ["time", "-f", "%M", "-o", peak, "env", *settings, *command.words]
        start = time.monotonic()
        with subprocess.Popen(words, cwd=folder or scratch, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=errors) as child:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.monotonic() - start
        if child.returncode:
            errors.seek(0)
            raise SystemExit(f"{command.words} failed: {errors.read().decode(errors='replace')}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read_text()) / 1024)


def medians(commands: Mapping[str, Command], rounds: int = ROUNDS,
            folder: Optional[Path] = None) -> dict[str, Cost]:
    """Runs the commands in turn, again and again, so that noise falls on all of them alike."""
    runs = [{name: cost_of(command, folder) for name, command in commands.items()}
            for _ in range(rounds)]
    return {name: Cost(statistics.median(run[name].cpu_seconds for run in runs),
                       statistics.median(run[name].wall_seconds for run in runs),
                       statistics.median(run[name].peak_mib for run in runs))
            for name in commands}


def side_by_side(commands: Mapping[str, Command], rounds: int = ROUNDS) -> dict[str, Cost]:
    """As medians, for programs of one thread. They share one CPU at the same time, so that even
    noise that changes within a second falls on all alike. Wall times mean nothing."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    with ThreadPoolExecutor(len(commands)) as pool:
        runs = [dict(zip(commands, pool.map(cost_of, commands.values()))) for _ in range(rounds)]
    os.sched_setaffinity(0, allowed)
    first = next(iter(commands))
    scale = statistics.median(run[first].cpu_seconds for run in runs)
    return {name: Cost(scale * statistics.median(run[name].cpu_seconds / run[first].cpu_seconds
                                                 for run in runs),
                       0, statistics.median(run[name].peak_mib for run in runs))
            for name in commands}


def compile_program(source: Path, folder: Path, *flags: Word) -> Path:
    compiler = {".c": "cc", ".cpp": "c++", ".f90": "gfortran"}[source.suffix]
    program = folder / source.stem
    subprocess.run([compiler, "-O2", "-g", "-pthread", source, *flags, "-o", program], check=True)
    return program


def print_table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a Markdown table, ready for the docs."""
    widths = [max(map(len, column)) for column in zip(heads, *rows)]
    for row in [heads, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
