#!/usr/bin/env python3
"""What sampling costs at each source and rate."""
import json
import subprocess
import tempfile
from pathlib import Path

from measure import BENCH, GLHEAP, LIBRARY, Command, compile_program, medians, print_table

SETTINGS = [("timer", 250), ("timer", 1000), ("timer", 4000), ("faults", 1000), ("pebs", 1000),
            ("ibs", 1000)]


def opens(source: str, folder: Path) -> bool:
    return subprocess.run([GLHEAP, "record", f"--source={source}", "--", "true"], cwd=folder,
                          capture_output=True).returncode == 0


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        program = compile_program(BENCH / "programs/lookups.c", folder)
        commands = {"native": Command([program])}
        for source, rate in SETTINGS:
            if opens(source, folder):
                commands[f"{source} at {rate} Hz"] = Command([program], {
                    "LD_PRELOAD": str(LIBRARY), "GLHEAP_SOURCE": source, "GLHEAP_RATE": str(rate),
                    "GLHEAP_OUTPUT": str(folder / f"{source} at {rate} Hz")})
        costs = medians(commands)
        native = costs.pop("native").cpu_seconds
        rows = []
        for name, cost in costs.items():
            profile = json.loads(subprocess.check_output([GLHEAP, "report", "--json",
                                                          folder / name]))
            rows.append([name, str(profile["samples"]), f"{cost.cpu_seconds / native:.3f}×"])
    print_table(["Source", "Samples", "CPU time against native"], rows)


if __name__ == "__main__":
    main()
