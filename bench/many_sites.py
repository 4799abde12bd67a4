"""How the time to name and report allocation sites grows with their number."""
import subprocess
import tempfile
from pathlib import Path

from measure import GLHEAP, LIBRARY, Command, compile_program, medians, print_table

FEW, MANY, SITES_IN_A_FUNCTION = 6000, 60000, 20


def unpacked_recording(sites: int, folder: Path) -> Path:
    names = [f"step{number}" for number in range(sites // SITES_IN_A_FUNCTION)]
    body = "    free(malloc(64));\n" * SITES_IN_A_FUNCTION
    source, recording = folder / f"sites{sites}.c", folder / f"sites{sites}.glh"
    source.write_text("#include <stdlib.h>\n"
                      + "".join(f"void {name}(void) {{\n{body}}}\n" for name in names)
                      + "int main(void) {\n" + "".join(f"{name}();\n" for name in names) + "}\n")
    subprocess.run([compile_program(source, folder, "-O0", "-fno-builtin")], check=True,
                   env={"LD_PRELOAD": str(LIBRARY), "GLHEAP_OUTPUT": str(recording)})
    return recording


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        costs = medians({f"{sites:,}": Command([GLHEAP, "report",
                                                unpacked_recording(sites, Path(folder))])
                         for sites in (FEW, MANY)}, rounds=3)
    least = costs[f"{FEW:,}"].cpu_seconds
    print_table(["Sites", "CPU time of report", "Ratio", "Memory"],
                [[sites, f"{cost.cpu_seconds:.2f} s", f"{cost.cpu_seconds / least:.1f}×",
                  f"{cost.peak_mib:.0f} MiB"] for sites, cost in costs.items()])


if __name__ == "__main__":
    main()
