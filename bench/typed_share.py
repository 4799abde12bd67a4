"""How much of real programs' heap cost has a type, and the types of their costliest objects.

Needs Debian's lua5.4, liblua5.4-0-dbg, python3.11-dbg, perl-debug and graphicsmagick-dbg.
"""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from measure import GLHEAP, Command, cost_of, print_table

LUA = """
local words, graph = {}, {}
for i = 1, 400000 do
  words["w" .. i] = i
  graph[i] = {id = i, edges = {i * 7 % 400000 + 1, i * 31 % 400000 + 1},
              visit = function() return i end}
end
local at, sum = 1, 0
for step = 1, 1500000 do
  local node = graph[at]
  sum = sum + node.visit() + words["w" .. at]
  at = (node.edges[step % 2 + 1] + step) % 400000 + 1
end
"""
PYTHON = """
import json
rows = [{"id": i, "city": f"c{i * 7919 % 9001}", "point": (i / 3, i / 7), "seen": [i, i + 1]}
        for i in range(60000)]
index = {}
for row in rows:
    index.setdefault(row["city"], []).append(row)
rows.sort(key=lambda row: (row["city"], row["point"]))
json.loads(json.dumps(rows))
"""
PERL = """
my (%index, @rows);
push @rows, {id => $_, city => "c" . $_ * 7919 % 90001, seen => [$_, $_ + 1]} for 1 .. 250000;
push @{$index{$_->{city}}}, $_ for @rows;
my $sum = 0;
$sum += $_->{seen}[1] for sort { $a->{city} cmp $b->{city} } @rows;
"""
IMAGE = ("convert -size 1500x1500 plasma:fractal -blur 0x3 -rotate 17 -resize 150% -colors 200 "
         "-equalize out.png")
PROGRAMS = {"lua5.4": ["-e", LUA], "python3.11-dbg": ["-c", PYTHON], "debugperl": ["-e", PERL],
            "gm": IMAGE.split()}
BYTES = {"char", "unsigned char", "uint8_t"}


def heap_objects(program: str, folder: Path) -> list[dict[str, Any]]:
    recording = folder / f"{program}.glh"
    cost_of(Command([GLHEAP, "record", "--source=timer", "-o", recording, "--", program,
                     *PROGRAMS[program]],
                    {"PYTHONMALLOC": "malloc", "OMP_NUM_THREADS": "1"}))
    report = subprocess.run([GLHEAP, "report", "--json", recording], capture_output=True,
                            check=True)
    return [item for item in json.loads(report.stdout)["objects"]
            if item["kind"] == "heap" and item["samples"]]


def main() -> None:
    rows = []
    for program in filter(shutil.which, PROGRAMS):
        with tempfile.TemporaryDirectory() as folder:
            objects = heap_objects(program, Path(folder))
        total = sum(item["cost"] for item in objects)
        typed = [item for item in objects if item["type"] != "unknown"]
        rows.append([program, str(sum(item["samples"] for item in objects)),
                     f"{sum(item['cost'] for item in typed) / total:.0%}",
                     f"{sum(item['cost'] for item in typed if item['type'] in BYTES) / total:.0%}"])
        print_table([program, "Site", "Share of heap cost", "Type"],
                    [[item["name"], f"{item['site']['file']}:{item['site']['line']}",
                      f"{item['cost'] / total:.1%}", item["type"]] for item in objects[:10]])
    print_table(["Program", "Heap samples", "With a type", "Only as bytes"], rows)


if __name__ == "__main__":
    main()
