"""Writes the first inputs of fuzz_perf_data.c into a folder: seed_perf_data.py FOLDER"""
import sys
from pathlib import Path

import perf_data as perf

for fields in (perf.USUAL, 0x1ffff):
    data = perf.PerfData(fields)
    data.texts = {perf.ARCHITECTURE: "x86_64", perf.PROCESSOR: "AuthenticAMD"}
    data.build_ids["/bin/true"] = bytes(20)
    data.exec(1, "sh")
    data.map(0x10000, 0x2000, "/bin/true", offset=0x2000, code=True)
    data.map(0x50000, 0x1000, "//anon")
    data.fork(2, 1)
    data.add(2, perf.words(1, 12))
    data.sample(0x50008, pid=2, ip=0x10010, callers=[0x10020], count=2)
    data.records.append(perf.framed(68, b""))
    for compression in (None, 81, 83):
        Path(sys.argv[1], f"file-{fields}-{compression}").write_bytes(data.as_file(compression))
        Path(sys.argv[1], f"pipe-{fields}-{compression}").write_bytes(data.as_pipe(compression))
