"""What the preloaded library costs, beside heaptrack. Arguments choose the works."""
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import (BENCH, LIBRARY, Command, Cost, Word, compile_program, cost_of, print_table,
                     side_by_side)

WORKLOADS = BENCH / "workloads"
SETTINGS = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "1", "PERL_HASH_SEED": "1"}
PRELOADED = {**SETTINGS, "LD_PRELOAD": str(LIBRARY)}
LIGHT = {**PRELOADED, "GLHEAP_LIGHT": "1"}
JEMALLOC = sorted(Path("/usr/lib").glob("*/libjemalloc.so.2"))


def compiler_work(folder: Path) -> list[Word]:
    if not shutil.which("g++"):
        return ["cc1plus"]
    source = folder / "patterns.ii"
    subprocess.run(["g++", "-E", WORKLOADS / "patterns.cpp", "-o", source], check=True)
    compiler = subprocess.check_output(["g++", "-print-prog-name=cc1plus"], text=True).strip()
    return [compiler, "-quiet", "-O1", "-fpreprocessed", source, "-o", "patterns.s"]


def works(folder: Path) -> dict[str, list[Word]]:
    found: dict[str, list[Word]] = {
        "stencil": [compile_program(BENCH / "programs/stencil.c", folder)],
        "Perl": ["perl", BENCH / "programs/words.pl"],
        "SQLite": ["sqlite3", ":memory:", f".read {WORKLOADS}/orders.sql"],
        "Python": ["/usr/bin/python3", WORKLOADS / "tables.py", "50000"],
        "Lua": ["lua5.4", WORKLOADS / "trees.lua", "14"],
        "cc1plus": compiler_work(folder),
    }
    return {name: words for name, words in found.items()
            if shutil.which(words[0]) and name in (sys.argv[1:] or found)}


def row(name: str, words: list[Word], allocator: str = "") -> list[str]:
    modes = {"native": SETTINGS, "glheap": PRELOADED, "light": LIGHT}
    costs = side_by_side({
        mode: Command(words, {**env, "LD_PRELOAD": f"{env.get('LD_PRELOAD', '')} {allocator}"})
        for mode, env in modes.items()})
    native = costs.pop("native")

    def ratios(cost: Cost) -> str:
        return (f"{cost.cpu_seconds / native.cpu_seconds:.2f}×, "
                f"{cost.peak_mib / native.peak_mib:.2f}×")

    def of_peer() -> str:
        """It is slow enough for one run to place it."""
        try:
            return ratios(cost_of(Command(["heaptrack", "-o", "trace", *words], SETTINGS)))
        except SystemExit as failure:
            print(failure, file=sys.stderr)
            return "fails"

    has_peer = shutil.which("heaptrack") and not sys.argv[1:] and not allocator
    return [name, f"{native.cpu_seconds:.2f} s, {native.peak_mib:.0f} MiB",
            *map(ratios, costs.values()), of_peer() if has_peer else ""]


def main() -> None:
    print("CPU time and peak memory, against the native run")
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(name, words) for name, words in works(Path(folder)).items()]
        if JEMALLOC and "tiny" in (sys.argv[1:] or ["tiny"]):
            tiny = compile_program(BENCH / "programs/tiny.c", Path(folder))
            rows.append(row("16-byte blocks on jemalloc", [tiny], str(JEMALLOC[0])))
        print_table(["Work", "Native", "glheap", "--light", "heaptrack"], rows)


if __name__ == "__main__":
    main()
