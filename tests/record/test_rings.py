"""Samples that wait in a ring are resolved as things were when they were taken."""
from harness import build, need_perf_event, record, report
from short_lives import PROGRAM, check_short_lives


def test_short_lived_blocks_and_frames():
    need_perf_event()
    check_short_lives(report(record(build(PROGRAM), options=["--source=timer", "--rate=2000"])))
