"""What the preloaded library costs, beside heaptrack and DHAT. Arguments choose the works."""
import shutil
import sys
import tempfile
from pathlib import Path

from measure import (BENCH, LIBRARY, Command, Cost, Word, compile_program, cost_of, medians,
                     print_table)

WORKLOADS = BENCH / "workloads"
SETTINGS = {"PYTHONMALLOC": "malloc"}
PRELOADED = {**SETTINGS, "LD_PRELOAD": str(LIBRARY)}
PEERS: dict[str, list[Word]] = {
    "heaptrack": ["heaptrack", "-o", "trace"],
    "DHAT": ["valgrind", "--tool=dhat", "--dhat-out-file=trace"],
}


def works(folder: Path) -> dict[str, list[Word]]:
    found: dict[str, list[Word]] = {
        "stencil": [compile_program(BENCH / "programs/stencil.c", folder)],
        "Perl": ["perl", BENCH / "programs/words.pl"],
        "SQLite": ["sqlite3", ":memory:", f".read {WORKLOADS}/orders.sql"],
        "Python": ["/usr/bin/python3", WORKLOADS / "tables.py", "50000"],
        "Lua": ["lua5.4", WORKLOADS / "trees.lua", "14"],
    }
    return {name: words for name, words in found.items()
            if shutil.which(words[0]) and name in (sys.argv[1:] or found)}


def row(name: str, words: list[Word], peers: dict[str, list[Word]]) -> list[str]:
    costs = medians({"native": Command(words, SETTINGS), "glheap": Command(words, PRELOADED),
                     "min-block": Command(words, {**PRELOADED, "GLHEAP_MIN_BLOCK": "4K"})})
    # The peers are slow enough for one run to place them.
    costs |= {peer: cost_of(Command([*start, *words], SETTINGS)) for peer, start in peers.items()}
    native = costs.pop("native")

    def ratios(cost: Cost) -> str:
        return f"{cost.cpu_seconds / native.cpu_seconds:.2f}×, {cost.peak_mib:.0f} MiB"

    return [name, f"{native.cpu_seconds:.2f} s, {native.peak_mib:.0f} MiB",
            *map(ratios, costs.values())]


def main() -> None:
    peers = {name: start for name, start in PEERS.items()
             if shutil.which(start[0]) and not sys.argv[1:]}
    print("CPU time against the native run, and peak memory")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Work", "Native", "glheap", "with --min-block=4K", *peers],
                    [row(name, words, peers) for name, words in works(Path(folder)).items()])


if __name__ == "__main__":
    main()
