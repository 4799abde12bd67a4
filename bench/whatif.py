"""What `glheap whatif` predicts, beside what the edit then gains. Names select among the cases."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from measure import BUILD, GLHEAP, ROOT, Command, Word, compile_program, medians, print_table

# The examples whose edit is a change of layout, or for layout-walk the same order of accesses.
EXAMPLES = {"hot-fields": "--split=accounts:balance,daily_rate",
            "layout-walk": "--transpose=readings:8760x1500",
            "conflict": "--pad=tracks:16384+64",
            "false-sharing": "--pad=traffic:8+56"}


def cases() -> Iterator[tuple[str, str, Path, list[Word]]]:
    """Each one's name, its change, its source, and the source and flags of the edited program."""
    for source in sorted((ROOT / "tests/programs/whatif").glob("*.c*")):
        yield source.stem, source.read_text().splitlines()[0].split()[-1], source, [
            source, "-DEDITED"]
    for name, change in EXAMPLES.items():
        example = ROOT / "examples" / name
        yield f"examples/{name}", change, example / "before.c", [example / "after.c"]


def output_of(*words: Word) -> Any:
    return json.loads(subprocess.run([GLHEAP, *words], capture_output=True, check=True).stdout)


def misses(*rows: dict[str, Any]) -> list[int]:
    return [sum((row.get("levels") or {}).get(level, 0) for row in rows for level in levels)
            for levels in (("l2", "l3", "dram"), ("dram",))]


def row_for(change: str, before: Path, after: Path) -> list[str]:
    answer = output_of("whatif", "--json", change, "--", before)
    predicted = answer["changes"][0]
    recording = after.with_suffix(".glh")
    subprocess.run([GLHEAP, "sim", "-o", recording, "--", after], capture_output=True, check=True)
    edited = misses(*output_of("report", "--json", recording)["objects"])
    costs = medians({"before": Command([before]), "after": Command([after]),
                     "nothing": Command(["true"])})
    old, new, start = (cost.cpu_seconds for cost in costs.values())
    speedup = predicted["speedup"]
    return [*(f"{was / 1e6:.2f} → {guess / 1e6:.2f} ({real / 1e6:.2f})" for was, guess, real
              in zip(misses(answer["baseline"]), misses(predicted), edited)),
            f"{speedup['likely']:.2f}× ({speedup['low']:.2f} to {speedup['high']:.2f})",
            f"{(old - start) / (new - start):.2f}×",
            f"{answer['baseline']['seconds'] * 1e3:.0f} → {predicted['seconds'] * 1e3:.0f} "
            f"({(old - start) * 1e3:.0f} → {(new - start) * 1e3:.0f})"]


def main() -> None:
    if not (BUILD / "sim" / "glheap-launcher").exists():
        print("whatif: skipped, since the simulator is not built")
        return
    rows = []
    for name, change, source, edited in cases():
        if name in (sys.argv[1:] or [name]):
            with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
                rows.append([name, *row_for(
                    change, compile_program(source, Path(one)),
                    compile_program(Path(edited[0]), Path(other), *edited[1:]))])
    print_table(["Case", "Million L1 misses (edited)", "Million L3 misses (edited)",
                 "Predicted speed-up", "Measured", "Modelled ms (measured)"], rows)


if __name__ == "__main__":
    main()
