"""What each finding's change gains, on the programs in examples/."""
import tempfile
from pathlib import Path

from measure import ROOT, Command, compile_program, medians, print_table


def main() -> None:
    rows = []
    for before in sorted((ROOT / "examples").glob("*/before.c")):
        with tempfile.TemporaryDirectory() as folder:
            costs = medians({stage: Command([compile_program(before.with_stem(stage), Path(folder),
                                                             "-lm")])
                             for stage in ("before", "after")})
        old, new = costs["before"].cpu_seconds, costs["after"].cpu_seconds
        rows.append([before.parent.name, f"{old:.2f} s", f"{new:.2f} s", f"{old / new:.1f}×"])
    print_table(["Kind", "CPU time before", "After", "Speed-up"], rows)


if __name__ == "__main__":
    main()
