"""How far the timer source and the simulator agree on real programs. Names select among them."""
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import GLHEAP, ROOT, Word, compile_program, print_table

SQL = """
CREATE TABLE item(id INTEGER PRIMARY KEY, shelf INTEGER, label TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200000)
INSERT INTO item SELECT i, i * 7919 % 50021, printf('%x', i * 2654435761) FROM n;
CREATE INDEX by_shelf ON item(shelf);
SELECT count(*), max(b.label) FROM item a JOIN item b ON a.shelf = b.shelf;
"""
LUA = """
local seen, state = {}, 1
for i = 1, 1200000 do
  state = (state * 1103515245 + 12345) % 2147483648
  local key = state // 64 % 200000
  seen[key] = {count = seen[key] and seen[key].count + 1 or 1}
end
"""


def write_text(path: Path, megabytes: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(2, 9)))
             for _ in range(20000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    text = chance.choices(words, weights, k=megabytes * 150000)
    path.write_text("\n".join(" ".join(text[at:at + 8]) for at in range(0, len(text), 8)))


def programs(folder: Path) -> dict[str, list[Word]]:
    write_text(folder / "small", 2)
    write_text(folder / "large", 8)
    return {"gzip": ["gzip", "-c", "large"],
            "xz": ["xz", "-3", "-T1", "-c", "small"],
            "bzip2": ["bzip2", "-c", "large"],
            "sort": ["env", "LC_ALL=C", "sort", "--parallel=1", "large", "large", "large"],
            "sqlite3": ["sqlite3", ":memory:", SQL],
            "lua": ["lua5.4", "-e", LUA],
            "demo": [compile_program(ROOT / "examples/demo.c", folder)]}


def row_for(name: str, result: dict[str, Any]) -> list[str]:
    rows: list[dict[str, Any]] = result["objects"]
    worst = max(rows, key=lambda row: abs(float(row["difference"])))
    first = next(row for row in rows if row["measured"]["rank"] == 1)
    return [name, f"{result['measured']['samples']:,}", f"{result['measured']['coverage']:.0%}",
            f"{result['agreement']:.0%}", f"{result['sampling_ceiling']:.0%}",
            str(first["simulated"]["rank"]),
            f"`{worst['name']}`: {worst['measured']['data_share']:.0%} against "
            f"{worst['simulated']['data_share']:.0%}", worst["reason"] or "within the margin"]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, command in programs(Path(folder)).items():
            if name in (sys.argv[1:] or [name]) and shutil.which(command[0]):
                done = subprocess.run(
                    [GLHEAP, "compare", "--json", "--source=timer", "--rate=4000", "--", *command],
                    cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
                rows.append(row_for(name, json.loads(done.stdout)))
    print_table(["Program", "Samples", "On data", "Agreement", "Ceiling", "First's rank",
                 "Largest difference, measured against simulated", "Reason"], rows)


if __name__ == "__main__":
    main()
