"""Time and memory to report on a full 64 MiB recording, and to merge 1,000 of 1 MiB."""
import shutil
import tempfile
from pathlib import Path

from full_recording import filled, full_recording
from measure import GLHEAP, Command, Word, cost_of, medians, print_table

RANKS = 1000


def write_ranks(folder: Path) -> list[Word]:
    variants = [filled(folder / "seed.recording", 1 << 20, variant) for variant in range(10)]
    paths: list[Word] = []
    for rank in range(RANKS):
        recording = variants[rank % len(variants)]
        recording.run_id = rank + 1
        recording.metadata("rank", rank)
        paths.append(recording.write(folder / f"rank{rank}.glh"))
    return paths


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        unpacked = full_recording(folder, "unpacked.glh", pack=False)
        packed = shutil.copy(unpacked, folder / "packed.glh")
        costs = {"pack, 64 MiB": cost_of(Command([GLHEAP, "pack", packed]))}
        costs |= medians({"report, 64 MiB, packed": Command([GLHEAP, "report", packed]),
                          "report, 64 MiB, unpacked": Command([GLHEAP, "report", unpacked]),
                          "report --json, 64 MiB": Command([GLHEAP, "report", "--json", packed])},
                         rounds=3)
        ranks = write_ranks(folder)
        costs["report, 1,000 × 1 MiB, unpacked"] = cost_of(Command([GLHEAP, "report", *ranks]))
        costs["pack, 1,000 × 1 MiB"] = cost_of(Command([GLHEAP, "pack", *ranks]))
        costs["report, 1,000 × 1 MiB, packed"] = cost_of(Command([GLHEAP, "report", *ranks]))
    print_table(["Command", "CPU", "Wall", "Peak memory"],
                [[name, f"{cost.cpu_seconds:.2f} s", f"{cost.wall_seconds:.2f} s",
                  f"{cost.peak_mib:.0f} MiB"] for name, cost in costs.items()])


if __name__ == "__main__":
    main()
