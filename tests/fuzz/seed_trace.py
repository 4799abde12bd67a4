"""Puts a short trace of each format in a folder, for fuzz_trace.c to start from."""
import subprocess
import sys
from pathlib import Path

TRACES = {
    "gleipnir": "X START 0:7 at 0\nX 1 MALLOC ab40 128 main_c_42 0\nX MEMBER main_c_42 8 4 16 y\n"
                "X MARK solve at 1\nL ab00 4 1 G NONE::main GS grid[3].y\n"
                "S ab48 4 2 H libm::f H-0 main_c_42.8\nX 1 REALLOC ab40 256 main_c_43 1\n"
                "M abbe 4 1 S NONE::main LV count\nX 1 FREE ab40\nX STATS\n",
    "lackey": "==7== Lackey\nI  0401ab70,3\n L ab00,4\n S ab40,4\n M abbe,4\n",
    "dinero": "2 401ab70\n0 ab00\n1 0xab40 a remark\n4 0\n5 ab00\n",
    "extended": "i 401ab70 3\nr ab00 4\nw 0xab40 0x4\nv ab00 40\nc 0 0\nm abbe 4\n",
}

for name, text in TRACES.items():
    seed = Path(sys.argv[1], name)
    seed.write_text(text)
    subprocess.run(["zstd", "-qf", seed], check=True)
