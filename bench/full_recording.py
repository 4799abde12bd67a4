"""Recordings of any size for benchmarks: a real program's, filled up with more samples.

    with tempfile.TemporaryDirectory() as folder:
        path = full_recording(Path(folder))          # 64 MiB, packed
"""
import random
import subprocess
from pathlib import Path
from typing import Iterator

import synthetic as glh
from measure import GLHEAP, LIBRARY, compile_program

THREADS = 8
SNAPSHOTS = 500
SNAPSHOT_OWNERS = 60


def program_text(sites: int) -> str:
    """Each site allocates an array of a struct of its own, through two callers, and reads it."""
    parts = ["#include <stdlib.h>\n#define KEEP __attribute__((noinline))\nvolatile long sink;\n"]
    for site in range(sites):
        parts.append(f"""
struct item{site} {{ long key; double weight[{1 + site % 5}]; int count; }};
KEEP void work{site}(long turns) {{
    struct item{site} *array{site} = calloc(4096, sizeof *array{site});
    for (long i = 0, at = 0; i < turns; i++) {{
        at = (at * 5 + 1 + array{site}[at].key) & 4095;
        at += array{site}[at].count;
        sink = at;
    }}
    if (turns & 1)
        free(array{site});
}}
KEEP void outer{site}(long turns) {{ work{site}(turns); work{site}(turns + 1); sink = 0; }}
""")
    calls = "".join(f"    outer{site}({600000 + 40000000 // (site + 1)});\n"
                    for site in range(sites))
    return "".join(parts) + f"int main(void) {{\n{calls}}}\n"


def record_seed(folder: Path, sites: int = 300) -> Path:
    """Builds the program in the folder, and records it under the bare preload."""
    source, seed = folder / "sites.c", folder / "seed.recording"
    source.write_text(program_text(sites))
    subprocess.run(["env", f"LD_PRELOAD={LIBRARY}", f"GLHEAP_OUTPUT={seed}",
                    compile_program(source, folder)], check=True)
    return seed


def more_samples(real: list[glh.Sample], count: int, chance: random.Random) -> Iterator[glh.Sample]:
    for index, sample in enumerate(chance.choices(real, k=count)):
        step = sample.block_bytes // 4096  # one element
        shift = step * (chance.randrange(4096) - sample.offset // step) if step else 0
        yield sample._replace(tid=1 + index % THREADS, time_ns=index * 4_000_000 // THREADS,
                              period=4_000_000, address=sample.address + shift,
                              offset=sample.offset + shift)


def filled(seed: Path, size: int, variant: int = 0) -> glh.Recording:
    """The seed as a run of eight threads that is long enough to fill `size` bytes."""
    chance = random.Random(variant)
    recording = glh.Recording.read(seed)
    real = [glh.Sample(*fields) for fields in recording.records(glh.SAMPLES)]
    owners = [counters[0] for counters in recording.records(glh.COUNTERS)]
    recording.drop(glh.SAMPLES, glh.HEAP)
    count = (size * 15 // 16 // glh.SLOT_BYTES - len(recording.chunks)) * 92
    wall_ns = count * 4_000_000 // THREADS
    snapshots = min(SNAPSHOTS, size // 16 // 24 // (SNAPSHOT_OWNERS + 1))
    for number in range(1, snapshots + 1):
        rows = [(owner, number * chance.randrange(200)) for owner in owners[:SNAPSHOT_OWNERS]]
        for owner, live in [*rows, (0, sum(live for _, live in rows))]:
            recording.add(glh.HEAP, number, owner, wall_ns * number // snapshots, live)
    recording.metadata("wall_ns", wall_ns)
    recording.metadata("user_ns", wall_ns * THREADS)
    samples = list(more_samples(real, count, chance))
    lanes: dict[int, list[glh.Sample]] = {}
    for sample in samples:
        bits = chance.getrandbits(8) | 256
        lanes.setdefault((bits & -bits).bit_length() - 1, []).append(sample)
    for lane, members in lanes.items():
        recording.samples(members, lane)
    return recording


def full_recording(folder: Path, name: str = "full.glh", variant: int = 0,
                   pack: bool = True) -> Path:
    """A 64 MiB recording in the folder. Variants differ in their samples alone."""
    seed = folder / "seed.recording"
    path = filled(seed if seed.exists() else record_seed(folder), 64 << 20, variant).write(
        folder / name)
    if pack:
        subprocess.run([GLHEAP, "pack", path], check=True, stdout=subprocess.DEVNULL)
    return path
