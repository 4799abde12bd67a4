"""The time and memory of the terminal's views: on a 10-second run, and on a full recording."""
import subprocess
import tempfile
from pathlib import Path

from full_recording import full_recording
from measure import GLHEAP, LIBRARY, Command, Word, compile_program, medians, print_table

TEN_SECONDS = """
#include <map>
#include <random>
#include <string>
#include <vector>
#include <ctime>
int main() {
    std::mt19937 random;
    std::map<unsigned, std::string> names;
    std::vector<double> weights(1 << 22);
    while (std::clock() < 10 * CLOCKS_PER_SEC)
        for (int i = 0; i < 100000; i++) {
            names[random() % 500000] = std::string(random() % 64, 'x');
            weights[random() % weights.size()] += i;
        }
}
"""


def ten_second_run(folder: Path) -> Path:
    """Under the bare preload, so that the report has all the DWARF still to read."""
    source, recording = folder / "names.cpp", folder / "ten.glh"
    source.write_text(TEN_SECONDS)
    subprocess.run(["env", f"LD_PRELOAD={LIBRARY}", f"GLHEAP_OUTPUT={recording}",
                    compile_program(source, folder)], check=True)
    return recording


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        old, new = full_recording(folder), full_recording(folder, "new.glh", variant=1)
        views: dict[str, list[Word]] = {
            "report, a 10-second C++ run": ["report", ten_second_run(folder)],
            "report --object, 64 MiB": ["report", "--object=array0", old],
            "annotate, 64 MiB": ["annotate", old],
            "heap, 64 MiB": ["heap", old],
            "diff, 64 MiB twice": ["diff", old, new],
        }
        costs = medians({name: Command([GLHEAP, *words]) for name, words in views.items()}, 3)
    print_table(["View", "Wall time", "CPU time", "Peak memory"],
                [[name, f"{cost.wall_seconds:.2f} s", f"{cost.cpu_seconds:.2f} s",
                  f"{cost.peak_mib:.0f} MiB"] for name, cost in costs.items()])


if __name__ == "__main__":
    main()
