"""Time and memory of a report on a generated program with 100 MB of DWARF."""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import GLHEAP, LIBRARY, Command, cost_of, medians, print_table

DWARF_BYTES = 100_000_000
STRUCTS, MEMBERS = 1500, 24
CASES = {"usual": "long", "a struct defined in the last unit": "struct hidden"}

MAIN = """
#include <stdlib.h>
struct hidden;
extern struct row { long key, hits; } far_table[1 << 20];
extern size_t hidden_bytes;
int main(void)
{
    struct row *rows = calloc(1 << 20, sizeof *rows);
    %s *volatile extra = malloc(hidden_bytes);
    for (unsigned i = 0, at = 0; i < 20000000; i++, at = at * 1664525 + 1013904223)
        __atomic_fetch_add(&(i & 1 ? rows : far_table)[at >> 12].hits, 1, __ATOMIC_RELAXED);
    return !extra;
}
"""
LAST = """
struct row { long key, hits; } far_table[1 << 20];
struct hidden { long secret; } example;
unsigned long hidden_bytes = sizeof example;
"""


def filler() -> str:
    members = " ".join(f"long member{i};" for i in range(MEMBERS))
    return "".join(f"struct type{i} {{ {members} }};\n"
                   f"__attribute__((used)) static long read{i}(struct type{i} *item)"
                   f" {{ return item->member{i % MEMBERS} + {i}; }}\n" for i in range(STRUCTS))


def compile_unit(compiler: str, folder: Path, name: str, text: str) -> Path:
    source = folder / f"{name}.c"
    source.write_text(text)
    subprocess.run([compiler, "-O1", "-g", "-c", source.name], cwd=folder, check=True)
    return source.with_suffix(".o")


def info_bytes(binary: Path) -> int:
    sizes = subprocess.run(["size", "-A", binary], capture_output=True, text=True, check=True)
    return next(int(line.split()[1]) for line in sizes.stdout.splitlines()
                if line.startswith(".debug_info"))


def measure(compiler: str, folder: Path) -> list[list[str]]:
    unit = compile_unit(compiler, folder, "filler", filler())
    units = [unit] * (DWARF_BYTES // info_bytes(unit) + 1)
    last = compile_unit(compiler, folder, "last", LAST)
    rows: list[list[str]] = []
    for case, kind in CASES.items():
        program, recording = folder / "program", folder / f"{len(rows)}.glh"
        first = compile_unit(compiler, folder, "main", MAIN % kind)
        subprocess.run([compiler, first, *units, last, "-o", program], check=True)
        cost_of(Command([program], {"LD_PRELOAD": str(LIBRARY), "GLHEAP_OUTPUT": str(recording)}))
        report = subprocess.run([GLHEAP, "report", "--json", recording], capture_output=True,
                                check=True)
        types = {item["name"]: item["type"] for item in json.loads(report.stdout)["objects"]}
        if not all("struct row" in str(types.get(name)) for name in ("rows", "far_table")):
            raise SystemExit(f"The report lacks the types: {types}")
        cost = medians({"report": Command([GLHEAP, "report", recording])}, rounds=3)["report"]
        rows.append([compiler, case, f"{info_bytes(program) / 1e6:.0f} MB",
                     f"{cost.cpu_seconds:.2f} s", f"{cost.peak_mib:.0f} MiB"])
    return rows


def main() -> None:
    rows = []
    for compiler in filter(shutil.which, ("gcc", "clang")):
        with tempfile.TemporaryDirectory() as folder:
            rows += measure(compiler, Path(folder))
    print_table(["Compiler", "Case", ".debug_info", "Report's CPU time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
