"""What each finding's change gains, on the programs in examples/. Fails if one does not pay."""
import json
import re
import subprocess
import tempfile
from pathlib import Path

from measure import GLHEAP, ROOT, Command, compile_program, medians, print_table

LEAST_GAIN = 1.1


def first_finding(program: Path) -> dict[str, str]:
    recording = program.with_suffix(".glh")
    subprocess.run([GLHEAP, "record", "-o", recording, program], check=True, capture_output=True)
    report = subprocess.check_output([GLHEAP, "report", "--json", recording])
    findings = json.loads(report)["findings"]
    return dict(findings[0]) if findings else {"kind": "none", "change": ""}


def measure(example: Path) -> list[tuple[str, str, float, float]]:
    """A row for the mended program, and one for any settings that the advice offers instead."""
    with tempfile.TemporaryDirectory() as folder:
        before, after = (compile_program(example / f"{stage}.c", Path(folder), "-lm")
                         for stage in ("before", "after"))
        finding = first_finding(before)
        commands = {"": Command([before]), example.name: Command([after])}
        settings = dict(re.findall(r"(MALLOC_\w+)=(\d+)", finding["change"]))
        if settings:
            commands[f"{example.name}, by thresholds"] = Command([before], settings)
        costs = medians(commands)
    return [(name, finding["kind"], costs[""].cpu_seconds, cost.cpu_seconds)
            for name, cost in costs.items() if name]


def main() -> None:
    rows = [row for before in sorted((ROOT / "examples").glob("*/before.c"))
            for row in measure(before.parent)]
    print_table(["Example", "Finding", "CPU time before", "After", "Speed-up"],
                [[name, kind, f"{old:.2f} s", f"{new:.2f} s", f"{old / new:.1f}×"]
                 for name, kind, old, new in rows])
    failures = [name for name, kind, old, new in rows
                if not name.startswith(kind) or old < LEAST_GAIN * new]
    if failures:
        raise SystemExit(f"no such finding, or no gain, for: {', '.join(failures)}")


if __name__ == "__main__":
    main()
