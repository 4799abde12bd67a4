"""What `glheap check` adds to the time of Valgrind, which is given the same options."""
import tempfile
from pathlib import Path

from measure import BENCH, GLHEAP, ROUNDS, Command, Word, compile_program, medians, print_table
from simulation import SQL

CASES = BENCH.parent / "tests/programs/check"
COMMON = ["--trace-children=yes", "--fair-sched=yes", "--error-limit=no",
          "--num-callers=40", "--keep-debuginfo=yes", "--vgdb=no", "--xml=yes",
          "--xml-file=peer.xml"]
MEMCHECK = ["--leak-check=full", "--track-origins=yes", "--redzone-size=128"]


def compare(name: str, words: list[Word], races: bool, folder: Path) -> list[str]:
    # The status is 1 where there are errors.
    ours: list[Word] = ["sh", "-c", '"$@"; [ $? -le 1 ]', "sh", GLHEAP, "check"]
    theirs, checked, reading = medians({
        "valgrind": Command(["valgrind", *COMMON, *(["--tool=helgrind"] if races else MEMCHECK),
                             *words]),
        "check": Command([*ours, *(["--races"] if races else []), "--", *words]),
        "reading": Command([*ours, "--from=peer.xml"]),
    }, ROUNDS, folder).values()
    return [name, f"{theirs.cpu_seconds:.2f}", f"{checked.cpu_seconds:.2f}",
            f"{checked.cpu_seconds / theirs.cpu_seconds - 1:+.0%}",
            f"{reading.cpu_seconds / theirs.cpu_seconds:.1%}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sqlite: list[Word] = ["sqlite3", ":memory:", SQL.replace("60000", "10000")]
        print_table(["Program", "Valgrind, s", "check, s", "Added", "Reading alone"], [
            compare("sqlite3", sqlite, False, folder),
            compare("3 errors", [compile_program(CASES / "accesses.c", folder)], False, folder),
            compare("1 race", [compile_program(CASES / "race.c", folder)], True, folder)])


if __name__ == "__main__":
    main()
