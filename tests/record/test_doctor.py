import errno
import os
from pathlib import Path

import pytest

from harness import GLHEAP, glheap, refusal
from machines import need_source, on_fake_kernel, sysfs


def verdicts(output):
    return dict(line.split()[:2] for line in output.splitlines() if line[:1].strip())


@pytest.mark.full
def test_every_source_gets_a_verdict_and_nothing_is_left_behind():
    need_source("faults")
    Path("tmp").mkdir()
    done = glheap("doctor", env={**sysfs("no-pmu"), "TMPDIR": os.path.abspath("tmp"),
                                 "GLHEAP_DELAY": "1h"})
    said = verdicts(done.stdout)
    assert [said[source] for source in ("pebs", "ibs", "timer", "faults", "--rate")] == [
        "unavailable", "unavailable", "works", "works", "works"]
    assert {"sim", "totals"} <= said.keys()
    assert "starts with timer" in done.stdout
    assert sorted(os.listdir()) == ["sys", "tmp"] and not os.listdir("tmp")


def test_forbidden_source_names_the_setting():
    done, _ = on_fake_kernel([f":{errno.EACCES}"], GLHEAP, "doctor", "pebs", env=sysfs("skylake"),
                             status=1)
    assert verdicts(done.stdout) == {"pebs": "unavailable"}
    assert "perf_event_paranoid" in done.stdout


def test_source_that_opens_and_gives_the_wrong_answer_fails():
    need_source("faults")
    done = glheap("doctor", "pebs", env=sysfs("faults-as-pebs"), status=1)
    assert verdicts(done.stdout) == {"pebs": "WRONG"}


def test_known_answer_of_page_faults():
    need_source("faults")
    assert verdicts(glheap("doctor", "faults").stdout) == {"faults": "works"}


def test_unknown_source_is_refused():
    assert "pebs, ibs, timer, faults or sim" in refusal("doctor", "spe")
