"""Whether --light gives the top five objects the exact mode's shares. Arguments choose works."""
import json
import math
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measure import GLHEAP, Command, Word, cost_of, print_table
from overhead import SETTINGS, works

OURS = "glheap itself"


def objects_of(words: list[Word], *options: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "run.glh")
        cost_of(Command([GLHEAP, "record", *options, "-o", recording, "--", *words], SETTINGS))
        found = json.loads(subprocess.check_output([GLHEAP, "report", "--json", recording]))
    # The library's own time is what --light changes, so shares are of the rest.
    objects = [item for item in found["objects"] if item["name"] != OURS]
    rest = 1 - sum(item["share"] for item in found["objects"] if item["name"] == OURS)
    return {f"{item['name']} {item['site']}":
            (item["name"], item["share"] / rest, item["margin"] / rest)
            for item in objects if item["share"]}


def rows_of(work: str, words: list[Word]) -> list[list[str]]:
    # At the same time on one CPU, since a neighbour's use of the caches moves the shares too.
    with ThreadPoolExecutor() as pool:
        exact, light = pool.map(lambda options: objects_of(words, *options), [[], ["--light"]])
    rows = []
    for key, (name, share, margin) in list(exact.items())[:5]:
        _, other, other_margin = light.get(key, (name, 0, 0))
        agrees = abs(share - other) <= math.hypot(margin, other_margin)
        rows.append([work, name[:50], f"{share:.1%} ± {margin:.1%}",
                     f"{other:.1%} ± {other_margin:.1%}", "yes" if agrees else "no"])
    return rows


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("Shares of the five costliest objects; at 95%, one in twenty differs by chance")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Work", "Object", "Exact", "--light", "Within the margins"],
                    [row for work in works(Path(folder)).items() for row in rows_of(*work)])


if __name__ == "__main__":
    main()
