"""`glheap html`, read as a file."""
import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, build, glheap, named, record, refusal, report
from pages import crowd_fixture, reports_in, write_page  # noqa: F401 (pytest finds it here)
from shop import SHOP, recordings_fixture  # noqa: F401

pytestmark = pytest.mark.sampled


def test_the_page_is_one_file(recordings):
    text = write_page(recordings.timer).read_text()
    assert not re.search(r"<(script|link)[^>]*(src|href)=\"(?!data:)", text)
    assert "Chart.js Contributors" in text and "MIT License" in text


@pytest.mark.parametrize("kind", ["timer", "hardware", "leaky", "columns"])
def test_the_page_holds_the_reports_json(recordings, kind):
    held, = reports_in(write_page(getattr(recordings, kind)))
    held["objects"].sort(key=lambda item: item["index"])
    for item in held["objects"]:
        del item["map"], item["source"]

    def check(part, whole):
        if isinstance(whole, dict):
            assert {key for key in part if not key.endswith("_left_out")} <= set(whole)
            for key, value in whole.items():
                cut = part.get(f"{key}_left_out") if isinstance(value, list) else 0
                check(part[key], value[:-cut] if cut else value)
        else:
            assert part == whole

    printed = report(getattr(recordings, kind))
    for item in printed.get("simulation", {}).get("misses", []):
        del item["set_misses"]
    check(held, printed)


def test_source_can_be_left_out(recordings):
    assert "at += orders[at].price" in write_page(recordings.timer).read_text()
    assert "at += orders[at].price" not in write_page(recordings.timer, "--no-source").read_text()


def test_moved_source_is_named_as_missing_until_it_is_found():
    source = Path(shutil.copy(PROGRAMS / SHOP, "moved.c")).resolve()
    recording = record(build(source), 2000)
    Path("elsewhere").mkdir()
    source.rename("elsewhere/moved.c")

    def file(*options):
        profile, = reports_in(write_page(recording, *options))
        return named(profile, "orders")["source"][str(source)]

    assert "-I" in file()["problem"] and not file()["text"]
    found = file("-I", "elsewhere")
    assert not found["problem"] and any("@hot" in line for line in found["text"].values())


def test_recordings_of_two_programs_are_refused(recordings):
    assert "program" in refusal("html", recordings.timer, recordings.hostile, "-o", "page.html")
    assert not Path("page.html").exists()


def test_a_damaged_file_is_named_and_the_page_is_still_written(recordings):
    Path("bad.glh").write_text("not a recording")
    done = glheap("html", recordings.timer, "bad.glh", status=2)
    assert "bad.glh" in done.stderr
    assert named(reports_in(Path("glheap.html"))[0], "orders")


def test_a_crowded_page_stays_small_and_counts_the_rest(crowd):
    page = write_page(crowd)
    profile, = reports_in(page)
    assert page.stat().st_size < 5_000_000  # half the limit, since a page can hold two profiles
    assert len(profile["objects"]) + profile["objects_left_out"] == 4000
    assert 100 < len(profile["objects"]) < 3000


def test_equal_stacks_are_one_and_the_peaks_is_listed(recordings):
    buffer = max(report(recordings.stacks)["objects"], key=lambda item: item["bytes_at_peak"])
    callers = {stack["frames"][1].split()[0]: stack for stack in buffer["stacks"]}
    assert buffer["stack_count"] == 7 and callers["first"]["allocations"] == 2
    assert callers["hoard"]["bytes_at_peak"] == 80 << 20
    assert " hoard " in glheap("report", f"--object={buffer['label']}", recordings.stacks).stdout
