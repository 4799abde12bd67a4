"""Puts small recordings of each source in a folder, for fuzz_recording.c to start from."""
import sys
from pathlib import Path

from made import HITM, LOAD, SECOND, Made, glh, simulated

TESTS = Path(__file__).resolve().parent.parent


def filled(made, **fields):
    made.add(glh.MODULES, 1, made.string("absent"), 0x1000, 0x9000, 0, 0, 1, 4, b"1234", 0, 0)
    made.add(glh.FRAMES, 1, 0, 0x1100, 1, 0)
    made.add(glh.FRAMES, 2, 1, 0x1200, 1, 0)
    made.add(glh.OWNERS, 9, 2, 0, glh.MALLOC)
    for owner in (made.block("a"), 0):
        made.add(glh.HEAP, 1, owner, SECOND, 100)
    for tid in (1, 2):
        made.spend("a", 7, tid=tid, address=0x10000 + 8 * tid, access=glh.WRITE, stack=2, module=1,
                   phase=made.string("solve"), **fields)
    for target in range(8):
        made.spend("a", 1, target=target, owner=9 if target == glh.BLOCK else 1, **fields)
    return made


def real():
    recording = glh.Recording.read(TESTS / "recordings/v1-packed.glh")
    samples = [glh.Sample(*fields) for fields in recording.records(glh.SAMPLES)]
    recording.drop(glh.SAMPLES)
    recording.samples(samples[::10])
    return recording


seeds = [filled(Made(rate=250, user_ns=SECOND, **{"lost.samples": 1, "counter.cycles": 5})),
         filled(Made(source="pebs"), source=glh.PEBS, data_source=LOAD["l3"] | HITM, latency=70),
         filled(simulated({"a": (9, 8, 7, 6, 5)}), source=glh.SIM, data_source=LOAD["l2"]), real()]
for number, seed in enumerate(seeds):
    seed.flags |= glh.PACKED
    for seed.run_id in range(3):
        seed.write(Path(sys.argv[1], f"seed-{number}-{seed.run_id}"))
