"""The leak scan's cost as the heap grows, against its peers, and that of reporting its results."""
import subprocess
import tempfile
from pathlib import Path

import synthetic as glh
from full_recording import filled, record_seed
from measure import BENCH, GLHEAP, LIBRARY, Command, Word, compile_program, medians, print_table

SIZES = [250_000, 1_000_000, 4_000_000, 8_000_000]
PEER_SIZE = 1_000_000
ROUNDS = 3
OWNERS = 50_000
PATTERNS = 500


def scaling(program: Path) -> None:
    rows = []
    for blocks in SIZES:
        words: list[Word] = [program, str(blocks)]
        plain = {"LD_PRELOAD": str(LIBRARY)}
        costs = medians({"without": Command(words, plain),
                         "with": Command(words, {**plain, "GLHEAP_LEAKS": "1"})}, ROUNDS)
        seconds = costs["with"].cpu_seconds - costs["without"].cpu_seconds
        memory = (costs["with"].peak_mib - costs["without"].peak_mib) * 2**20
        rows.append([f"{blocks:,}", f"{seconds:.2f} s", f"{seconds / blocks * 1e9:.0f} ns",
                     f"{memory / blocks:.0f} bytes"])
    print_table(["Live blocks", "Added by --leaks", "A block", "Memory a block"], rows)


def peers(program: Path, folder: Path) -> None:
    (folder / "lsan").mkdir()
    sanitized = compile_program(BENCH / "leak_heap.c", folder / "lsan", "-fsanitize=leak")
    size = str(PEER_SIZE)
    costs = medians({
        "native": Command([program, size]),
        "glheap record --leaks": Command([GLHEAP, "record", "--leaks", program, size]),
        "LeakSanitizer": Command([sanitized, size], {"LSAN_OPTIONS": "exitcode=0"}),
        "Memcheck": Command(["valgrind", "--leak-check=full", program, size])}, ROUNDS)
    print_table([f"{PEER_SIZE:,} blocks", "CPU time", "Against native", "Peak memory"],
                [[name, f"{cost.cpu_seconds:.2f} s",
                  f"{cost.cpu_seconds / costs['native'].cpu_seconds:.1f}x",
                  f"{cost.peak_mib:.0f} MiB"] for name, cost in costs.items()])


def full_of_leaks(folder: Path) -> Path:
    """A 64 MiB recording with two rows of leaks for each of many call stacks."""
    recording = filled(record_seed(folder), 57 << 20)
    stacks = [stack for _, stack, _, _ in recording.records(glh.OWNERS) if stack]
    frames = list(recording.records(glh.FRAMES))
    frame = max(record[0] for record in frames)
    first = max(record[0] for record in recording.records(glh.OWNERS)) + 1
    for index in range(OWNERS):
        _, _, address, module, _ = frames[index // len(stacks)]
        inner = stacks[index % len(stacks)]
        recording.add(glh.FRAMES, frame + 1 + index, inner, address, module, 0)
    for index in range(OWNERS):
        recording.add(glh.OWNERS, first + index, frame + 1 + index, 0, glh.MALLOC)
    for index in range(OWNERS):
        recording.add(glh.COUNTERS, first + index, 0, 2, 96, 0, 0, 96, 96, 64)
    recording.metadata("leaks.state", 2)
    recording.metadata("leaks_scanned", 1)
    recording.table("leaks", "owner kind holder bytes blocks", 3,
                    [row for owner in range(first, first + OWNERS)
                     for row in [(owner, 0, 0, 32, 1), (owner, 1, owner, 64, 1)]])
    path = recording.write(folder / "full.glh")
    subprocess.run([GLHEAP, "pack", path], check=True, stdout=subprocess.DEVNULL)
    return path


def views(folder: Path) -> None:
    recording, patterns = full_of_leaks(folder), folder / "leaks.supp"
    patterns.write_text("".join(f"leak:^work{2 * site}$\n" for site in range(PATTERNS)))
    costs = medians({
        "report": Command([GLHEAP, "report", recording]),
        f"report, {PATTERNS} suppressions": Command(
            [GLHEAP, "report", f"--suppressions={patterns}", recording])}, ROUNDS)
    print_table([f"{recording.stat().st_size >> 20} MiB, {OWNERS:,} leaking stacks", "Wall time",
                 "CPU time", "Peak memory"],
                [[name, f"{cost.wall_seconds:.2f} s", f"{cost.cpu_seconds:.2f} s",
                  f"{cost.peak_mib:.0f} MiB"] for name, cost in costs.items()])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        program = compile_program(BENCH / "leak_heap.c", folder)
        scaling(program)
        peers(program, folder)
        views(folder)


if __name__ == "__main__":
    main()
