"""The heap's peak by `glheap heap`, against Massif's, on real programs."""
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import GLHEAP, print_table

PROGRAMS = {
    "SQLite": ["sqlite3", ":memory:",
               "create table t as with recursive n(i) as (select 1 union all select i + 1 from n"
               " where i < 100000) select i, hex(i * 2654435761) as name from n;"
               "create index by_name on t(name); select count(*) from t group by i % 100;"],
    "Lua": ["lua5.4", "-e",
            "local function tree(depth) return depth > 0 and {tree(depth - 1), tree(depth - 1)}"
            " or {} end local kept = tree(15) for _ = 1, 40 do tree(12) end"],
    "Perl": ["perl", "-e", "my %rows; $rows{qq(key$_)} = [$_, q(x) x ($_ % 50)] for 1 .. 100000"],
    "xz": ["xz", "-6", "--stdout", "/bin/sh"],
}


def output_of(*words: str, folder: str) -> str:
    return subprocess.run(words, cwd=folder, check=True, capture_output=True,
                          errors="replace").stdout


def peaks_of(command: list[str]) -> tuple[int, int]:
    """Ours, and Massif's."""
    with tempfile.TemporaryDirectory() as folder:
        output_of(str(GLHEAP), "record", "-o", "run.glh", "--", *command, folder=folder)
        ours = re.findall(r"\(([\d,]+) bytes\)", output_of(str(GLHEAP), "heap", folder=folder))
        output_of("valgrind", "--tool=massif", "--peak-inaccuracy=0", "--depth=1",
                  "--massif-out-file=massif", *command, folder=folder)
        theirs = re.findall(r"mem_heap_B=(\d+)", Path(folder, "massif").read_text())
    return int(ours[0].replace(",", "")), max(map(int, theirs))


def main() -> None:
    rows = []
    for name, command in PROGRAMS.items():
        if shutil.which("valgrind") and shutil.which(command[0]):
            ours, theirs = peaks_of(command)
            rows.append([name, f"{ours:,}", f"{theirs:,}", f"{ours / theirs - 1:+.2%}"])
        else:
            print(f"{name} is left out: it needs valgrind and {command[0]}")
    print_table(["Program", "glheap's peak, bytes", "Massif's", "Difference"], rows)


if __name__ == "__main__":
    main()
