"""Whole-run totals. The stand-in kernel counts page faults in place of each hardware event."""
import errno
from pathlib import Path

import pytest

from harness import build, glheap, report
from machines import need_source, record_on_fake_kernel, sysfs

FAULTS = 10 * (64 << 20) // 4096  # of programs/sources/faults.c, in two threads
HARDWARE, CACHE, RAW = 0, 3, 4


def count(rules, machine, papi_cpu):
    """Counts a child of a shell, and returns the totals and the attrs that counted them."""
    _, attrs = record_on_fake_kernel(
        rules, ["--source=timer"], "sh", "-c", f"{build('sources/faults.c')}; true",
        env={**sysfs(machine), "LIBPFM_FORCE_PMU": papi_cpu})
    return report("run.glh")["counters"], [attr for attr in attrs if attr["inherit"]]


def test_papi_counts_the_program_and_its_children():
    need_source("faults")
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() == "3":
        pytest.skip("PAPI turns itself off at this perf_event_paranoid")
    # PAPI asks for raw events. Of the generic ones, only that by which it finds the PMU opens.
    counters, attrs = count([f"type={RAW}:faults", f"type={HARDWARE},config=1:faults", ":2"],
                            "guest", "skx")
    for name in ("cycles", "instructions", "l1_misses"):
        assert counters[name] == pytest.approx(FAULTS, rel=0.05)
    assert attrs and not any(attr["pinned"] for attr in attrs)


def test_generic_counters_stand_in_where_papi_has_no_presets():
    need_source("faults")
    counters, _ = count(["config=0x10003:2", f"type={HARDWARE}:faults", f"type={CACHE}:faults"],
                        "guest", "netburst")
    assert counters == pytest.approx(dict.fromkeys(
        ["cycles", "instructions", "l1_misses", "cache_misses"], FAULTS), rel=0.05)
    assert "neither PAPI nor the kernel" in " ".join(glheap("report", "run.glh").stdout.split())


def test_each_kind_of_core_is_counted():
    need_source("faults")
    counters, attrs = count([f"type={HARDWARE}:faults", f"type={CACHE}:2"], "alder-lake",
                            "netburst")
    assert {attr["config"] >> 32 for attr in attrs if attr["enable_on_exec"]} == {4, 10}
    assert counters["cycles"] == pytest.approx(2 * FAULTS, rel=0.05)


@pytest.mark.parametrize("machine, answer, words", [
    ("no-pmu", errno.ENOENT, "no PMU here"), ("guest", errno.EACCES, "perf_event_paranoid")])
def test_missing_counters_are_left_out_with_the_reason(machine, answer, words):
    record_on_fake_kernel([f":{answer}"], ["--source=timer"], "true", env=sysfs(machine))
    assert report("run.glh")["counters"] == {}
    assert words in " ".join(glheap("report", "run.glh").stdout.split())
