"""What `glheap sim` costs beside Cachegrind, how far they agree, and how fast `replay` reads.

Arguments choose among the workloads and "replay".
"""
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from agreement import write_text
from measure import BENCH, GLHEAP, ROUNDS, Command, Word, compile_program, medians, print_table

FEW_ROUNDS = min(ROUNDS, 3)
SQL = """CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, amount REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60000)
INSERT INTO t SELECT i, printf('%08x-%d', i * 2654435761 % 16777213, i), i % 1000 FROM n;
CREATE INDEX by_name ON t(name);
SELECT count(*), sum(a.amount) FROM t a JOIN t b ON a.name = b.name;"""


def workloads(folder: Path) -> dict[str, list[Word]]:
    write_text(folder / "input", 3)
    kernels = compile_program(BENCH / "simulation_kernels.c", folder)
    return {"gzip": ["gzip", "-c", "input"],
            "xz": ["xz", "-3", "-T1", "-c", "input"],
            "sqlite": ["sqlite3", ":memory:", SQL],
            "multiply": [kernels, "multiply"],
            "stream": [kernels, "stream"],
            "chase": [kernels, "chase"]}


def miss_difference(folder: Path) -> float:
    report = subprocess.run([GLHEAP, "report", "--json", folder / "sim.glh"], capture_output=True,
                            check=True).stdout
    total = json.loads(report)["simulation"]["total"]
    ours = sum(total[kind][level] for kind in ("reads", "writes") for level in ("l2", "l3", "dram"))
    events, totals = (line.split()[1:] for line in re.findall(
        r"^(?:events|summary):.*", (folder / "peer.out").read_text(), re.M))
    theirs = sum(int(totals[events.index(event)]) for event in ("D1mr", "D1mw"))
    return float(ours / theirs - 1)


def compare(name: str, words: list[Word], folder: Path) -> list[str]:
    costs = medians({
        "native": Command(words),
        "sim": Command([GLHEAP, "sim", "--l1=48K,12,64", "-o", "sim.glh", "--", *words]),
        "timing": Command([GLHEAP, "sim", "--l1=48K,12,64", "--timing", "-o", "timed.glh", "--",
                           *words]),
        "cachegrind": Command(["valgrind", "--tool=cachegrind", "--cache-sim=yes",
                               "--D1=49152,12,64", "--cachegrind-out-file=peer.out", *words]),
    }, FEW_ROUNDS, folder)
    native, ours, timed, theirs = costs.values()
    return [name, f"{native.cpu_seconds:.2f}", f"{theirs.cpu_seconds:.2f}",
            f"{ours.cpu_seconds:.2f}", f"{ours.cpu_seconds / theirs.cpu_seconds:.2f}×",
            f"{timed.cpu_seconds / ours.cpu_seconds:.2f}×",
            f"{ours.peak_mib:.0f}", f"{theirs.peak_mib + native.peak_mib / 4:.0f}",
            f"{miss_difference(folder):+.2%}"]


def replay_rates(folder: Path) -> list[list[str]]:
    (folder / "short").write_bytes((folder / "input").read_bytes()[:150000])
    program: list[Word] = ["gzip", "-kf", "short"]
    subprocess.run([GLHEAP, "trace", "-o", "Gleipnir", "--", *program], cwd=folder, check=True,
                   stderr=subprocess.DEVNULL)
    subprocess.run(["valgrind", "--tool=lackey", "--trace-mem=yes", "--log-file=Lackey", "gzip",
                    "-kf1", "short"], cwd=folder, check=True)
    with open(folder / "Gleipnir") as source, open(folder / "Dinero", "w") as dinero:
        dinero.writelines(f"{int(line[0] == 'S')} {line.split(' ', 2)[1]}\n" for line in source
                          if line[0] != "X")
    rows = []
    for name in ("Gleipnir", "Lackey", "Dinero"):
        with open(folder / name, "rb") as trace:
            lines = sum(block.count(b"\n") for block in iter(lambda: trace.read(1 << 20), b""))
        cost = medians({name: Command([GLHEAP, "replay", name])}, FEW_ROUNDS, folder)[name]
        rows.append([name, f"{lines / 1e6:.1f}", f"{lines / 1e6 / cost.cpu_seconds:.1f}"])
    return rows


def main() -> None:
    if not shutil.which("valgrind"):
        print("simulation: skipped, since valgrind is absent")
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        known = workloads(folder)
        chosen = sys.argv[1:] or [*known, "replay"]
        print_table(["Workload", "Native s", "Cachegrind s", "sim s", "Ratio", "--timing",
                     "sim MiB", "Allowed MiB", "L1 misses"],
                    [compare(name, words, folder) for name, words in known.items()
                     if name in chosen and shutil.which(words[0])])
        if "replay" in chosen:
            print_table(["Trace", "Million lines", "Million lines a second"], replay_rates(folder))


if __name__ == "__main__":
    main()
